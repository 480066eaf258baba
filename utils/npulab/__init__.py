"""npulab: write, run, profile, diagnose and fix Triton kernels for Ascend NPUs."""

__version__ = "0.1.0"
