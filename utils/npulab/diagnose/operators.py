"""Many launches, grouped into kinds and operators."""

import functools
import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from npulab.results import Profile

_COMMUNICATION = re.compile(r"([Hh]com|[Hh]ccl|[Ll]ccl)([_A-Z].*)?|.*AicpuKernel|.*AivKernel")
_FUSED_COMMUNICATION = re.compile("MoeDistribute|AllReduce|AllGather|ReduceScatter|All[Tt]oAll")
_LIBRARY_NAME = re.compile(
    r"""acl(nn|op)[A-Z].* | torch\..* | .*::.*          # after a call of the API or the framework
    | trans_[A-Z][a-z]\w*_\d+ | atomic_\w+-\d.* | .*/.*  # what a graph adds, and a node's path
    | [A-Z]\w*_(high_performance|high_precision|(ND|NZ)_(ND|NZ))(_.*)?  # a prebuilt binary""",
    re.VERBOSE,
)
# A type, or with no type to go by, a name such as Conv2D4 or NonZero_MemSet.
_OPERATOR = re.compile(r"[A-Z][A-Z0-9]*[a-z][A-Za-z0-9]*(_\d+|_MemSet)?")


@functools.lru_cache(maxsize=4096)
def _names_communication(name: str) -> bool:
    return bool(_COMMUNICATION.fullmatch(name))


def communicates(profile: Profile) -> bool:
    """Such a task runs beside the operators, and mostly waits for other devices."""
    return _names_communication(profile.kernel) or _names_communication(profile.operator_type or "")


def waits_for_others(profile: Profile) -> bool:
    """Also an operator that computes and communicates at once, which counts as computing."""
    fused = is_library(profile) and _FUSED_COMMUNICATION.search(operator_name(profile))
    return communicates(profile) or bool(fused)


def is_library(profile: Profile) -> bool:
    """One of CANN's own operators, whose code the learner cannot change.

    No column of a profiler's table says so. But CANN's types are in UpperCamelCase, and a Triton
    kernel has its Python function's name, as its type too.
    """
    if profile.library is not None:
        return profile.library
    name, kind = profile.kernel, profile.operator_type
    # Huawei's samples, and so most people's own Ascend C operators, are called SomethingCustom.
    if profile.source or profile.on_gpu or "Custom" in (kind or name):
        return False
    if communicates(profile) or _LIBRARY_NAME.fullmatch(name):
        return True
    if kind and kind[0].isupper() and not name.startswith(kind):
        return True
    # Only `msprof op` gives cores, for a kernel that someone picked in order to tune it.
    return not profile.cores and any(map(_OPERATOR.fullmatch, (name, kind or "")))


def operator_name(profile: Profile) -> str:
    if not is_library(profile):
        return profile.kernel
    # With no type to go by, each collective has a name of its own: hcom_allReduce__210_3_1.
    return profile.operator_type or re.sub(r"(_\d+)+$", "", profile.kernel)


@dataclass(frozen=True)
class LaunchGroup:
    """Launches of one kernel with the same grid, settings and shapes, in order."""

    positions: list[int]
    launches: list[Profile]
    # Of one launch each; a row that sums several launches gives their mean.
    durations: list[float]
    total_us: float
    count: int

    @functools.cached_property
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
