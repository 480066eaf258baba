"""Runs the vendor's profilers. Reading what they write is the rest of `npulab.msprof`."""
