"""The pipe model: executes the compiler's final program and estimates its time on each pipe.

`workload` finds what every block does, with no costs; `timing` puts that on one chip's pipes and
cores; `report` makes a Profile of it. docs/model.md describes the method.
"""

from npulab.model.estimator import estimate
from npulab.model.l2 import L2

__all__ = ["L2", "estimate"]
