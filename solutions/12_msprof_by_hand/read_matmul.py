import pandas as pd

import npulab

folder = npulab.published_folder("matmul-kernel")
print(*folder.rglob("*.csv"), sep="\n")

# %%
# SOLUTION
cores = pd.read_csv(next(folder.rglob("PipeUtilization.csv")))
times = cores["aic_time(us)"]
# END

# %%
PIPE = "mte2"  # STARTER: PIPE = None
CUBE_PERCENT = 100 * cores["aic_cube_ratio"].mean()  # STARTER: CUBE_PERCENT = None
SLOW_CORES = (times > times.mean()).sum()  # STARTER: SLOW_CORES = None
BALANCE_GAIN = times.max() / times.mean()  # STARTER: BALANCE_GAIN = None
FIX = "loads"  # STARTER: FIX = None
