"""What each step costs on one chip, for one launch's use of memory. All times are in cycles."""

from collections import Counter
from typing import NamedTuple

from npulab.chips import Chip
from npulab.model.l2 import Misses
from npulab.model.parameters import Parameters
from npulab.model.steps import Action, Move, Step, Unit
from npulab.model.workload import Workload

# Back-to-back instructions of one repeat take 3 to 4 cycles each (Ascend/mskpp @065b75c).
_SHORTEST_INSTRUCTION = 3


class Demand(NamedTuple):
    """Time on what the whole chip shares."""

    l2: float
    hbm: float
    queue: float = 0


class Costs:
    def __init__(
        self, workload: Workload, chip: Chip, parameters: Parameters, misses: Misses
    ) -> None:
        self.parameters = parameters
        self.cycles_per_ns = chip.clock_mhz / 1000
        l2_read = parameters.l2_read_bytes_per_cycle * chip.cube_cores
        l2_write = parameters.l2_write_bytes_per_cycle * chip.cube_cores
        peak = chip.hbm_gb_per_s / self.cycles_per_ns
        self._l2_rate = {"read": l2_read, "write": l2_write}
        self._hbm_rate = peak * parameters.hbm_efficiency
        self._from_hbm = _shares_from_hbm(workload, chip, misses)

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
        row_cycles = p.cube_row_cycles if move.fractal else p.row_cycles
        rows = move.rows * (row_cycles if move.aligned else p.unaligned_row_cycles)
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


def _shares_from_hbm(workload: Workload, chip: Chip, misses: Misses) -> Misses:
    """Of all the bytes that each stream moves: first uses that miss, and second ones too late."""
    late, shares = workload.used_again_late(chip), {}
    for reach in workload.reaches:
        stream = reach.argument, reach.direction
        first = reach.distinct / workload.moved[stream]
        shares[stream] = first * misses[stream] + min(1 - first, late.get(stream, 0))
    return shares
