"""What each step costs on one chip, for one launch's use of memory. All times are in cycles."""

from collections import Counter
from typing import NamedTuple

from npulab.chips import Chip
from npulab.model.memrefs import WORKSPACE
from npulab.model.parameters import Parameters
from npulab.model.steps import Action, Move, Step, Unit
from npulab.model.workload import Workload

# On a 910B2C, reads stay at L2's speed up to 160 MiB of its 192, and reach HBM's at 256 MiB
# (new-TonyWang/KernelWiki, hw-probes).
_ALL_HITS_UP_TO = 160 / 192
_NO_HITS_FROM = 256 / 192
# Back-to-back instructions of one repeat take 3 to 4 cycles each (Ascend/mskpp @065b75c).
_SHORTEST_INSTRUCTION = 3


class Demand(NamedTuple):
    l2: float
    hbm: float


class Costs:
    def __init__(self, workload: Workload, chip: Chip, parameters: Parameters, cold: bool) -> None:
        self.parameters = parameters
        self.cycles_per_ns = chip.clock_mhz / 1000
        l2_read = parameters.l2_read_bytes_per_cycle * chip.cube_cores
        l2_write = parameters.l2_write_bytes_per_cycle * chip.cube_cores
        peak = chip.hbm_gb_per_s / self.cycles_per_ns
        self._l2_rate = {"read": l2_read, "write": l2_write}
        self._hbm_rate = peak * parameters.hbm_efficiency
        self._from_hbm = _shares_from_hbm(workload, chip, cold)

    def scalar(self, step: Step) -> float:
        """The scalar unit's time on a step."""
        p = self.parameters
        cycles = step.scalar_operations + (step.action != Action.RUN)
        cycles += step.calls * p.call_cycles + step.ub_accesses * p.ub_access_cycles
        return cycles + step.gm_accesses * p.gm_access_ns * self.cycles_per_ns

    def pipe(self, step: Step) -> tuple[float, float]:
        """How long a step keeps the next one out of its pipe, and how much later it is done."""
        p, move = self.parameters, step.move
        if step.action != Action.RUN or step.unit == Unit.S:
            return 0, 0
        if move is None:
            cycles = step.cycles * (p.vector_slowdown if step.unit == Unit.V else 1)
            waits = (step.chain - 1) * p.vector_latency_cycles
            return max(cycles, _SHORTEST_INSTRUCTION) + waits, p.vector_latency_cycles
        missed = self._missed(move)
        hbm_rate = min(p.core_hbm_gb_per_s / self.cycles_per_ns, p.core_bytes_per_cycle)
        streaming = move.bytes * ((1 - missed) / p.core_bytes_per_cycle + missed / hbm_rate)
        rows = move.rows * (p.row_cycles if move.aligned else p.unaligned_row_cycles)
        # A write is done when L2 has it. An atomic one reads there first.
        latency = p.write_latency_ns if move.direction == "write" else 0
        if move.direction == "read" or move.atomic:
            latency += p.read_latency_ns + missed * p.hbm_latency_ns
        return max(streaming, rows), latency * self.cycles_per_ns

    def shared(self, steps: Counter[Step], only: str | None = None) -> Demand:
        """The time for which these steps need the whole chip's L2, and its HBM."""
        l2, hbm = 0.0, {"read": 0.0, "write": 0.0}
        for step, times in steps.items():
            if (move := step.move) and only in (None, move.direction):
                l2 += times * move.bytes / self._l2_rate[move.direction]
                hbm[move.direction] += times * move.bytes * self._missed(move) / self._hbm_rate
        both = hbm["read"] + hbm["write"]
        mixed = 4 * hbm["read"] * hbm["write"] / both if both else 0
        return Demand(l2, both + mixed * self.parameters.hbm_turnaround)

    def _missed(self, move: Move) -> float:
        return self._from_hbm.get((move.argument, move.direction), 0)


def _shares_from_hbm(
    workload: Workload, chip: Chip, cold: bool
) -> dict[tuple[int | None, str], float]:
    """For each argument's reads and writes, the share of the bytes that go past L2.

    A working set that fits L2 is taken to be there already, as in a loop of launches. Otherwise
    each byte crosses HBM once, and a second look at it is served by L2.
    """
    moved: Counter[tuple[int | None, str]] = Counter()
    for step, times in workload.steps.items():
        if step.move and step.move.bytes:
            moved[step.move.argument, step.move.direction] += times * step.move.bytes
    distinct, footprints = {}, Counter[object]()
    for (argument, direction), total in moved.items():
        low, high = workload.tensors.extents.get((argument, direction), (0, total))  # type: ignore[arg-type]
        distinct[argument, direction] = min(total, high - low)
        memory = workload.tensors.identity(argument)
        footprints[memory] = max(footprints[memory], distinct[argument, direction])
    filled = sum(footprints.values()) / (chip.l2_mib * 2**20)
    missed = min(1, max(0, (filled - _ALL_HITS_UP_TO) / (_NO_HITS_FROM - _ALL_HITS_UP_TO)))
    distinct[WORKSPACE, "read"] = 0
    shares = {"read": 1 if cold else missed, "write": missed}
    return {key: shares[key[1]] * distinct[key] / total for key, total in moved.items()}
