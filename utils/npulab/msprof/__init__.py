"""Run msprof, read what it writes, and lay out tables as it does."""

from npulab.msprof.reading import read

__all__ = ["read"]
