"""Autotuning with no board: configs are ranked by an estimate, and no trial computes values."""

from __future__ import annotations

import functools
import importlib
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from triton.runtime.autotuner import Autotuner

from npulab import capture
from npulab.emulator.unsupported import no_timing
from npulab.errors import CompileError
from npulab.launch import Launch

Ranker = Callable[[list[Launch]], float]


@dataclass
class _State:
    rank: Ranker | None = None


_state = _State()


def use_ranker(rank: Ranker | None) -> None:
    _state.rank = rank


def _trial(tuner: Any, *args: Any, config: Any, **given: Any) -> list[float]:
    """In place of Triton's median and quantiles in ms. Of equal configs it takes the first."""
    if _state.rank is None:
        return [math.inf] * 3
    launches = capture.launches_of(lambda: tuner.fn.run(*args, **given, **config.all_kwargs()))
    try:
        return [_state.rank(launches) / 1000] * 3
    except CompileError:
        return [math.inf] * 3


def _profile(tuner: Any, *args: Any, **kwargs: Any) -> None:
    raise no_timing("triton.autotune(auto_profile_dir=…)")


def _launch_afresh(entry: Any, *args: Any, **kwargs: Any) -> Any:
    """libentry saves host time by calling a kept binary, and there is none here."""
    return entry.fn.run(*args, **kwargs), {}


@functools.cache
def install() -> None:
    Autotuner._bench = _trial
    Autotuner._profile = _profile
    libentry = importlib.import_module("triton.runtime.libentry")
    libentry.LibEntry.run = _launch_afresh
    # A winner by estimate must not be saved where a board would later read it.
    libentry.LibTuner.store = libentry.LibTuner.preload = lambda tuner: None
