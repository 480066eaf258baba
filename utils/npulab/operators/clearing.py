"""Empties a device's L2 before each of torch's operators. Importing this imports torch."""

from typing import Any

import torch

from npulab.chips import Chip
from npulab.launching.operators import OperatorWatcher, launches_something


class Clearing(OperatorWatcher):
    def __init__(self, chip: Chip, device: str) -> None:
        super().__init__()
        # An odd length, by which its rows in a profile are told from the call's own.
        self._zeros = torch.zeros(2 * chip.l2_mib * 2**20 + 37, dtype=torch.bool, device=device)

    def clear(self) -> None:
        """By reading, which leaves nothing that the next operator would have to write back."""
        self._zeros.any()

    def __torch_dispatch__(
        self, operator: Any, types: Any, args: tuple = (), kwargs: dict | None = None
    ) -> Any:
        if launches_something(operator):
            self.clear()
        return operator(*args, **(kwargs or {}))
