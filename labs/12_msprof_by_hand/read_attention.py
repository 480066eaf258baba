import pandas as pd

import npulab

folder = npulab.published_folder("kda-program")
print(*folder.rglob("*.csv"), sep="\n")

# %%
# Your code here. Lines in ours: 4.

# %%
KERNEL_PERCENT = None
CUBE_PERCENT = None
BLOCKS_PERCENT = None
CORE = None
FIX = None
