"""Library calls of the cube core. Its rates are nominal."""

import math
from collections.abc import Sequence
from typing import Any

from npulab.model.memrefs import BLOCK_BYTES
from npulab.model.steps import Site, Step, Unit, handover, set_flag, wait_flag

# The cube multiplies 16 x 16 fractals, 32 bytes deep, one pair a cycle (CANN's platform files).
FRACTAL = 16
# From L1: 438 and 220 GiB/s at 1850 MHz (Ascend/mskpp @065b75c).
L0A_BYTES_PER_CYCLE = 256
L0B_BYTES_PER_CYCLE = 128
_HALF_OF_L0_BYTES = 32 * 1024
_OPERATIONS_PER_PART = 40
_NO_EVENT = -1
# The position, from the end, of the operand that counts the K loop and so picks a half of L0.
LOOP_COUNT = -4


def fill_l1(site: Site, operands: Sequence[Any]) -> list[Step]:
    view = operands[1]
    cycles = view.elements * view.element_bytes / L0A_BYTES_PER_CYCLE
    return [Step(site, unit=Unit.MTE2, cycles=cycles)]


def multiply(site: Site, operands: Sequence[Any]) -> list[Step]:
    """K is cut into parts that fit half of L0A and L0B. MTE1 fills one half as the cube reads the
    other. The call waits for each operand's arrival in L1, and says when it has finished with it.
    """
    a, b = operands[:2]
    m, k, n = (size or 0 for size in operands[3:6])
    events = [_NO_EVENT if event is None else event for event in operands[-8:]]
    a_ready, b_ready, a_free, b_free, parity, *half_free, _unit_flag = events

    def arrival(event: int) -> list[Step]:
        return [] if event == _NO_EVENT else [wait_flag(site, Unit.MTE2, Unit.MTE1, event)]

    def release(event: int) -> list[Step]:
        return [] if event == _NO_EVENT else [set_flag(site, Unit.MTE1, Unit.MTE2, event)]

    if not m * k * n:
        return [*arrival(a_ready), *arrival(b_ready), *release(a_free), *release(b_free)]

    rows, columns = (math.ceil(size / FRACTAL) * FRACTAL for size in (m, n))
    depth = int(BLOCK_BYTES / a.element_bytes)
    widest = max(rows, columns) * a.element_bytes
    part = max(FRACTAL, int(_HALF_OF_L0_BYTES / widest) // FRACTAL * FRACTAL)
    parts = math.ceil(k / part)
    # float32 takes two cycles a pair unless rounded to HF32 (TileSim's 910B1 table).
    slowdown = 2 if a.dtype == "f32" and "hf32" not in site.name else 1

    # Where the caller does not keep the halves' flags, the call sets and drains them itself.
    own = [half for half, event in enumerate(half_free) if event == _NO_EVENT]
    halves = [half if event == _NO_EVENT else event for half, event in enumerate(half_free)]
    steps = [set_flag(site, Unit.M, Unit.MTE1, half) for half in own]
    for index in range(parts):
        first, last = index == 0, index == parts - 1
        deep = min(part, k - index * part)
        padded = math.ceil(deep / depth) * depth
        half = halves[(max(parity, 0) * parts + index) % 2]
        a_cycles = rows * padded * a.element_bytes / L0A_BYTES_PER_CYCLE
        b_cycles = columns * padded * b.element_bytes / L0B_BYTES_PER_CYCLE
        pairs = rows * columns * padded / (FRACTAL * FRACTAL * depth)
        steps += [
            wait_flag(site, Unit.M, Unit.MTE1, half),
            *arrival(a_ready if first else _NO_EVENT),
            Step(site, unit=Unit.MTE1, cycles=a_cycles, scalar_operations=_OPERATIONS_PER_PART),
            *release(a_free if last else _NO_EVENT),
            *arrival(b_ready if first else _NO_EVENT),
            Step(site, unit=Unit.MTE1, cycles=b_cycles),
            *release(b_free if last else _NO_EVENT),
            *handover(site, Unit.MTE1, Unit.M),
            Step(site, unit=Unit.M, cycles=pairs * slowdown, flops=2 * m * n * deep),
            set_flag(site, Unit.M, Unit.MTE1, half),
        ]
    return steps + [wait_flag(site, Unit.M, Unit.MTE1, half) for half in own]
