"""Which elements of a tensor from `torch.empty` have been set, and whether the rest are missed.

The stand-in device tells of each such tensor and of what torch does with it, and the emulator of
each load and store. Nothing is judged before the run ends, since more may still be written.
"""

from __future__ import annotations

import contextlib
import re
import weakref
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from npulab.figures.wording import shape
from npulab.language import _
from npulab.launching import functions
from npulab.launching.launch import Launch
from npulab.launching.tensors import is_base_pointer, is_tensor, storage_id
from npulab.results import Finding, Location

RULE = "output-never-written"
# An element's flags. TAKEN: a kernel loaded it, or the script cut it out. MISSED: a kernel made
# use of it while it was unset.
SET, TAKEN, MISSED = np.uint8(1), np.uint8(2), np.uint8(4)
# These pick some elements, by values that we do not follow.
_PICKS = re.compile(r"where|masked_|index|gather|take|tri[lu]|embedding|nan_to_num|__getitem__")
# After these, the memory can be written behind our back.
_ESCAPES = ("data_ptr", "numpy", "untyped_storage", "storage", "as_subclass", "__dlpack__")
_COMPARISONS = ("allclose", "isclose", "equal", "item")
_DEBUGGING_CHAPTER = 11
Key = TypeVar("Key")


@dataclass(frozen=True)
class _Output:
    """An argument of which a launch wrote only a part."""

    name: str
    # Its offset, shape and strides.
    layout: tuple[int, tuple[int, ...], tuple[int, ...]]
    kernel: Location
    grid: tuple[int, ...]
    # Indices, lengths or a mask among the arguments may say that only a part is wanted.
    is_steered: bool
    # The sizes of the launch's smaller tensors of this rank. To be as large as one is to be whole.
    peers: frozenset[int]


def _layout(tensor: Any) -> Any:
    return tensor.storage_offset(), tuple(tensor.shape), tensor.stride()


class _Memory:
    """One storage. Its flags take no room until something writes to it."""

    def __init__(self, elements: int, width: int) -> None:
        self.elements, self.width = elements, width
        self.flags: np.ndarray | None = None
        self.outputs: dict[Any, _Output] = {}
        # The script has drawn a conclusion from elements that were unset.
        self.is_relied_on = False
        self._verdict: tuple[_Output, Finding] | None = None

    def all_flags(self) -> np.ndarray:
        if self.flags is None:
            self.flags = np.zeros(self.elements, np.uint8)
        return self.flags

    def flags_of(self, layout: Any) -> np.ndarray:
        offset, sizes, strides = layout
        return np.ndarray(sizes, np.uint8, self.all_flags(), offset, strides)

    def settle(self) -> None:
        """The tensor is gone, so the verdict is final."""
        self._verdict, self.flags = self.verdict(), None

    def verdict(self) -> tuple[_Output, Finding] | None:
        if self.flags is None:
            return self._verdict
        missed = (output for output in self.outputs.values() if self._is_missed(output))
        if (output := next(missed, None)) is None:
            return None
        return output, _finding(output, self.flags_of(output.layout) & SET == 0)

    def _is_missed(self, output: _Output) -> bool:
        flags = self.flags_of(output.layout)
        written = int(np.count_nonzero(flags & SET))
        if written == flags.size or self.is_relied_on:
            return written < flags.size
        # Whoever takes just what was written knows that the rest is scratch or padding.
        taken = np.count_nonzero(flags & (SET | TAKEN) == SET | TAKEN)
        if 2 * taken >= written and not (flags & MISSED).any():
            return False
        return not output.is_steered and written not in output.peers


# By storage, while it lives and may have unset elements.
_memories: dict[int, _Memory] = {}


