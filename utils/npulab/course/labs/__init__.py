"""Exercises: how they are written (docs/labs.md), turned into notebooks, and checked."""

from npulab.course.labs.live import example, mystery
from npulab.course.labs.spec import Spec

__all__ = ["Spec", "example", "mystery"]
