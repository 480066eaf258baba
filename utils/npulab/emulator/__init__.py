"""Runs unmodified triton-ascend programs with no board: values, bounds checks and hazards.

`executor` runs a launch, and `standin` is the device around it.
"""

pytest_plugins = ["npulab.api.pytest_plugin"]
