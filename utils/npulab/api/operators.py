"""Lists the torch operators that a call runs between its kernels."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from npulab import capture
from npulab.dispatch import OperatorWatcher

# These launch nothing on a device.
_FREE = (
    "empty",
    "new_empty",
    "detach",
    "lift_fresh",
    "_local_scalar_dense",
    "_unsafe_view",
    "set_",
)


class OperatorLog(OperatorWatcher):
    def __init__(self, note: Callable[[str], None]) -> None:
        super().__init__()
        self._note = note

    def __torch_dispatch__(
        self, operator: Any, types: Any, args: tuple = (), kwargs: dict | None = None
    ) -> Any:
        name = operator.overloadpacket.__name__
        if not (capture.inside_launch() or operator.is_view or name.startswith(_FREE)):
            self._note(f"torch.{name.lstrip('_')}")
        return operator(*args, **(kwargs or {}))
