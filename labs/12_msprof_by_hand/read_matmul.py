import pandas as pd

import npulab

folder = npulab.published_folder("matmul-kernel")
print(*folder.rglob("*.csv"), sep="\n")

# %%
# Your code here. Lines in ours: 2.

# %%
PIPE = None
CUBE_PERCENT = None
SLOW_CORES = None
BALANCE_GAIN = None
FIX = None
