"""What an answer's compiled program does in the timed case, in figures that give no code away."""

from dataclasses import dataclass

from npulab.figures import derived, wording
from npulab.figures.pipes import pipe_label
from npulab.language import _
from npulab.results import Trace

# A count must be this many times the other before it is worth a learner's attention.
_NOTABLE = 1.2


@dataclass(frozen=True, kw_only=True)
class Traits:
    launches: int
    blocks: int
    cores: int
    gm_bytes: int
    transfers: int
    elementwise_transfers: int
    scalar_elements: int
    handovers: int
    double_buffered: bool
    # Estimates, on a board too: each pipe's busy time, and how many times off a time may be.
    busy_us: dict[str, float]
    error_factor: float


def traits_of(estimate: Trace) -> Traits:
    transfers = [transfer for profile in estimate for transfer in profile.transfers]
    busy: dict[str, float] = {}
    for profile in estimate:
        for name, pipe in profile.pipes.items():
            busy[name] = busy.get(name, 0) + (pipe.time_us or 0)
    longest = max(estimate, key=lambda profile: profile.duration_us or 0)
    highest = sum(profile.band_us[1] for profile in estimate if profile.band_us)
    return Traits(
        launches=len(estimate),
        blocks=sum(profile.block_dim or 0 for profile in estimate),
        cores=len(longest.cores),
        gm_bytes=sum(map(derived.bytes_moved, estimate)),
        transfers=sum(transfer.count for transfer in transfers if not transfer.elementwise),
        elementwise_transfers=sum(transfer.count for transfer in transfers if transfer.elementwise),
        scalar_elements=sum(loop.elements for p in estimate for loop in p.scalar_loops),
        handovers=sum(profile.handovers or 0 for profile in estimate),
        double_buffered=longest.double_buffering == "on",
        busy_us=busy,
        error_factor=max(1, highest / (estimate.cold_us or highest or 1)),
    )


def advantages(fast: Traits, slow: Traits) -> list[str]:
    """Where `fast` does less than `slow`. These are differences; each may or may not be a cause."""
    # One block per core is no waste, nor are the transfers that more bytes need.
    spare_blocks = slow.blocks > slow.cores * slow.launches
    shorter = fast.gm_bytes * slow.transfers > _NOTABLE * slow.gm_bytes * fast.transfers
    lower_is_better = {
        "launches": _("Fewer launches"),
        "scalar_elements": _("Fewer elements worked on by the scalar unit"),
        "elementwise_transfers": _("Fewer transfers that go an element at a time"),
        "gm_bytes": _("Less traffic to and from GM"),
        "blocks": _("Fewer blocks to start") if spare_blocks else "",
        "transfers": _("Fewer, longer transfers") if shorter else "",
        "handovers": _("Fewer hand-overs between cube and vector cores"),
    }
    said = []
    if fast.cores > _NOTABLE * slow.cores:
        said.append(_against(_("More cores at work"), str(fast.cores), str(slow.cores)))
    for name, label in lower_is_better.items():
        its, yours = getattr(fast, name), getattr(slow, name)
        if label and yours > _NOTABLE * its:
            show = wording.size if name == "gm_bytes" else "{:,}".format
            said.append(_against(label, show(its), show(yours)))
    if fast.double_buffered and not slow.double_buffered:
        said.append(_("Double buffering, which yours compiles without."))
    return said + _busiest_pipe(fast, slow)


def _against(label: str, its: str, yours: str) -> str:
    return _("{label}: {its} against your {yours}.", label=label, its=its, yours=yours)


def _busiest_pipe(fast: Traits, slow: Traits) -> list[str]:
    name = max(slow.busy_us, key=slow.busy_us.__getitem__, default=None)
    if name is None or slow.busy_us[name] <= _NOTABLE * fast.busy_us.get(name, 0):
        return []
    label = _("Less estimated time on your busiest pipe, {pipe}", pipe=pipe_label(name))
    return [_against(label, *(wording.time(t.busy_us.get(name, 0)) for t in (fast, slow)))]
