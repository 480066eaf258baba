"""After an overflow: how far must a tile size come down? Found by compiling, not by formula."""

from collections.abc import Callable, Iterator

from npulab.errors import KernelError, MemoryOverflow

STEP = 16
_MOST_TRIES = 10


def ever_larger_fits(
    error: MemoryOverflow, size: int, attempt: Callable[[int], object]
) -> Iterator[int]:
    """Sizes under `size` that `attempt` compiles. The last is the largest found."""
    fits, overflows = 0, size
    step = STEP if size >= 128 else 1
    guess = size * error.available_bytes // error.required_bytes
    for _try in range(_MOST_TRIES):
        guess = min(max(guess // step * step, fits + step), (overflows - 1) // step * step)
        if guess <= fits:
            return
        try:
            attempt(guess)
        except MemoryOverflow as still:
            saved = error.required_bytes - still.required_bytes
            excess = still.required_bytes - still.available_bytes
            if still.space != error.space:  # One memory is cured, and another is full.
                slope = still.required_bytes / guess
            elif saved <= 0 and not fits:
                return  # Not the size of a tile.
            else:
                slope = max(saved, 1) / (overflows - guess)
            error, overflows, guess = still, guess, guess - int(excess / slope)
        except KernelError:
            # Some operations insist on a power of two.
            overflows, guess = guess, 1 << (guess - 1).bit_length() - 1
        else:
            yield guess
            # Memory nearly always grows in a line, so the first fit is usually the last.
            fits, guess = guess, (guess + overflows) // 2 if fits else guess + step
