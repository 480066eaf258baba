"""Watches torch's operators. Importing this imports torch."""

from collections.abc import Callable
from typing import Any

from torch.utils._python_dispatch import TorchDispatchMode

from npulab.launching import capture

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


def launches_something(operator: Any) -> bool:
    """False also of what the emulator does to run a kernel."""
    is_free = operator.is_view or operator.overloadpacket.__name__.startswith(_FREE)
    return not (is_free or capture.inside_launch())


class OperatorWatcher(TorchDispatchMode):
    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        """Otherwise the first operator imports torch's compiler, which takes seconds."""
        return False


class OperatorLog(OperatorWatcher):
    """Lists those that a call runs between its kernels."""

    def __init__(self, note: Callable[[str], None]) -> None:
        super().__init__()
        self._note = note

    def __torch_dispatch__(
        self, operator: Any, types: Any, args: tuple = (), kwargs: dict | None = None
    ) -> Any:
        if launches_something(operator):
            self._note(f"torch.{operator.overloadpacket.__name__.lstrip('_')}")
        return operator(*args, **(kwargs or {}))
