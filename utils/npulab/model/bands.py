"""How far an estimate may be out: the held-out error of its kind, if its like was fitted."""

from npulab.model import accuracy
from npulab.model.library.vector import has_assumed_rate
from npulab.model.steps import Unit
from npulab.model.timing import LaunchTiming
from npulab.model.workload import Workload
from npulab.results import SHORT_ARGUMENT_BYTES, Caveat

# A kernel is unlike those that were fitted if this much of its time rests on an assumed cost.
_ASSUMED_SHARE = 0.25
# Every fitted mix kernel keeps the chip's queue busier than this, so none tests its other costs.
_QUEUE_SHARE = 0.75
# The fitted cube kernels are large products, which keep the cube busier than this.
_CUBE_SHARE = 0.5
# Judgements, which no held-out timing has tested.
_FACTORS: dict[Caveat, float] = {
    "guessed": accuracy.UNTESTED_FACTOR,
    "scalar-gm": accuracy.UNTESTED_FACTOR,
    "assumed-rates": accuracy.UNTESTED_FACTOR,
    "few-handovers": 2,
    "idle-cube": 2,
    "padded-arguments": 2,
}
_SAMPLING_FACTOR = 1.2


def caveats(workload: Workload, timing: LaunchTiming) -> tuple[Caveat, ...]:
    steps, whole = workload.steps.items(), timing.duration * timing.dealt.cores
    multiplying = sum(step.cycles * times for step, times in steps if step.unit == Unit.M)
    on_vector = whole * max(1, workload.on_cube.count(False))
    access = timing.costs.parameters.gm_access_ns * timing.costs.cycles_per_ns
    reaching = access * sum(step.gm_accesses * times for step, times in steps)
    assumed = sum(
        step.cycles * times
        for step, times in steps
        if step.unit == Unit.V and has_assumed_rate(step.site.name)
    )
    is_padded = workload.argument_bytes <= SHORT_ARGUMENT_BYTES < workload.padded_argument_bytes
    is_mix, queue_share = workload.kind == "mix", timing.queued / (timing.duration or 1)
    found: dict[Caveat, bool] = {
        "guessed": bool(workload.unknown_operations or workload.guessed or workload.unfollowed),
        "scalar-gm": reaching > _ASSUMED_SHARE * on_vector,
        "assumed-rates": assumed > _ASSUMED_SHARE * on_vector,
        "few-handovers": is_mix and queue_share < _QUEUE_SHARE,
        "idle-cube": workload.kind == "cube" and multiplying < _CUBE_SHARE * whole,
        "padded-arguments": is_padded and not is_mix and queue_share > 0.5,
        "sampled": workload.is_rough,
    }
    return tuple(caveat for caveat, holds in found.items() if holds)


def is_calibrated(found: tuple[Caveat, ...]) -> bool:
    return _FACTORS.keys().isdisjoint(found)


def factor(of_its_kind: float, found: tuple[Caveat, ...]) -> float:
    widest = max([of_its_kind, *(_FACTORS.get(caveat, 1) for caveat in found)])
    return widest * (_SAMPLING_FACTOR if "sampled" in found else 1)
