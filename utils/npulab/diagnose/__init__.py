"""Rules over a Profile, and the report."""

from npulab.diagnose import report
from npulab.diagnose.engine import diagnose

__all__ = ["diagnose", "report"]
