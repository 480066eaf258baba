import pandas as pd

import npulab

folder = npulab.published_folder("rmsnorm-program")
print(*folder.rglob("*.csv"), sep="\n")

# %%
# Your code here. Lines in ours: 6.

# %%
KERNEL_US = None
TIMES_IDEAL = None
PIPE = None
CYCLES_PER_ELEMENT = None
FIX = None
