"""Submissions: packing one, and grading a class."""
