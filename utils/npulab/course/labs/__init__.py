"""Exercises: how they are written (docs/labs.md), turned into notebooks, and checked."""

from npulab.course.labs.live import check_here, example, hint, mystery
from npulab.course.labs.spec import Spec

__all__ = ["Spec", "check_here", "example", "hint", "mystery"]
