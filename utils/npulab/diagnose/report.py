"""The released address of `npulab.report`."""

from npulab.report import csv, html, markdown, perfetto, text

__all__ = ["csv", "html", "markdown", "perfetto", "text"]
