"""The parts of gpu.py. Each gives `GOALS`, and `run()`, which yields (name, row)."""
