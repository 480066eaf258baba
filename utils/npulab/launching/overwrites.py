"""Which of the caller's tensors a call changes, so that it can be repeated without harm."""

from collections.abc import Iterator
from typing import Any

import torch
from torch.utils._pytree import tree_leaves

from npulab.launching.launch import Launch
from npulab.launching.operators import OperatorWatcher
from npulab.launching.tensors import is_tensor, storage_id


class Overwrites(OperatorWatcher):
    """While active, keeps a copy of each older tensor before a torch operator may write to it.
    Kernels are not torch operators: tell it of each with `before_launch`."""

    def __init__(self) -> None:
        super().__init__()
        self._made_here: set[int] = set()
        # Storage -> a view of all of it, and a copy. The view keeps the storage's id from reuse.
        self._saved: dict[int, tuple[Any, Any]] = {}

    def __torch_dispatch__(
        self, operator: Any, types: Any, args: tuple = (), kwargs: dict | None = None
    ) -> Any:
        kwargs = kwargs or {}
        for position, argument in enumerate(operator._schema.arguments):
            if argument.alias_info is not None and argument.alias_info.is_write:
                self._save(args[position] if position < len(args) else kwargs.get(argument.name))
        result = operator(*args, **kwargs)
        given = {storage_id(tensor) for tensor in _tensors((args, kwargs))}
        self._made_here |= {storage_id(tensor) for tensor in _tensors(result)} - given
        return result

    def before_launch(self, launch: Launch) -> None:
        self._save(launch.arguments)

    def _save(self, values: Any) -> None:
        for tensor in _tensors(values):
            key = storage_id(tensor)
            if key not in self._made_here and key not in self._saved:
                elements = tensor.untyped_storage().nbytes() // tensor.element_size()
                whole = tensor.data.as_strided((elements,), (1,), 0)
                self._saved[key] = (whole, whole.clone())

    def changes(self) -> list[tuple[Any, Any, Any]]:
        """Each changed storage as a tensor, with its values before the call and after it."""
        return [
            (whole, before, whole.clone())
            for whole, before in self._saved.values()
            # As bytes, because NaN equals nothing.
            if not torch.equal(whole.view(torch.uint8), before.view(torch.uint8))
        ]


def _tensors(values: Any) -> Iterator[Any]:
    return (v for v in tree_leaves(values) if is_tensor(v) and v.layout == torch.strided)
