"""Graph capture: torch's operators and the launches are noted, and a replay repeats them."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch.utils._pytree import tree_leaves

from npulab.launching import capture
from npulab.launching.overwrites import Overwrites
from npulab.launching.tensors import is_tensor

_capturing: list["NPUGraph"] = []


class _Recorder(Overwrites):
    def __init__(self, steps: list[Callable[[], object]]) -> None:
        super().__init__()
        self._steps = steps

    def __torch_dispatch__(
        self, operator: Any, types: Any, args: tuple = (), kwargs: dict | None = None
    ) -> Any:
        if capture.inside_launch():
            return operator(*args, **(kwargs or {}))
        result = super().__torch_dispatch__(operator, types, args, kwargs)
        if not operator.is_view and "empty" not in operator.__name__:
            self._steps.append(functools.partial(_repeat, operator, args, kwargs or {}, result))
        return result

    def launched(self, call: capture.KernelCall) -> None:
        self.before_launch(call.launch)
        self._steps.append(call.again)


def _repeat(operator: Any, args: tuple, kwargs: dict[str, Any], captured: Any) -> None:
    """A graph keeps its addresses, so the new result goes where the first one is."""
    fresh = operator(*args, **kwargs)
    for old, new in zip(tree_leaves(captured), tree_leaves(fresh), strict=True):
        if is_tensor(old) and old.data_ptr() != new.data_ptr():
            old.data.copy_(new)


class NPUGraph:
    def __init__(self) -> None:
        self._steps: list[Callable[[], object]] = []

    def capture_begin(self, *args: Any, **kwargs: Any) -> None:
        self.reset()
        self._recorder = _Recorder(self._steps)
        self._recorder.__enter__()
        capture.taps.append(self._recorder.launched)
        _capturing.append(self)

    def capture_end(self) -> None:
        _capturing.remove(self)
        capture.taps.remove(self._recorder.launched)
        self._recorder.__exit__(None, None, None)
        # On a board nothing runs during a capture.
        for whole, before, _after in self._recorder.changes():
            whole.copy_(before)
        del self._recorder

    def replay(self) -> None:
        with torch.inference_mode():
            for step in self._steps:
                step()

    def reset(self) -> None:
        self._steps = []

    def pool(self) -> tuple[int, int]:
        return graph_pool_handle()


@contextlib.contextmanager
def graph(npu_graph: NPUGraph, *args: Any, **kwargs: Any) -> Iterator[None]:
    npu_graph.capture_begin()
    try:
        yield
    finally:
        npu_graph.capture_end()


def graph_pool_handle() -> tuple[int, int]:
    return 0, 0


def is_current_stream_capturing() -> bool:
    return bool(_capturing)
