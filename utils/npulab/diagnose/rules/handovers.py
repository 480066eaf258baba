"""The rule about signals between cube and vector cores."""

from collections.abc import Iterator

from npulab.diagnose.case import Case
from npulab.figures import derived
from npulab.figures.wording import share
from npulab.language import _
from npulab.results import Evidence, Finding

# What doubling a chunk gave in published timings. More is claimed only once it has been tried.
MOST_GAIN = 2.0


def _has_room_in_l1(case: Case) -> bool:
    capacity = derived.capacity(case.profile.chip, "l1")
    used = sum(buffer.size_bytes for buffer in case.profile.buffers if buffer.space == "l1")
    return not capacity or 2 * used <= capacity


def too_many_handovers(case: Case) -> Iterator[Finding]:
    count, queue_us = case.profile.handovers, case.profile.queue_us or 0.0
    if not (count and case.waits_for_signals):
        return
    # With fewer hand-overs, the busiest pipe is what is left.
    gain = case.gain(queue_us, *case.profile.pipes)
    if severity := case.severity(gain):
        yield Finding(
            "too-many-handovers",
            severity if case.has_room_to_double and _has_room_in_l1(case) else "hint",
            _(
                "The cube cores signal the vector cores {count:,} times, which is enough to "
                "explain {share} of the {duration}. Published timings fit one queue for all such "
                "signals on the chip; Huawei does not document it.",
                count=count,
                share=share(min(1, queue_us / case.duration_us)),
                duration=case.time(case.duration_us),
            ),
            _(
                "A hand-over costs the same whatever its size. Use larger tiles, and fewer "
                "`tl.dot` calls whose input or result passes through the vector cores."
            ),
            evidence=(Evidence(_("Hand-overs"), count), case.cite_duration()),
            expected_gain=min(gain, MOST_GAIN),
            chapter=8,
        )
