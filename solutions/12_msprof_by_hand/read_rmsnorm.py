import pandas as pd

import npulab

folder = npulab.published_folder("rmsnorm-program")
print(*folder.rglob("*.csv"), sep="\n")

# %%
# SOLUTION
tasks = pd.read_csv(next(folder.rglob("op_summary_*.csv")))
launches = tasks[tasks["Op Name"] == "rmsnorm_kernel"].iloc[1:]
typical = launches.median(numeric_only=True)
elements = 8192 * 2048
ideal_us = 2 * elements * 4 / 1.64e6
scalar_us = typical["aiv_scalar_ratio"] * typical["aiv_time(us)"]
# END

# %%
KERNEL_US = typical["Task Duration(us)"]  # STARTER: KERNEL_US = None
TIMES_IDEAL = KERNEL_US / ideal_us  # STARTER: TIMES_IDEAL = None
PIPE = "scalar"  # STARTER: PIPE = None
CYCLES_PER_ELEMENT = scalar_us * 1800 / (elements / 40)  # STARTER: CYCLES_PER_ELEMENT = None
FIX = "blocks"  # STARTER: FIX = None
