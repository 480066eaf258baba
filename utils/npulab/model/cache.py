"""Estimates on disk, under all that they depend on."""

import functools
import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from npulab import results, storage
from npulab.chips import Chip
from npulab.launching.tensors import is_tensor
from npulab.model.l2 import Reach
from npulab.model.tensors import Tensors, memory_of
from npulab.model.workload import Workload
from npulab.results import Profile
from npulab.system import cache

# A loop repeats its launches, and an entry on disk takes milliseconds to read.
_recent: dict[Path, tuple[str, list[list[int]], tuple[Profile, list[Reach]]]] = {}
_MOST_RECENT = 128


@functools.cache
def _model_digest() -> str:
    folder = Path(__file__).parent
    files = [*sorted(folder.rglob("*.py")), *folder.glob("*.json"), Path(results.__file__)]
    return cache.code_digest(files)


def entry_for(program: str, arguments: Sequence[Any], chip: Chip, *rest: Any) -> Path:
    """Tensors count here by their layout. Which of their values matter is only known afterwards."""
    memories = list(map(Tensors(arguments).identity, range(len(arguments))))
    layouts = [
        (a.numel(), a.element_size(), a.storage_offset(), a.untyped_storage().nbytes(), a.is_meta)
        if is_tensor(a)
        else a
        for a in arguments
    ]
    sharing = [memories.index(memory) for memory in memories]
    folder, others = cache.cache_folder("estimates"), repr((layouts, sharing, rest))
    return _entry(folder, _model_digest(), program, chip, others)


@functools.lru_cache(maxsize=_MOST_RECENT)
def _entry(_folder: Path, model: str, program: str, chip: Chip, rest: str) -> Path:
    return cache.entry("estimates", (model, program, chip, rest))


def _values_digest(arguments: Sequence[Any], consulted: list[list[int]]) -> str:
    digest = hashlib.sha256()
    for position, low, high in consulted:
        memory, pointer = memory_of(arguments[position])
        digest.update(memory[pointer + low : pointer + high].data)
    return digest.hexdigest()


def read(entry: Path, arguments: Sequence[Any]) -> tuple[Profile, list[Reach]] | None:
    """None if there is no entry, or it was made from other values."""
    known = _recent.get(entry)
    if known and known[0] == _values_digest(arguments, known[1]):
        return known[2]
    saved = cache.recall(entry)
    if saved and saved["values"] == _values_digest(arguments, saved["consulted"]):
        if len(_recent) >= _MOST_RECENT:
            _recent.clear()
        found = storage.from_document(saved)[0], [Reach(*each) for each in saved["reaches"]]
        _recent[entry] = saved["values"], saved["consulted"], found
        return found
    return None


def write(entry: Path, profile: Profile, workload: Workload) -> None:
    tensors = workload.tensors
    consulted = [[position, *reach] for position, reach in tensors.consulted.items()]
    values = _values_digest(tensors.arguments, consulted)
    document = storage.to_document(profile)
    extra = {"consulted": consulted, "values": values, "reaches": list(map(list, workload.reaches))}
    cache.remember(entry, extra | document)
