"""One call of an operator: the figures that its time follows, and how like another it is."""

import math
from dataclasses import dataclass
from typing import Literal

from npulab.chips import Chip

Family = Literal[
    "elementwise",
    "broadcast",
    "gelu",
    "mish",
    "rms_norm",
    "layer_norm",
    "group_norm",
    "softmax",
    "softmax_across",
    "matmul",
    "attention",
]
Shape = tuple[int, ...]

_FLOPS_A_CYCLE = 8192
# Up to this many bytes, an operator takes the time of its launch whatever its shape.
_TINY = 4096


@dataclass(frozen=True)
class Call:
    """`sizes` are, by family:

    - matmul: batch, M, N, K
    - attention: batch, heads, heads of keys, queries, keys, head size
    - norms, softmax and broadcast: rows, and the length of each
    - the others: elements
    """

    family: Family
    sizes: Shape
    element_bytes: int
    # Read and written, each tensor once.
    bytes: int
    causal: bool = False

    def terms(self, chip: Chip) -> list[float]:
        """Times in µs on this chip. A family's formula weighs them and adds them up."""
        memory = self.bytes / chip.hbm_gb_per_s / 1000
        cube, vector = (cores * chip.clock_mhz for cores in (chip.cube_cores, chip.vector_cores))
        if self.family == "matmul":
            batch, m, n, k = self.sizes
            # With fewer tiles than cores, what counts is one core's walk along K.
            waves = math.ceil(batch * math.ceil(m / 128) * math.ceil(n / 256) / chip.cube_cores)
            products = 2 * math.prod(self.sizes) / _FLOPS_A_CYCLE
            return [1, memory, products / cube, waves * k / chip.clock_mhz]
        if self.family == "attention":
            batch, heads, shared, queries, keys, size = self.sizes
            # Queries are taken 128 at a time; a causal mask spares the tiles above the diagonal.
            hidden = max(0, min(queries, keys) - 512) ** 2 / 2 if self.causal else 0
            scores = batch * heads * (queries * keys - hidden)
            tasks = batch * shared * math.ceil(queries * heads / shared / 128)
            products = 4 * scores * size / _FLOPS_A_CYCLE
            return [1, memory, products / cube, scores / 64 / vector, tasks / cube]
        if self.family == "elementwise":
            # One input or two: published times follow the bytes read far more than those written.
            written = min(1, self.sizes[0] * self.element_bytes / max(self.bytes, 1))
            return [1, memory * (1 - written), memory * written, self.sizes[0] / 64 / vector]
        rows = self.sizes[0] if len(self.sizes) > 1 else 0
        return [1, memory, math.prod(self.sizes) / 64 / vector, rows / vector]

    def distance(self, other: "Call") -> float:
        """In doublings, along the axis on which the two differ most."""
        return max(abs(a - b) for a, b in zip(self._place(), other._place(), strict=True))

    def _place(self) -> list[float]:
        size = math.log2(max(self.bytes, _TINY))
        if self.family == "matmul":
            batch, *sides = self.sizes
            # float32 products run at another rate, which no row of two-byte elements shows.
            return [*(math.log2(max(n, 16)) for n in (batch * 16, *sides)), 4 * self.element_bytes]
        if self.family == "attention":
            batch, heads, shared, queries, keys, width = self.sizes
            sides = [batch * heads, max(queries, 16), keys, width]
            return [*map(math.log2, sides), math.log2(heads / shared) / 2, 4 * self.element_bytes]
        if len(self.sizes) == 1:
            return [size, self.element_bytes / 8]
        return [size, math.log2(self.sizes[1]), self.element_bytes / 8]


def _bytes(element_bytes: int, *shapes: Shape) -> int:
    return element_bytes * sum(map(math.prod, shapes))


def elementwise(family: Family, inputs: list[Shape], output: Shape, element_bytes: int) -> Call:
    count, moved = math.prod(output), _bytes(element_bytes, *inputs, output)
    smaller = [shape for shape in inputs if 1 < math.prod(shape) < count]
    if not smaller:
        return Call(family, (count,), element_bytes, moved)
    # The innermost stretch along which the smaller input is all repeated, or not repeated at all.
    padded = (1,) * (len(output) - len(smaller[0])) + smaller[0]
    axes = [(size, own == 1) for size, own in zip(output, padded, strict=True) if size > 1]
    run, repeats = axes.pop()
    while axes[-1][1] == repeats:
        run *= axes.pop()[0]
    return Call("broadcast", (count // run, run), element_bytes, moved)


def by_rows(family: Family, shape: Shape, length: int, element_bytes: int) -> Call:
    sizes = math.prod(shape) // length, length
    return Call(family, sizes, element_bytes, _bytes(element_bytes, shape, shape))


def softmax(shape: Shape, axis: int, element_bytes: int) -> Call:
    is_last = math.prod(shape[axis % len(shape) + 1 :]) == 1
    return by_rows("softmax" if is_last else "softmax_across", shape, shape[axis], element_bytes)


def matmul(batch: int, m: int, n: int, k: int, element_bytes: int) -> Call:
    moved = batch * _bytes(element_bytes, (m, k), (k, n), (m, n))
    return Call("matmul", (batch, m, n, k), element_bytes, moved)


def attention(query: Shape, key: Shape, causal: bool, element_bytes: int) -> Call:
    """The shapes are batch, heads, tokens, head size."""
    sizes = query[0], query[1], key[1], query[2], key[2], query[3]
    return Call("attention", sizes, element_bytes, 2 * _bytes(element_bytes, query, key), causal)
