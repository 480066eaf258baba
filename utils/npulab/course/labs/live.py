"""The calls that a learner makes in an exercise's notebook."""

import dataclasses
import inspect
import random
import sys
from dataclasses import dataclass
from pathlib import Path
from types import FrameType
from typing import Any

from npulab.course.labs import catalogue
from npulab.course.labs.spec import draw
from npulab.course.labs.verdicts import Result
from npulab.errors import InputError
from npulab.language import _
from npulab.results import Trace

# Where no workspace can keep it, the count of hints lasts as long as the process.
_hints_seen: dict[tuple[Path | None, str], int] = {}


def check(name: str, namespace: dict[str, Any] | None = None, cann: str | None = None) -> Result:
    """Check an exercise as it is defined now in the calling notebook or script."""
    from npulab.course.labs import unsaved
    from npulab.targets.support import resolver

    exercise = catalogue.find(name)
    with resolver.overriding(cann=cann):
        return unsaved.check(exercise, _caller(), namespace)


def _caller() -> FrameType:
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] == "npulab":
        frame = frame.f_back
    return frame


@dataclass(frozen=True, repr=False)
class Hints:
    shown: tuple[str, ...]
    total: int

    def __repr__(self) -> str:
        return "\n\n".join(
            _("**Hint {number} of {total}.** {text}", number=number, total=self.total, text=text)
            for number, text in enumerate(self.shown, 1)
        )

    _repr_markdown_ = __repr__


def hint(name: str) -> Hints:
    """Show one more of an exercise's hints, after those already seen."""
    from npulab.course.labs import progress

    exercise = catalogue.find(name)
    hints, workspace = exercise.prose.hints, progress.find_workspace(Path.cwd())
    saved = progress.read(workspace).get(exercise.name, {}).get("hints", 0) if workspace else 0
    count = min(max(saved, _hints_seen.get((workspace, exercise.name), 0)) + 1, len(hints))
    if not workspace or progress.update(workspace, exercise, lambda _entry: {"hints": count}):
        _hints_seen[workspace, exercise.name] = count
    return Hints(hints[:count], len(hints))


def example(name: str, timed: bool = False, **changes: Any) -> tuple[Any, ...]:
    """Arguments for an exercise's launcher, on the device: its first case, or the timed one.

    `changes` replace parts of the case, as in `example("rope_cache", tokens=1)`.
    """
    from npulab.course.labs.check import current_session
    from npulab.launching.tensors import copies

    spec = catalogue.find(name).spec
    case = draw(spec.timed if timed else spec.cases[0], random.Random())
    known = inspect.signature(spec.inputs).parameters
    for unknown in changes.keys() - known.keys():
        raise InputError(
            _("The cases of {name} have no `{part}`.", name=name, part=unknown),
            _("Try one of: {names}.", names=", ".join(known)),
        )
    return copies(spec.inputs(**{**case, **changes}), current_session().runner.device)


def mystery(name: str) -> Trace:
    """The profile of an exercise's starter, without its source and without the diagnosis."""
    from npulab.api.profiling import profile
    from npulab.course.labs.check import current_session, starter_of

    exercise = catalogue.find(name)
    scope = starter_of(exercise).load([exercise.spec.function], current_session().runner.device)
    trace = profile(scope[exercise.spec.function], *example(name, timed=True), values=False)
    hidden: dict[str, Any] = {"findings": (), "source": (), "lines": (), "buffers": ()}
    profiles = (dataclasses.replace(p, verdict=None, constants={}, **hidden) for p in trace)
    return Trace(tuple(profiles))