def created(tensor: Any) -> None:
    storage, key = tensor.untyped_storage(), storage_id(tensor)
    if tensor.numel() > 1:
        _memories[key] = _Memory(storage.nbytes() // tensor.element_size(), tensor.element_size())
        weakref.finalize(storage, _freed, key).atexit = False


def _freed(key: int) -> None:
    if memory := _memories.pop(key, None):
        memory.settle()


def forget(tensor: Any) -> None:
    """Nothing more will be said of it."""
    if memory := _memories.pop(storage_id(tensor), None):
        memory.flags = None


def _memory_of(tensor: Any) -> _Memory | None:
    if not (memory := _memories.get(storage_id(tensor))) or not tensor.numel():
        return None
    size = memory.elements * memory.width
    if (tensor.element_size(), tensor.untyped_storage().nbytes()) != (memory.width, size):
        forget(tensor)  # It was resized, or is seen as another type.
        return None
    return memory


def torch_ran(function: Any, args: tuple, kwargs: dict[str, Any], result: Any) -> None:
    """Call it where torch's functions are not being watched."""
    if not _memories or (name := functions.name_of(function)) == "__get__":
        return
    given = [t for t in functions.tensors_in([*args, *kwargs.values()]) if _memory_of(t)]
    if not given:
        return
    for tensor in functions.written_by(function, args, kwargs):
        if name != "__setitem__":
            _written(tensor)
        elif _is_basic(args[1]):
            _written(tensor[args[1]])
        else:
            forget(tensor)
    views = [part for part in functions.tensors_in([result]) if _memory_of(part)]
    for tensor in given:
        if name in _ESCAPES:
            forget(tensor)
        elif (memory := _memory_of(tensor)) and memory.outputs:
            _looked_at(memory, tensor, name, views, result)


def _is_basic(index: Any) -> bool:
    parts = index if isinstance(index, tuple) else (index,)
    return all(part is None or part is ... or type(part) in (int, slice) for part in parts)


def _written(view: Any) -> None:
    if not (memory := _memory_of(view)):
        return
    if view.numel() == memory.elements and view.is_contiguous():
        forget(view)
    else:
        memory.flags_of(_layout(view))[...] = SET


def _looked_at(memory: _Memory, tensor: Any, name: str, views: list[Any], result: Any) -> None:
    if own := [view for view in views if storage_id(view) == storage_id(tensor)]:
        for view in (view for view in own if view.numel() < tensor.numel()):
            if ((flags := memory.flags_of(_layout(view))) & SET).all():
                flags |= TAKEN
    elif _PICKS.search(name):
        forget(tensor)
    elif name in _COMPARISONS or (is_tensor(result) and not result.dim() and "new_" not in name):
        memory.is_relied_on |= not (memory.flags_of(_layout(tensor)) & SET).all()


def _flags_for(launch: Launch) -> dict[str, np.ndarray]:
    for pointer in filter(is_base_pointer, launch.arguments.values()):
        forget(pointer)
    tensors = ((name, value) for name, value in launch.arguments.items() if is_tensor(value))
    memories = ((name, _memory_of(tensor)) for name, tensor in tensors) if _memories else ()
    return {name: memory.all_flags() for name, memory in memories if memory}


@contextlib.contextmanager
def launching(launch: Launch) -> Iterator[dict[str, np.ndarray]]:
    """Around a launch in the emulator. Gives the flags of each fresh argument's whole storage."""
    flags = _flags_for(launch)

    def written(name: str) -> int:
        tensor = launch.arguments[name]
        memory = _memory_of(tensor)
        return int(np.count_nonzero(memory.flags_of(_layout(tensor)) & SET)) if memory else 0

    before = {name: written(name) for name in flags}
    try:
        yield flags
    except BaseException:
        for name in flags:
            forget(launch.arguments[name])
        raise
    for name, count in before.items():
        tensor, now = launch.arguments[name], written(name)
        if not (memory := _memory_of(tensor)):
            continue
        if now == memory.elements and tensor.is_contiguous():
            forget(tensor)
        elif count < now < tensor.numel():
            memory.outputs[_layout(tensor)] = _output(launch, name)


def _output(launch: Launch, name: str) -> _Output:
    tensor = launch.arguments[name]
    others = [v for n, v in launch.arguments.items() if n != name and is_tensor(v)]
    is_steered = any(
        str(other.dtype) == "torch.bool"
        or (str(other.dtype) in ("torch.int32", "torch.int64") and other.shape != tensor.shape)
        for other in others
        if storage_id(other) not in _memories or _memories[storage_id(other)].outputs
    )
    peers = frozenset(
        other.numel() for other in others if other.dim() == tensor.dim() and not _memory_of(other)
    )
    grid = tuple(size for size in launch.grid if size != 1) or (1,)
    return _Output(name, _layout(tensor), launch.source[0], grid, is_steered, peers)


class Outputs(Generic[Key]):
    """The outputs that the launches of one run leave partly unset."""

    def __init__(self) -> None:
        self._seen: dict[_Memory, dict[_Output, Key]] = {}

    @contextlib.contextmanager
    def run(self) -> Iterator[None]:
        """One that is cut short might have written more. One that fails a check is done."""
        try:
            yield
        except BaseException as error:
            if not isinstance(error, AssertionError):
                self._seen.clear()
            raise

    def after(self, launch: Launch, key: Key) -> None:
        for name, tensor in launch.arguments.items() if _memories else ():
            memory = _memory_of(tensor) if is_tensor(tensor) else None
            output = memory and memory.outputs.get(_layout(tensor))
            if memory and output and (output.name, output.kernel) == (name, launch.source[0]):
                self._seen.setdefault(memory, {})[output] = key

    def findings(self) -> dict[Key, list[Finding]]:
        """By the key of the last launch that wrote to each tensor."""
        found: dict[Key, list[Finding]] = {}
        for memory, keys in self._seen.items():
            if (verdict := memory.verdict()) and verdict[0] in keys:
                found.setdefault(keys[verdict[0]], []).append(verdict[1])
        return found


def _finding(output: _Output, unset: np.ndarray) -> Finding:
    count = int(np.count_nonzero(unset))
    facts = {"name": output.name, "shape": shape(unset.shape), "part": _part(unset, output.name)}
    rows = unset.reshape(-1, unset.shape[-1])
    whole_rows = int(np.count_nonzero(rows.all(1)))
    if unset.ndim > 1 and whole_rows * rows.shape[1] == count:
        message = _(
            "{count} of the {total} rows of {name} ({shape}) are never written: {part}. It was "
            "allocated empty, so they hold whatever was in that memory.",
            count=whole_rows,
            total=len(rows),
            **facts,
        )
    else:
        message = _(
            "{count} of the {total} elements of {name} ({shape}) are never written: {part}. It was "
            "allocated empty, so they hold whatever was in that memory.",
            count=count,
            total=unset.size,
            **facts,
        )
    fix = _(
        "Make the grid (now {grid}), the loops and the masks cover all of it: round "
        "up with triton.cdiv, and loop where a program has more than one tile. If the rest is not "
        "needed, pass only the part that is.",
        grid=shape(output.grid),
    )
    at = output.kernel
    return Finding(RULE, "warning", message, fix, at.line, at.file, chapter=_DEBUGGING_CHAPTER)


def _part(unset: np.ndarray, name: str) -> str:
    """As a slice where it is one, else by its first element."""
    axes = range(unset.ndim)
    hit = [np.flatnonzero(unset.any(tuple(a for a in axes if a != axis))) for axis in axes]
    box = tuple(slice(places[0], places[-1] + 1) for places in hit)
    if not unset[box].all():
        first = np.unravel_index(unset.argmax(), unset.shape)
        return _("the first is {element}", element=f"{name}[{', '.join(map(str, first))}]")
    spans = (
        ":" if (cut.start, cut.stop) == (0, size) else f"{cut.start}:{cut.stop}"
        for cut, size in zip(box, unset.shape, strict=True)
    )
    return f"{name}[{', '.join(spans)}]"
