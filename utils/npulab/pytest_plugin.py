"""What `pytest -p npulab.emulator` loads: triton-ascend tests then run, for values, with no NPU."""

from npulab import capture
from npulab.api import session

# At import, since a conftest.py that imports torch_npu is loaded before any hook is called.
session.start("cpu")
capture.use_default_watcher(None)
