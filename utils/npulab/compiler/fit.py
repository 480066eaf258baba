"""After an overflow: how far must a tile size come down? Found by compiling, not by formula."""

import dataclasses

from npulab.chips import Chip
from npulab.compiler.compiled import compile_launch
from npulab.errors import CompileError, MemoryOverflow
from npulab.language import _
from npulab.launching.launch import Launch

# Each try is a compilation, and the learner is waiting for an error message.
_MOST_NAMES = 3
_MOST_TRIES = 10


def add_largest_fit(error: MemoryOverflow, launch: Launch, chip: Chip) -> None:
    sizes = {n: v for n, v in launch.constexprs.items() if type(v) is int and v > 1}
    fits = {}
    for name in sorted(sizes, key=sizes.__getitem__, reverse=True)[:_MOST_NAMES]:
        if largest := _largest_fit(launch, chip, name, error):
            fits[name] = largest
    error.largest_fit = fits
    if fits:
        settings = _(" or ").join(f"{name}={value}" for name, value in fits.items())
        found = _("The largest that compiles is {settings}.", settings=settings)
        error.fix = f"{found} {error.fix}"


def _largest_fit(launch: Launch, chip: Chip, name: str, error: MemoryOverflow) -> int | None:
    fits, overflows, required = 0, launch.constexprs[name], error.required_bytes
    step = 16 if overflows >= 128 else 1
    guess = overflows * error.available_bytes // required
    for attempt in range(_MOST_TRIES):
        guess = min(max(guess // step * step, fits + step), (overflows - 1) // step * step)
        if guess <= fits:
            break
        try:
            trial = dataclasses.replace(launch, constants=launch.constants | {name: guess})
            compile_launch(trial, chip)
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
            fits, guess = guess, guess + step if attempt < 3 else (guess + overflows) // 2
    return fits or None
