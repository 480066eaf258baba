"""Loads, stores and atomics. Every lane is checked before any is read or written."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from npulab.emulator import limits
from npulab.emulator.coverage import Coverage
from npulab.emulator.hazards import (
    EARLY,
    FILL,
    PADDING,
    TICKET,
    WRAPPED,
    Hazards,
    cause_here,
    explain,
    spill_fix,
)
from npulab.emulator.lattices import Lattice
from npulab.emulator.races import Writers
from npulab.emulator.regions import Leeway, Region, region_at
from npulab.emulator.rewrite import kernel_line
from npulab.emulator.values import (
    STORED_TYPES,
    Value,
    compact,
    from_stored,
    marks_through,
    to_stored,
)
from npulab.errors import KernelError
from npulab.language import _, sentences
from npulab.launching.accepted import is_accepted
from npulab.results import Access, Finding, Location

# A region, the offsets into it, and the lanes that they come from (None: all, in their shape).
Part = tuple[Region, np.ndarray, Any]
_NEAR_BYTES = 2**20


def element_type(pointer: Value) -> np.dtype:
    return STORED_TYPES[pointer.dtype.element_ty.name]


def addresses(pointer: Value) -> np.ndarray:
    """A pointer with no home counts its elements from address 0."""
    start = pointer.home.address if pointer.home else 0
    return pointer.data * element_type(pointer).itemsize + start


class Memory:
    def __init__(self, grid: tuple[int, int, int], hazards: Hazards) -> None:
        self.regions: list[Region] = []
        # Set to a list to have each access noted in it.
        self.accesses: list[Access] | None = None
        self._noted = 0
        # Set to a dict to have the elements marked that are read or written, for each argument.
        self.touched: dict[tuple[str, str], np.ndarray] | None = None
        self._hazards = hazards
        self.writers = Writers(grid, hazards)
        self._coverage = Coverage(hazards)
        self.program = (0, 0, 0)
        self.leeway = Leeway()
        self.source: Callable[[], Sequence[Location]] = tuple

    def release(self) -> None:
        self._coverage.finish()
        for region in self.regions:
            region.release()
        self.writers.release()
        self.source, self.leeway = tuple, Leeway()

    def stray(self, error: KernelError) -> None:
        """Raises it, unless the run is to go on or its line accepts it."""
        file, line = (error.location.file, error.location.line) if error.location else kernel_line()
        if self.leeway.strays != "go on":
            finding = Finding(error.fault or "", "error", "", line=line, file=file)
            if self.leeway.strays == "stop" or not is_accepted(finding, self.source()):
                raise error
        self._hazards.stray(error)

    def _is_plain(self, pointer: Lattice, dtype: np.dtype, mask: Value | None, active: Any) -> bool:
        """Whether a whole tile's corners show that there is nothing to report."""
        home = pointer.home
        if active is not None or (mask and mask.marks) or home is None or self.accesses is not None:
            return False
        is_inside = home.holds_all(pointer, dtype.itemsize)
        return is_inside and not self.writers.has_written(home, dtype, pointer)

    def load(self, pointer: Value, mask: Value | None, other: Value | None) -> Value:
        dtype, active = element_type(pointer), _active(mask)
        element = pointer.dtype.element_ty
        if (
            type(pointer) is Lattice
            and self._is_plain(pointer, dtype, mask, active)
            and self._coverage.loaded_whole(pointer.home, dtype, pointer)
        ):
            if self.touched is not None:
                pointer.within(self._marks(pointer.home, "read", dtype.itemsize))[...] = True
            whole = pointer.within(pointer.home.array(dtype)).copy()
            return Value(from_stored(whole, element), element)
        parts = self._reach(pointer, mask, active, "read")
        if active is not None and (first := _gathered_below(pointer)) is not None:
            self._hazards.gather_below(pointer.home.name, first)
        if len(parts) == 1 and parts[0][2] is None:
            data = from_stored(parts[0][0].array(dtype).take(parts[0][1]), element)
        else:
            data = from_stored(np.zeros(pointer.data.shape, dtype), element)
            if other is not None and active is not None:
                np.copyto(data, other.data, "unsafe", ~active)
            for region, offsets, lanes in parts:
                data[lanes] = from_stored(region.array(dtype).take(offsets), element)
        result = Value(data, element)
        if active is not None and other is None:
            result.marks = {cause_here(PADDING): ~active}
        elif active is not None and other is not None:
            result.marks = marks_through(lambda lanes: lanes & ~active, other)
            if 0 in other.data.strides or other.data.size == 1:
                result.fill = cause_here(FILL), ~active
        for region, offsets, lanes in parts:
            self._coverage.loaded(result, region, dtype, offsets, lanes)
            if (foreign := self.writers.by_others(region, dtype, offsets)) is not None:
                early = np.zeros(data.shape, bool)
                early[... if lanes is None else lanes] = foreign
                result.mark(cause_here(EARLY), early)
        return result

    def store(self, pointer: Value, value: Value, mask: Value | None) -> None:
        dtype, active = element_type(pointer), _active(mask)
        parts = self._reach(pointer, mask, active, "write")
        if value.marks:
            self._hazards.used(value, active)
        for region, offsets, lanes in parts:
            data = to_stored(value.data if lanes is None else value.data[lanes], value.dtype)
            self.writers.claim(region, dtype, offsets, data)
            region.array(dtype)[offsets] = data
            self._coverage.stored(
                region, dtype, pointer if type(pointer) is Lattice and lanes is None else offsets
            )

    def atomic(
        self, update: Callable[..., Any], pointer: Value, mask: Value | None, *operands: Value
    ) -> Value:
        """Sets each element to `update(old, *operands)`, and returns the old values."""
        dtype, active, shape = element_type(pointer), _active(mask), pointer.data.shape
        parts = self._reach(pointer, mask, active, "write")
        for operand in operands:
            self._hazards.used(operand, active)
        self.writers.did_atomic = True
        element, before = pointer.dtype.element_ty, np.zeros(shape, dtype)
        queued = np.zeros(shape, bool)
        for region, offsets, lanes in parts:
            lanes = np.ones(shape, bool) if lanes is None else lanes
            offsets, array = offsets.ravel(), region.array(dtype)
            given = [np.broadcast_to(operand.data, shape)[lanes] for operand in operands]
            self.writers.claim(region, dtype, offsets, None)
            self._coverage.stored(region, dtype, offsets)
            old = np.empty(offsets.shape, dtype)
            turns = _turns(offsets)
            queued[lanes] = len(turns) > 1
            for turn in turns:
                old[turn] = array[offsets[turn]]
                new = update(from_stored(old[turn], element), *(data[turn] for data in given))
                array[offsets[turn]] = to_stored(new, element)
            before[lanes] = old
        result = Value(from_stored(before, element), element)
        if queued.any():
            result.mark(cause_here(TICKET), queued)
        return result

    def _reach(self, pointer: Value, mask: Value | None, active: Any, direction: Any) -> list[Part]:
        if pointer.marks:
            self._hazards.used(pointer, active)
        if mask is not None and mask.marks:
            self._hazards.used(mask)
        if pointer.home is None:
            parts = self._find_homes(pointer, active, direction)
        else:
            offsets = pointer.data if active is None else pointer.data[active]
            parts = [(pointer.home, offsets, active)]
        item_bytes = element_type(pointer).itemsize
        for number, (region, offsets, _lanes) in enumerate(parts):
            outside = region.outside(offsets, item_bytes) if offsets.size else None
            if outside is not None:
                parts[number] = self._strayed(pointer, parts[number], outside, direction)
            if self.accesses is not None:
                masked_off = () if active is None or not pointer.home else pointer.data[~active]
                self._note(region, direction, offsets, np.asarray(masked_off))
            if self.touched is not None and outside is None and pointer.home:
                self._marks(region, direction, item_bytes)[offsets] = True
        return parts

    def _marks(self, region: Region, direction: str, item_bytes: int) -> np.ndarray:
        assert self.touched is not None
        if (key := (f"{region.name}/{item_bytes}", direction)) not in self.touched:
            self.touched[key] = np.zeros(region.bytes // item_bytes, bool)
        return self.touched[key]

    def _strayed(self, pointer: Value, part: Part, outside: np.ndarray, direction: str) -> Part:
        """The lanes that can be served all the same."""
        region, offsets, lanes = part
        item_bytes, reachable = element_type(pointer).itemsize, region
        if self.leeway.strays != "stop" and region.name in self.leeway.rows:
            reachable, count = region.onward(self.regions), region.bytes // item_bytes
            walked = (offsets >= count) & (offsets < reachable.bytes // item_bytes)
            if walked.any():
                self._hazards.walk(region.name, int(offsets[walked][0]), count)
            outside = outside & ~walked
        if not outside.any():
            return reachable, offsets, lanes
        self.stray(self._out_of_bounds(pointer, part, outside, direction))
        kept = np.ones(pointer.data.shape, bool) if lanes is None else lanes.copy()
        kept[kept.copy()] = ~outside.ravel()
        return reachable, offsets[~outside], kept

    def _find_homes(self, pointer: Value, active: Any, direction: str) -> list[Part]:
        """For pointers made from integers, or chosen lane by lane from two tensors."""
        wanted, parts = addresses(pointer), []
        left = np.ones(wanted.shape, bool) if active is None else active.copy()
        while left.any():
            address = int(wanted[left][0])
            known = (region for region in self.regions if region.holds(address))
            if (region := next(known, None)) is None:
                if (region := region_at(address)) is None:
                    self.stray(self._in_no_tensor(address))
                    # Looking for a tensor is slow, so all its neighbours go with it.
                    inside = [region.holds(wanted) for region in self.regions]
                    left &= np.any(inside, 0) | (np.abs(wanted - address) > _NEAR_BYTES)
                    continue
                self.regions.append(region)
            lanes = left & region.holds(wanted)
            offsets = (wanted[lanes] - region.address) // element_type(pointer).itemsize
            parts.append((region, offsets, lanes))
            left &= ~lanes
        return parts

    def _in_no_tensor(self, address: int) -> KernelError:
        return KernelError(
            _(
                "Program {program} uses the address {address}, which is in no tensor.",
                program=self.program,
                address=hex(address),
            ),
            _("Check the offsets and the mask, and that the tensor is still alive."),
            fault="out-of-bounds",
        )

    def _out_of_bounds(self, pointer: Value, part: Part, outside: Any, direction: str) -> Any:
        region, offsets, lanes = part
        offset, count = int(offsets[outside][0]), region.bytes // element_type(pointer).itemsize
        facts = {"program": self.program, "name": region.name, "offset": offset}
        if direction == "read":
            what = _("Out of bounds: program {program} loads {name} at offset {offset}.", **facts)
        else:
            what = _(
                "Out of bounds: program {program} stores to {name} at offset {offset}.", **facts
            )
        if 0 <= offset < count:
            why = _(
                "That lies between the elements of this view (shape {shape}, strides {strides}).",
                shape=region.shape,
                strides=region.strides,
            )
            fix = _("Pass the tensor's strides and use them, or call .contiguous() first.")
        elif offset < 0:
            why = _("That is before the tensor's first element.")
            fix = _(
                "Mask the lanes before the start, as in mask=offsets >= 0. A later tl.where drops "
                "the value, but not the access."
            )
        else:
            why = _("The tensor spans {count} elements.", count=count)
            fix = _("Mask the lanes past the end, as in mask=offsets < n, and check the grid.")
        if pointer.spill:
            past_shape, axes = pointer.spill
            if (past_shape if lanes is None else past_shape[lanes])[outside].all():
                fix = spill_fix(axes, direction)
        for cause, marked in (pointer.marks or {}).items():
            if (
                cause.rule == WRAPPED
                and (marked if lanes is None else marked[lanes])[outside].any()
            ):
                why, fix = explain(WRAPPED, kernel_line()[1])
                location = Location(cause.file, cause.line)
                return KernelError(sentences(why, what), fix, location=location, fault=WRAPPED)
        return KernelError(sentences(what, why), fix, fault="out-of-bounds")

    def _note(self, region: Region, direction: Any, offsets: Any, masked_off: Any) -> None:
        assert self.accesses is not None
        self._noted += offsets.size + masked_off.size
        if self._noted > limits.MOST_ACCESSED_ELEMENTS:
            raise limits.too_many_accesses()
        touched, skipped = tuple(offsets.ravel().tolist()), tuple(masked_off.tolist())
        self.accesses.append(
            Access(region.name, direction, self.program, touched, skipped, kernel_line()[1])
        )


def _active(mask: Value | None) -> np.ndarray | None:
    """None where every lane is on."""
    if mask is None or mask.is_all_on:
        return None
    if np.count_nonzero(lanes := compact(mask.data)) == lanes.size:
        mask.is_all_on = True
        return None
    return mask.data.astype(bool, copy=False)


def _gathered_below(pointer: Value) -> int | None:
    """The lowest offset, if it lies before the tensor's memory and the offsets have no fixed
    stride. Such a load is compiled to a loop over every lane; the mask only selects afterwards."""
    offsets, home = pointer.data, pointer.home
    if home is None or (first := int(offsets.min())) >= 0:
        return None
    if home.address + first * element_type(pointer).itemsize >= home.storage_address:
        return None
    return first if any(np.diff(offsets, 2, axis).any() for axis in range(offsets.ndim)) else None


def _turns(offsets: np.ndarray) -> list[Any]:
    """Splits the lanes so that no offset comes twice in one turn."""
    if (offsets[1:] > offsets[:-1]).all():
        return [slice(None)]
    order = np.argsort(offsets, kind="stable")
    ordered = offsets[order]
    repeat = np.arange(len(order)) - np.searchsorted(ordered, ordered)
    return np.split(order[np.argsort(repeat, kind="stable")], np.bincount(repeat).cumsum()[:-1])
