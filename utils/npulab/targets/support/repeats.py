"""Timing a whole call on a device, which means making it many times."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

from npulab.errors import InputError
from npulab.language import _
from npulab.launching import capture
from npulab.launching.launch import Launch
from npulab.results import Profile, Trace

WARM_UP_CALLS = 5
# A profiler now and then loses records, which shows as calls that differ.
ATTEMPTS = 3

# Makes a call so many times under the device's profiler, and gives all that ran, in order.
Recorder = Callable[[Callable[[], Any], int], Sequence[Profile]]


def typical_call(
    call: Callable[[], Any], record: Recorder, calls: int
) -> tuple[Trace, list[Launch]]:
    """The operators of the call of median time, and its launches. An untimed first call gives the
    output, and tensors that it changes in place are left as after it."""
    from npulab.launching.overwrites import Overwrites

    overwrites, launches = Overwrites(), list[Launch]()
    watchers = capture.Watcher(overwrites.before_launch), capture.Watcher(launches.append)
    with capture.watching(watchers[0]), capture.watching(watchers[1]), overwrites:
        output = call()
    changes = overwrites.changes()

    def reset() -> None:
        for whole, before, _after in changes:
            whole.copy_(before)

    try:
        with capture.unwatched():
            for _turn in range(WARM_UP_CALLS):
                reset()
                call()
            # The copies of `reset` must not be timed, so such a call is timed once.
            calls = 1 if changes else calls
            for _attempt in range(ATTEMPTS):
                reset()
                if typical := _median(rows := record(call, calls), calls):
                    return Trace(typical, output=output), launches
    finally:
        for whole, _before, after in changes:
            whole.copy_(after)
    if rows:
        raise InputError(
            _("The function runs different operators each time it is called."),
            _("Make each call do the same work."),
        )
    raise InputError(
        _("The function ran no operator on the device, so there is no time to report."),
        _('Put its tensors there, as in device="{device}".', device=capture.runner().device),
        fault="prof-rows",
    )


def _median(rows: Sequence[Profile], calls: int) -> tuple[Profile, ...]:
    """With starts counted from its first operator. Empty if the calls differ."""
    size, spare = divmod(len(rows), calls)
    groups = [Trace(tuple(rows[n * size : (n + 1) * size])) for n in range(calls)]
    if spare or len({tuple(sorted(p.kernel for p in group)) for group in groups}) > 1:
        return ()
    # The first operator under a profiler can have false counters.
    timed = sorted(groups[1:] or groups, key=lambda group: group.duration_us or 0.0)
    profiles = timed[len(timed) // 2].profiles
    origin = min((p.start_us for p in profiles if p.start_us is not None), default=0.0)
    return tuple(
        p if p.start_us is None else dataclasses.replace(p, start_us=p.start_us - origin)
        for p in profiles
    )
