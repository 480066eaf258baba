"""Keeps up the flags of `launching/fresh.py`: which elements of a fresh tensor are set and read."""

from typing import Any

import numpy as np

from npulab.emulator.hazards import Hazards, cause_here
from npulab.emulator.lattices import Lattice
from npulab.emulator.regions import Region
from npulab.emulator.values import Cause, Value
from npulab.launching.fresh import MISSED, RULE, SET, TAKEN


class Coverage:
    def __init__(self, hazards: Hazards) -> None:
        self._hazards = hazards
        # For each load of unset elements, the flags of their tensor and one of the offsets.
        self._unset_loads: dict[tuple[Cause, str], tuple[np.ndarray, int]] = {}

    def stored(self, region: Region, dtype: np.dtype, offsets: np.ndarray | Lattice) -> None:
        if (flags := region.flags_for(dtype)) is None:
            return
        if isinstance(offsets, Lattice):
            offsets.within(flags)[...] = SET
        else:
            flags[offsets] = SET

    def loaded_whole(self, region: Region, dtype: np.dtype, tile: Lattice) -> bool:
        """False if `loaded` has to look at its lanes."""
        if (flags := region.flags_for(dtype)) is None:
            return True
        if region.was_begun and not (tile.within(flags) & SET).all():
            return False
        tile.within(flags)[...] |= TAKEN
        return True

    def loaded(self, result: Value, region: Region, dtype: np.dtype, offsets: Any, on: Any) -> None:
        """Unset lanes are followed only in a tensor that something earlier began to fill: a script
        that is only after times may pass inputs that it never set."""
        if (flags := region.flags_for(dtype)) is None:
            return
        found = flags.take(offsets)
        flags[offsets] = found | TAKEN
        if region.was_begun and (unset := found & SET == 0).any():
            lanes, cause = np.zeros(result.shape, bool), cause_here(RULE)
            lanes[... if on is None else on] = unset
            result.mark(cause, lanes)
            self._unset_loads.setdefault((cause, region.name), (flags, int(offsets[unset][0])))

    def finish(self) -> None:
        """The fault is with the launch that left them unset, so it is no hazard of this one."""
        for (cause, _name), (flags, offset) in self._unset_loads.items():
            if cause in self._hazards.unset_uses:
                flags[offset] |= MISSED
        self._unset_loads.clear()
