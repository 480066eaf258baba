"""Results that were made elsewhere: profiler output, saved profiles, published figures."""

import os
from pathlib import Path

from npulab.api import published_figures
from npulab.api.display import register_display
from npulab.diagnose import diagnose
from npulab.results import Profile, Trace


def load(path: str | os.PathLike[str]) -> Trace:
    """Read and diagnose msprof or torch_npu profiler output, or a profile saved with `save`."""
    from npulab import msprof

    register_display()
    return diagnose(msprof.read(path))


def published(name: str) -> Profile:
    """A figure that others measured on a board; `.tools["source"]` says who.

    Names that begin with "gpu/" give the course's own stored run, marked "measured (GPU)".
    """
    register_display()
    return published_figures.lookup(name)


def published_folder(name: str, into: str | os.PathLike[str] = "published") -> Path:
    """Write a profile that others published, in the profiler's own layout, as `into/name`.

    It has only the rows and columns that the book reads. `load` marks its figures as published.
    """
    return published_figures.write_folder(name, Path(into).expanduser())
