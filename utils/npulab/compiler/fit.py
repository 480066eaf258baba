"""After an overflow: how far must a tile size come down? Found by compiling, not by formula."""

from collections.abc import Callable, Iterator

from npulab.errors import KernelError, MemoryOverflow

STEP = 16
_MOST_TRIES = 10


def ever_larger_fits(
    error: MemoryOverflow, size: int, attempt: Callable[[int], object]
) -> Iterator[int]:
    """Sizes under `size` that `attempt` compiles. The last is the largest found."""
    fits, overflows, required = 0, size, error.required_bytes
    step = STEP if overflows >= 128 else 1
    guess = overflows * error.available_bytes // required
    for number in range(_MOST_TRIES):
        guess = min(max(guess // step * step, fits + step), (overflows - 1) // step * step)
        if guess <= fits:
            return
        try:
            attempt(guess)
        except MemoryOverflow as still:
            if still.required_bytes >= required and not fits:
                return  # Not the size of a tile.
            slope = max(required - still.required_bytes, 1) / (overflows - guess)
            overflows, required = guess, still.required_bytes
            guess = overflows - int((required - still.available_bytes) / slope)
        except KernelError:
            # Some operations insist on a power of two.
            overflows, guess = guess, 1 << (guess - 1).bit_length() - 1
        else:
            yield guess
            # Memory nearly always grows in a line, so the first fit is usually the last.
            fits, guess = guess, guess + step if number < 3 else (guess + overflows) // 2
