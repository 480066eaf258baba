"""Many launches, grouped into kinds and operators."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

from npulab.results import Profile

COMMUNICATION_PREFIXES = ("hcom", "Hcom", "Hccl")
LIBRARY_PREFIXES = ("aclnn", "aclop", "trans_Cast", "trans_Trans", *COMMUNICATION_PREFIXES)


def is_library(profile: Profile) -> bool:
    """One of CANN's own operators, whose code the learner cannot change.

    A Triton kernel's type in a profiler table is its own name. CANN's operators are named after
    their API call, or after their type and a number, as in Conv2D4.
    """
    name, kind = profile.kernel, profile.operator_type
    if name.startswith(LIBRARY_PREFIXES) or name.endswith("_MemSet"):
        return True
    if not kind or not kind[0].isupper():
        return False
    if name == kind:
        # A table of totals has the type alone.
        return profile.launches is not None and "_" not in kind
    return "/" in name or name.endswith(kind) or name.rstrip("0123456789") == kind


def operator_name(profile: Profile) -> str:
    return (is_library(profile) and profile.operator_type) or profile.kernel


@dataclass(frozen=True)
class LaunchGroup:
    """Launches of one kernel with the same grid, settings and shapes, in order."""

    positions: list[int]
    launches: list[Profile]
    # Of one launch each; a row that sums several launches gives their mean.
    durations: list[float]
    total_us: float
    count: int

    @cached_property
    def typical(self) -> int:
        """The place among `launches` of the median one, with sound counters if any has them."""
        places = range(len(self.launches))
        sound = [n for n in places if not self.launches[n].rejected] or list(places)
        sound.sort(key=lambda n: self.launches[n].duration_us or 0.0)
        return sound[(len(sound) - 1) // 2]


def kinds_of(profiles: Sequence[Profile]) -> list[LaunchGroup]:
    """In order of first appearance."""
    groups: dict[Hashable, list[int]] = defaultdict(list)
    # Hashing a dataclass is slow, and the rows of a large file share their tensor descriptions.
    shapes: dict[int, Hashable] = {}
    for position, p in enumerate(profiles):
        if (shape := shapes.get(id(p.tensors))) is None:
            shape = shapes[id(p.tensors)] = tuple([(t.shape, t.dtype) for t in p.tensors])
        settings = tuple(p.constants.items()) if p.constants else ()
        key = (p.kernel, p.provenance, p.target, p.chip, p.block_dim, settings, shape)
        groups[key].append(position)
    return [_kind(profiles, positions) for positions in groups.values()]


def _kind(profiles: Sequence[Profile], positions: list[int]) -> LaunchGroup:
    launches = [profiles[position] for position in positions]
    durations = [p.duration_us for p in launches if p.duration_us is not None]
    total_us, count = sum(durations), len(launches)
    if launches[0].launches:
        durations = [p.duration_us / (p.launches or 1) for p in launches if p.duration_us]
        count = sum(p.launches or 1 for p in launches)
    return LaunchGroup(positions, launches, durations, total_us, count)
