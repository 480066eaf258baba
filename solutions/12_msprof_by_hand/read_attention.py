import pandas as pd

import npulab

folder = npulab.published_folder("kda-program")
print(*folder.rglob("*.csv"), sep="\n")

# %%
# SOLUTION
tasks = pd.read_csv(next(folder.rglob("op_summary_*.csv")))
kernel = tasks[tasks["Task Type"] == "MIX_AIC"].iloc[0]
kernel_us = kernel["Task Duration(us)"]
all_us = tasks["Task Duration(us)"].sum() + tasks["Task Wait Time(us)"].sum()
# END

# %%
KERNEL_PERCENT = 100 * kernel_us / all_us  # STARTER: KERNEL_PERCENT = None
CUBE_PERCENT = 100 * kernel["aic_mac_ratio"]  # STARTER: CUBE_PERCENT = None
BLOCKS_PERCENT = 100 * kernel["Block Num"] * 0.1 / kernel_us  # STARTER: BLOCKS_PERCENT = None
CORE = "vector"  # STARTER: CORE = None
FIX = "scalar-loop"  # STARTER: FIX = None
