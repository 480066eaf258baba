"""The time of CANN's own operators with no board, from published timings. See docs/baseline.md."""
