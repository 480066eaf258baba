"""Autotuning with no board: configs are ranked by an estimate, and no trial computes values."""

import functools
import importlib.util
import math
from collections.abc import Callable
from typing import Any

from triton.runtime.autotuner import Autotuner

from npulab import session
from npulab.emulator.unsupported import no_timing
from npulab.errors import CompileError
from npulab.launching import capture


def _trial(tuner: Any, *args: Any, config: Any, **given: Any) -> list[float]:
    """In place of Triton's median and quantiles in ms. Of equal configs it takes the first."""
    launches = capture.launches_of(lambda: tuner.fn.run(*args, **given, **config.all_kwargs()))
    try:
        return [capture.runner().rank(launches) / 1000] * 3
    except CompileError:
        return [math.inf] * 3


def _for_each_chip(run: Callable[..., Any]) -> Callable[..., Any]:
    """One chip's winner must not be taken for another's."""

    @functools.wraps(run)
    def running(tuner: Any, *args: Any, **kwargs: Any) -> Any:
        winners = vars(tuner).setdefault("_npulab_winners", {})
        tuner.cache = winners.setdefault(session.chip(), {} if winners else tuner.cache)
        return run(tuner, *args, **kwargs)

    return running


def _profile(tuner: Any, *args: Any, **kwargs: Any) -> None:
    raise no_timing("triton.autotune(auto_profile_dir=…)")


def _launch_afresh(entry: Any, *args: Any, **kwargs: Any) -> Any:
    """libentry saves host time by calling a kept binary, and there is none here."""
    return entry.fn.run(*args, **kwargs), {}


@functools.cache
def install() -> None:
    Autotuner._bench = _trial
    Autotuner.run = _for_each_chip(Autotuner.run)
    Autotuner._profile = _profile
    if not importlib.util.find_spec("triton.runtime.libentry"):
        return
    libentry = importlib.import_module("triton.runtime.libentry")
    libentry.LibEntry.run = _launch_afresh
    # A winner by estimate must not be saved where a board would later read it.
    libentry.LibTuner.store = libentry.LibTuner.preload = lambda tuner: None
