"""A Triton kernel's name as the profilers see it."""

import re
from collections.abc import Collection, Iterable

# triton-ascend registers a kernel under its whole name, but reports only this much of its end.
REPORTED_LENGTH = 49
_FILTER_LENGTH = 1022
# The driver numbers the binaries that share a name, and CANN marks the halves of a mix kernel.
_SUFFIXES = (re.compile(r"_mix_ai[cv]$"), re.compile(r"_\d+$"))


def kernel_filter(names: Iterable[str]) -> str:
    """The value of --kernel-name. It matches by prefix, so it may take other kernels too."""
    spellings = (spelling for name in names for spelling in (name, name[-REPORTED_LENGTH:]))
    patterns = (s if s.isascii() else re.sub(r"[^A-Za-z0-9_]+|$", "*", s) for s in spellings)
    joined = "|".join(dict.fromkeys(patterns))
    return joined if len(joined) <= _FILTER_LENGTH else "*"


def owner_of(reported: str, names: Collection[str]) -> str | None:
    """Which of `names` the profiler means. `add_kernel_v2` is not `add_kernel`."""
    spellings = [reported]
    for suffix in _SUFFIXES:
        spellings.append(suffix.sub("", spellings[-1]))
    for spelling in spellings:
        if spelling in names:
            return spelling
        shortened = [name for name in names if name[-REPORTED_LENGTH:] == spelling]
        if len(shortened) == 1:
            return shortened[0]
    return None
