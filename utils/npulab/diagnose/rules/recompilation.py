"""The rule about a constexpr that carries data, so that each new value compiles anew."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator

from npulab.diagnose.activity import Run
from npulab.figures.wording import enumerated
from npulab.language import _
from npulab.results import Evidence, Finding, Location, Profile

MANY_VALUES = 5
# Over the same tensors, a few more may still be a list of modes.
MANY_STEPS = 8
VALUES_SHOWN = 6
# A model's own widths are a power of two times one of these: 768, 5120, 7168.
_ROUND = 7


def recompile(run: Run) -> Iterator[Finding]:
    """One finding a kernel. A sweep changes the tiling over the same tensors, and is left alone."""
    by_kernel: dict[Hashable, list[Profile]] = defaultdict(list)
    for kind in run.kinds:
        if (first := kind.launches[0]).constants:
            by_kernel[first.kernel, first.source[:1]].append(first)
    for launches in by_kernel.values():
        if len(launches) < MANY_VALUES:
            continue
        varying = {name: _by_value(launches, name) for name in launches[0].constants}
        if names := [name for name, by_value in varying.items() if _carries_data(by_value)]:
            name = max(names, key=lambda name: len(varying[name]))
            yield _finding(launches, name, varying[name])


def _by_value(launches: list[Profile], name: str) -> dict[float, Profile]:
    """The first launch with each value, for a setting that is a number."""
    found: dict[float, Profile] = {}
    for profile in launches:
        try:
            value = float(profile.constants.get(name, ""))
        except ValueError:
            continue
        if math.isfinite(value):
            found.setdefault(value, profile)
    return found


def _odd_part(value: float) -> float:
    whole = abs(int(value))
    return whole // (whole & -whole or 1) if whole == abs(value) else math.inf


def _most(values: dict[float, Profile], above: int) -> bool:
    return 2 * sum(_odd_part(value) > above for value in values) > len(values)


def _same_tiles(by_value: dict[float, Profile]) -> bool:
    """Most values compile to the same buffers. A last, ragged tile may add one for some."""
    plans = Counter(
        frozenset(buffer.size_bytes for buffer in p.buffers) or p.ub_bytes
        for p in by_value.values()
    )
    plan, count = plans.most_common(1)[0]
    return bool(plan) and 2 * count > len(by_value)


def _carries_data(by_value: dict[float, Profile]) -> bool:
    # Powers of two are the usual cure: few of them cover every size.
    if len(by_value) < MANY_VALUES or not _most(by_value, above=1):
        return False
    shapes = {tuple(tensor.shape for tensor in p.tensors) for p in by_value.values()}
    if len(shapes) >= MANY_VALUES:
        return _same_tiles(by_value) or all(_is_a_size(*pair) for pair in by_value.items())
    grids = {profile.grid for profile in by_value.values()}
    return len(by_value) >= MANY_STEPS and len(grids) == 1 and _same_tiles(by_value)


def _is_a_size(value: float, profile: Profile) -> bool:
    return any(value in (*tensor.shape, math.prod(tensor.shape)) for tensor in profile.tensors)


def _declaration(profile: Profile, name: str) -> Location | None:
    declares = re.compile(rf"\b{re.escape(name)}\s*:").search
    return next((at for at in profile.source if declares(at.text)), None)


def _finding(launches: list[Profile], name: str, by_value: dict[float, Profile]) -> Finding:
    values = [profile.constants[name] for profile in by_value.values()]
    shown = enumerated(values[:VALUES_SHOWN] + ["…"] * (len(values) > VALUES_SHOWN))
    at = _declaration(launches[0], name)
    if _same_tiles(by_value):
        fix = _(
            "Take `tl.constexpr` off `{name}`, so that it is an ordinary argument. If the compiler "
            "needs it as a constant, round it up to one of a few sizes and mask the rest.",
            name=name,
        )
    else:
        fix = _(
            "Give the tile a fixed size, or round it up with `triton.next_power_of_2`. Pass the "
            "true length as an ordinary argument, and mask with it."
        )
    return Finding(
        "recompile",
        "warning" if _most(by_value, above=_ROUND) else "hint",
        _(
            "`{name}` is a constexpr of {kernel} and took {count} values, so the kernel was "
            "compiled at least {count} times. The host waits for each compilation, and no "
            "duration here includes that.",
            name=name,
            kernel=launches[0].kernel,
            count=len(values),
        ),
        fix,
        at.line if at else None,
        at.file if at else None,
        (Evidence(name, shown),),
        chapter=2,
    )
