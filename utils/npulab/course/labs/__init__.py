"""Exercises: how they are written (docs/labs.md), turned into notebooks, and checked."""

from npulab.course.labs.live import example, mystery
from npulab.course.labs.questions import Choice, Number, Questions
from npulab.course.labs.spec import Spec

__all__ = ["Choice", "Number", "Questions", "Spec", "example", "mystery"]
