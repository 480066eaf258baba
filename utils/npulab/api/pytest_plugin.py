"""What `pytest -p npulab.emulator` loads: triton-ascend tests then run, for values, with no NPU."""

from npulab.targets.support import resolver

# At import, since a conftest.py that imports torch_npu is loaded before any hook is called.
resolver.start("cpu").runner.watcher = None
