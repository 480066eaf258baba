"""Remembers which builder calls an operation of `triton.language` makes, and repeats them.

Triton's type checks and promotions cost several times the arithmetic on a tile, and depend only
on types and constants. So they run once for each combination; later programs replay the plan.
"""

import copy
import operator
from collections.abc import Callable
from typing import Any

import triton.language as tl

# Builder calls that must be made each time, even if all their arguments are constants.
_NOT_CONSTANT = ("create_get_", "create_print", "create_assert", "create_custom_op")
# These only open a reduction or scan; the call that computes it is the one to repeat.
_NOT_STEPS = ("create_reduce", "create_scan")
_MOST_PLANS = 20_000
_LITERALS = (int, float, bool, str, type(None))

Plan = Callable[[Any, list[Any]], Any]
# None for an operation that cannot be replayed.
known: dict[Any, Plan | None] = {}


def describe(value: Any, handles: list[Any]) -> Any:
    """A key for all of `value` but its tensors' contents, whose handles join `handles`."""
    kind = type(value)
    if kind is tl.tensor:
        # A plan made for x * x must not serve x * y.
        twin = handles.index(value.handle) if value.handle in handles else None
        handles.append(value.handle)
        return value.type.name, twin, "was_bool_to_int8" in value.__dict__
    if kind is tl.constexpr:
        value = value.value
        return repr(value) if type(value) in _LITERALS else (kind, describe(value, handles))
    if kind is tuple or kind is list:
        return kind, *[describe(item, handles) for item in value]
    if kind in _LITERALS or kind is slice:
        return kind, repr(value)
    return value.name if isinstance(value, tl.dtype) else value


def remember(key: Any, plan: Plan | None) -> None:
    if len(known) >= _MOST_PLANS:
        known.clear()
    known[key] = plan


def like(fields: dict[str, Any], handle: Any) -> Any:
    """A tensor with another's type and shape, without the cost of working them out."""
    tensor = object.__new__(tl.tensor)
    tensor.__dict__ = {**fields, "handle": handle}
    return tensor


def _pack(builder: Any, *items: Any) -> list[Any]:
    return list(items)


class Recorder:
    """Stands in for the builder during one operation, and passes each call on."""

    def __init__(self, builder: Any, inputs: list[Any]) -> None:
        self.replayable = True
        self._builder = builder
        # Inputs, constants and results. Holding them also keeps their ids unique.
        self._slots = list(inputs)
        self._varying = {id(handle): slot for slot, handle in enumerate(inputs)}
        self._inputs = len(inputs)
        self._steps: list[tuple[Any, list[int], int]] = []

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._builder, name)
        if not callable(member) or name in _NOT_STEPS:
            return member

        def record(*args: Any) -> Any:
            result = member(*args)
            if not name.startswith(_NOT_CONSTANT) and not self._varies(args):
                return result
            return self._step(getattr(type(self._builder), name), args, result)

        return record

    def _varies(self, value: Any) -> bool:
        if isinstance(value, tuple | list):
            return any(map(self._varies, value))
        return id(value) in self._varying

    def _slot(self, value: Any) -> int:
        if isinstance(value, tuple | list) and self._varies(value):
            self._step(_pack, value, None)
            return len(self._slots) - 1
        if id(value) in self._varying:
            return self._varying[id(value)]
        self._slots.append(value)
        return len(self._slots) - 1

    def _step(self, method: Any, args: Any, result: Any) -> Any:
        sources = [self._slot(arg) for arg in args]
        slot = len(self._slots)
        self._steps.append((method, sources, slot))
        self._slots.append(result)
        if isinstance(result, tuple):
            return tuple(self._part(slot, *numbered) for numbered in enumerate(result))
        if result is not None:
            # A call may return one of its arguments; each slot needs an identity of its own.
            result = self._slots[slot] = copy.copy(result)
            self._varying[id(result)] = slot
        return result

    def _part(self, slot: int, index: int, item: Any) -> Any:
        item = self._step(lambda builder, whole: whole[index], (), item)
        self._steps[-1][1].append(slot)
        return item

    def plan(self, result: Any) -> Plan | None:
        results = result if type(result) is tuple else (result,)
        if not self.replayable or not (result is None or {*map(type, results)} == {tl.tensor}):
            return None
        outputs = [
            ({**vars(tensor), "handle": None}, self._slot(tensor.handle))
            for tensor in results
            if tensor is not None
        ]
        computed = {slot for _, _, slot in self._steps}
        constants = [None if i in computed else v for i, v in enumerate(self._slots)]
        # The two spare slots make `itemgetter` return a tuple, with the builder first.
        steps = [(m, operator.itemgetter(-1, *s, -1), slot) for m, s, slot in self._steps]
        return _replay(constants[self._inputs :], steps, outputs, type(result) is tuple)


def _replay(constants: list[Any], steps: list[Any], outputs: list[Any], several: bool) -> Plan:
    def replay(builder: Any, handles: list[Any]) -> Any:
        slots = [*handles, *constants, builder]
        for method, arguments, slot in steps:
            slots[slot] = method(*arguments(slots)[:-1])
        if several:
            return tuple(like(fields, slots[slot]) for fields, slot in outputs)
        return like(outputs[0][0], slots[outputs[0][1]]) if outputs else None

    return replay
