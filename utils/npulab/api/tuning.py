"""Watches learner's code launch kernels, and tunes them."""

import contextlib
import math
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

from npulab.api.profiling import as_call, no_launch, overriding
from npulab.errors import InputError
from npulab.figures import wording
from npulab.language import _
from npulab.launching import capture
from npulab.launching.launch import Launch
from npulab.targets import Target
from npulab.tuning.outcome import Tuning
from npulab.tuning.tuner import tune_launch

SECONDS = 120.0
_SECONDS_BETWEEN_LINES = 5


class Launches:
    """Each kernel's largest launch, copied before it ran."""

    def __init__(self, only: str | None = None) -> None:
        self.only, self.names = only, dict[str, None]()
        self.kept: dict[object, Launch] = {}

    @contextlib.contextmanager
    def watching(self, values: bool) -> Iterator[None]:
        with capture.watching(capture.Watcher(self._see, values=values)):
            yield

    def _see(self, launch: Launch) -> None:
        self.names[launch.name] = None
        if self.only not in (None, launch.name) or min(launch.grid) < 1:
            return
        kernel = launch.name, launch.source[0]
        if kernel not in self.kept or _size(launch) > _size(self.kept[kernel]):
            self.kept[kernel] = launch.copied_to("cpu").launched_by(launch.launcher.frozen())

    def tuned(self, target: Target, seconds: float) -> Tuning:
        """The time that one kernel leaves over goes to the next."""
        end, results = time.monotonic() + seconds, []
        for done, launch in enumerate(self.kept.values()):
            share = max(end - time.monotonic(), 0) / (len(self.kept) - done)
            results.append(tune_launch(launch, target, share, _Progress(launch.name)))
        return Tuning(tuple(results))


def _size(launch: Launch) -> int:
    return sum(use.size_bytes or 0 for use in launch.tensors())


class _Progress:
    def __init__(self, kernel: str) -> None:
        self._began = self._said_at = time.monotonic()
        print(_("Tuning {kernel}…", kernel=kernel), file=sys.stderr, flush=True)

    def __call__(self, tried: int, best_us: float) -> None:
        if (now := time.monotonic()) - self._said_at < _SECONDS_BETWEEN_LINES:
            return
        self._said_at = now
        best = wording.timed(best_us, _("estimated")) if math.isfinite(best_us) else "–"
        line = _("{count} settings tried; the best takes {time}", count=tried, time=best)
        print(f"[{now - self._began:3.0f} s] {line}", file=sys.stderr, flush=True)


def check_time_limit(seconds: float) -> float:
    if not 0 < seconds < math.inf:
        raise InputError(
            _(
                "The time limit must be a positive number of seconds, not {seconds}.",
                seconds=seconds,
            )
        )
    return seconds


def tune(
    function: Callable[..., Any],
    /,
    *args: Any,
    target: str | None = None,
    chip: str | None = None,
    cann: str | None = None,
    values: bool = True,
    time_limit: float = SECONDS,
    **kwargs: Any,
) -> Tuning:
    """Call `function(*args, **kwargs)` once, and search each kernel's tile sizes and launch
    options for `time_limit` seconds at most. Only settings that give the same values are kept.

    A board measures the best few. With `values=False` the call itself leaves its outputs unset.
    """
    call, launches = as_call(function, args, kwargs), Launches()
    check_time_limit(time_limit)
    with overriding(target, chip, cann) as chosen:
        with chosen.turn(), launches.watching(values):
            call()
        if not launches.kept:
            raise no_launch(function)
        return launches.tuned(chosen, time_limit)
