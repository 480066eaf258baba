"""After an overflow: how far must a tile size come down? Found by compiling, not by formula."""

import contextlib
import dataclasses
import functools
from collections.abc import Callable

from npulab.bootstrap.machine import numbers
from npulab.chips import Chip
from npulab.compiler.compiled import compile_launch
from npulab.errors import CompileError, MemoryOverflow
from npulab.language import _
from npulab.launching.launch import Launch

# Each try is a compilation, and the learner is waiting for an error message.
_MOST_NAMES = 3
_MOST_TRIES = 10


def add_largest_fit(
    error: MemoryOverflow, launch: Launch, chip: Chip, cann: str | None = None
) -> None:
    attempt = functools.partial(compile_launch, chip=chip, cann=cann)
    sizes = {n: v for n, v in launch.constexprs.items() if type(v) is int and v > 1}
    fits = {}
    for name in sorted(sizes, key=sizes.__getitem__, reverse=True)[:_MOST_NAMES]:
        if largest := _largest_fit(launch, attempt, name, error):
            fits[name] = largest
    error.largest_fit = fits
    if fits:
        settings = _(" or ").join(f"{name}={value}" for name, value in fits.items())
        found = _("The largest that compiles is {settings}.", settings=settings)
        error.fix = f"{found} {error.fix}"
    # From 1.2.0 on, the compiler tries this by itself.
    if numbers(error.compiler_version) < (1, 2) and launch.options.get("multibuffer", True):
        with contextlib.suppress(CompileError):
            attempt(dataclasses.replace(launch, options=launch.options | {"multibuffer": False}))
            single = _("It also fits without double buffering, launched with multibuffer=False.")
            error.fix = f"{error.fix} {single}"


def _largest_fit(
    launch: Launch, attempt: Callable[[Launch], object], name: str, error: MemoryOverflow
) -> int | None:
    fits, overflows, required = 0, launch.constexprs[name], error.required_bytes
    step = 16 if overflows >= 128 else 1
    guess = overflows * error.available_bytes // required
    for number in range(_MOST_TRIES):
        guess = min(max(guess // step * step, fits + step), (overflows - 1) // step * step)
        if guess <= fits:
            break
        try:
            trial = dataclasses.replace(launch, constants=launch.constants | {name: guess})
            attempt(trial)
        except MemoryOverflow as still:
            if still.required_bytes >= required and not fits:
                break  # Not the size of a tile.
            slope = max(required - still.required_bytes, 1) / (overflows - guess)
            overflows, required = guess, still.required_bytes
            guess = overflows - int((required - still.available_bytes) / slope)
        except CompileError:
            # Some operations insist on a power of two.
            overflows, guess = guess, 1 << (guess - 1).bit_length() - 1
        else:
            # Memory nearly always grows in a line, so the first fit is usually the last.
            fits, guess = guess, guess + step if number < 3 else (guess + overflows) // 2
    return fits or None
