"""What a notebook shows when the learner presses Stop while npulab is at work."""

import traceback
from types import TracebackType
from typing import Any

from npulab.errors import NpulabError
from npulab.language import _
from npulab.launching.learner import is_learners, raised_at


def show_briefly(
    shell: Any, kind: type, interrupt: KeyboardInterrupt, stack: TracebackType, **_offset: object
) -> None:
    """For IPython's `set_custom_exc`. A stop in the learner's own Python is shown as usual."""
    files = [frame.f_code.co_filename for frame, _line in traceback.walk_tb(stack)]
    if not all(map(is_learners, files[1:])):
        stop = NpulabError(_("Stopped while this line was running."), location=raised_at(interrupt))
        lines = [f"{kind.__name__}: {stop}"]
        interrupt._render_traceback_ = lambda: lines  # type: ignore[attr-defined]
    shell.showtraceback((kind, interrupt, stack))
