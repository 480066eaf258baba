"""Run msprof and read what it writes."""

from npulab.msprof.reading import read

__all__ = ["read"]
