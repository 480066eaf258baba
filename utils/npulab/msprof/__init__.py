"""Run msprof and read what it writes."""
