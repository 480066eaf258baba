"""What L2 holds as a call's launches follow one another: the bytes that were used last."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from npulab.chips import Chip
from npulab.launching.tensors import is_tensor, storage_id
from npulab.model.memrefs import WORKSPACE
from npulab.model.steps import Direction

# On a 910B2C, reads stay at L2's speed up to 160 MiB of its 192, and reach HBM's at 256 MiB
# (new-TonyWang/KernelWiki, hw-probes).
_ALL_HITS_UP_TO = 160 / 192
_NO_HITS_FROM = 256 / 192
_DENSE = 0.9

# An argument's reads, or its writes.
Stream = tuple[int | None, Direction]
# For each stream, the share of its distinct bytes that crosses HBM.
Misses = dict[Stream, float]


class Reach(NamedTuple):
    """A stream touches `distinct` bytes between `low` and `high`, counted from its pointer."""

    argument: int | None
    direction: Direction
    low: int
    high: int
    distinct: int


class _Piece(NamedTuple):
    memory: Hashable
    low: int
    high: int
    # The share of the bytes in between that is touched.
    density: float

    @property
    def bytes(self) -> float:
        return (self.high - self.low) * self.density

    def overlap(self, other: "_Piece") -> int:
        same = self.memory == other.memory
        return max(0, min(self.high, other.high) - max(self.low, other.low)) if same else 0

    def covers(self, other: "_Piece") -> float:
        """The share of `other` that lies in this. Two sets of columns may span the same rows."""
        if self[:3] == other[:3]:
            return min(1, self.density / other.density)
        if max(self.density, other.density) < _DENSE:
            return 0
        return self.overlap(other) / (other.high - other.low) * self.density

    def without(self, other: "_Piece") -> list["_Piece"]:
        if self[:3] == other[:3] and self.density <= other.density:
            return []
        if other.density < _DENSE or not self.overlap(other):
            return [self]
        ends = self._replace(high=other.low), self._replace(low=other.high)
        return [piece for piece in ends if piece.high > piece.low]


def missed(distance: float, chip: Chip) -> float:
    """The share of some bytes that has left L2 once `distance` bytes have been used since."""
    filled = distance / (chip.l2_mib * 2**20)
    return min(1, max(0, (filled - _ALL_HITS_UP_TO) / (_NO_HITS_FROM - _ALL_HITS_UP_TO)))


@dataclass
class L2:
    """A call starts warm: what it uses first is taken to be there, until that has filled L2."""

    chip: Chip
    # By launch, the latest first. Bytes that are used again move to the front.
    _held: list[list[_Piece]] = field(default_factory=list)
    # By memory: the bytes met for the first time, and those of them that were taken to be there.
    _met: dict[Hashable, tuple[float, float]] = field(default_factory=dict)
    _is_freed: dict[Hashable, Callable[[], bool]] = field(default_factory=dict)

    def serve(self, reaches: Sequence[Reach], arguments: Sequence[Any]) -> Misses:
        """What one launch misses. L2 is left as that launch leaves it."""
        self._forget_freed_tensors()
        pieces = {(r.argument, r.direction): self._piece(r, arguments) for r in reaches}
        used: list[_Piece] = []
        for piece in sorted(pieces.values(), key=lambda piece: piece.density):
            used = [*(rest for each in used for rest in each.without(piece)), piece]
        size = sum(piece.bytes for piece in used)

        new = [(piece.memory, piece.bytes * self._look_up(piece, size)[0]) for piece in used]
        first_time = self._admit(new)
        misses = {}
        for stream, piece in pieces.items():
            unseen, gone = self._look_up(piece, size)
            # Rounded, so that like launches share an estimate; upward, so that none beats HBM.
            misses[stream] = min(1, math.ceil(100 * (gone + unseen * first_time) - 1e-6) / 100)
        self._hold(used)
        return misses

    def state(self) -> tuple[Any, ...]:
        """All that decides what the next launch misses. It keeps no tensor alive."""
        self._forget_freed_tensors()
        return self._held, dict(self._met), frozenset(self._is_freed)

    def restore(self, state: tuple[Any, ...]) -> None:
        """To a state that knows of the same tensors."""
        self._held, self._met = state[0], dict(state[1])

    def _piece(self, reach: Reach, arguments: Sequence[Any]) -> _Piece:
        memory: Hashable = reach.argument
        pointer = 0
        if reach.argument not in (None, WORKSPACE) and is_tensor(
            x := arguments[reach.argument or 0]
        ):
            from torch.multiprocessing.reductions import StorageWeakRef

            memory, pointer = ("tensor", storage_id(x)), x.storage_offset() * x.element_size()
            # While this is held, no other tensor is given the same identity.
            self._is_freed.setdefault(memory, StorageWeakRef(x.untyped_storage()).expired)
        density = reach.distinct / (reach.high - reach.low)
        return _Piece(memory, pointer + reach.low, pointer + reach.high, density)

    def _forget_freed_tensors(self) -> None:
        """torch hands their memory to the next ones, so a loop of calls does not fill L2."""
        if freed := {memory for memory, is_freed in self._is_freed.items() if is_freed()}:
            self._held = [[p for p in launch if p.memory not in freed] for launch in self._held]
            for memory in freed:
                del self._is_freed[memory]
                self._met.pop(memory, None)

    def _look_up(self, piece: _Piece, size: float) -> tuple[float, float]:
        """The share of it that L2 has no memory of, and the share that it has held and lost."""
        unseen, gone, between = 1.0, 0.0, 0.0
        for launch in self._held:
            then = sum(each.bytes for each in launch)
            found = min(unseen, sum(each.covers(piece) for each in launch))
            # The typical byte is used half-way through each launch.
            gone += found * missed(between + (then + size) / 2, self.chip)
            unseen, between = unseen - found, between + then
        return unseen, gone

    def _admit(self, new: list[tuple[Hashable, float]]) -> float:
        """The share of these new bytes that comes from HBM."""
        count = sum(size for _, size in new)
        met, free = (sum(each[n] for each in self._met.values()) for n in (0, 1))
        room = max(0, self.chip.l2_mib * 2**20 - free)
        share = max(missed(met + count, self.chip), 1 - room / count if count else 0)
        for memory, size in new:
            met, free = self._met.get(memory, (0, 0))
            self._met[memory] = met + size, free + size * (1 - share)
        return share

    def _hold(self, used: list[_Piece]) -> None:
        held, between = [used], 0.0
        for launch in self._held:
            between += sum(piece.bytes for piece in held[-1])
            if missed(between, self.chip) == 1:
                break
            for piece in used:
                launch = [rest for each in launch for rest in each.without(piece)]
            held += [launch] if launch else []
        self._held = held


def after_clearing(warm: Misses) -> Misses:
    """Every first read goes to HBM. Writes stay in L2 for as long as there is room."""
    return {stream: 1 if stream[1] == "read" else share for stream, share in warm.items()}
