"""Shows child processes the make-believe board's device files."""

import os
from pathlib import Path

from npulab.system import cann

cann.DEVICE_FOLDER = Path(os.environ["BOARD_DOUBLE_ROOT"], "dev")
cann.SYSTEM_INSTALL = Path(os.environ["BOARD_DOUBLE_ROOT"], "Ascend")

# Only in the program that msprof starts, and not again in its children.
if os.environ.pop("MSPROF_DOUBLE_STARTS", None) and "BOARD_DOUBLE_ACCOUNT" in os.environ:
    import account

    with account.vendors_time():
        import torch_npu  # noqa: F401
