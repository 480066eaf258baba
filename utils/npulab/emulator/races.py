"""Which program wrote each element, to see where two programs meet."""

import math
from typing import Any

import numpy as np

from npulab.emulator.hazards import Hazards
from npulab.emulator.lattices import Lattice
from npulab.emulator.regions import Region

Grid = tuple[int, int, int]


def program_id(number: int, grid: Grid) -> Grid:
    rest, x = divmod(number, grid[0])
    z, y = divmod(rest, grid[1])
    return x, y, z


class Writers:
    """A table for each storage: 0 for nobody, n + 1 for program n, -(n + 1) for its atomics."""

    def __init__(self, grid: Grid, hazards: Hazards) -> None:
        self._grid = grid
        self._programs = math.prod(grid)
        self._hazards = hazards
        self._tables: dict[tuple[int, int], np.ndarray] = {}
        self.start_program(0)

    def start_program(self, number: int) -> None:
        self._me = number + 1
        self.did_atomic = False
        # Once a program has taken a lock or waited its turn, the order is its own affair.
        self.synchronised = self._programs == 1

    def branched(self) -> None:
        self.synchronised |= self.did_atomic

    def by_others(self, region: Region, dtype: np.dtype, offsets: np.ndarray) -> np.ndarray | None:
        """Which of `offsets` another program has written; None if none."""
        if self.synchronised or (region.storage_address, dtype.itemsize) not in self._tables:
            return None
        earlier = self._table(region, dtype.itemsize).take(offsets)
        if not np.count_nonzero(earlier):
            return None
        return (earlier != 0) & (np.abs(earlier) != self._me)

    def has_written(self, region: Region, dtype: np.dtype, tile: Lattice) -> bool:
        if (region.storage_address, dtype.itemsize) not in self._tables:
            return False
        return bool(np.count_nonzero(tile.within(self._table(region, dtype.itemsize))))

    def release(self) -> None:
        self._tables.clear()

    def claim(self, region: Region, dtype: np.dtype, offsets: np.ndarray, data: Any) -> None:
        """Called just before `data` is stored, or with None before an atomic."""
        if self.synchronised:
            return
        table, me = self._table(region, dtype.itemsize), self._me
        earlier = table.take(offsets)
        table[offsets] = me if data is not None else np.where(earlier, earlier, -me)
        if not np.count_nonzero(earlier):
            return
        clash = (earlier != 0 if data is not None else earlier > 0) & (np.abs(earlier) != me)
        if not clash.any():
            return
        differs = clash
        if data is not None:
            old = region.array(dtype).take(offsets)
            differs = clash & ((earlier < 0) | ((old != data) & ((old == old) | (data == data))))
        shown = differs if differs.any() else clash
        first, second = (program_id(abs(int(n)) - 1, self._grid) for n in (earlier[shown][0], me))
        self._hazards.race(first, second, region.name, int(offsets[shown][0]), not differs.any())

    def _table(self, region: Region, item_bytes: int) -> np.ndarray:
        """Arguments that overlap share a storage, and so a table."""
        key = region.storage_address, item_bytes
        if key not in self._tables:
            kind = np.min_scalar_type(-self._programs - 1)
            self._tables[key] = np.zeros(region.storage_bytes // item_bytes, kind)
        return self._tables[key][(region.address - region.storage_address) // item_bytes :]
