"""Stands in for Triton's compiled kernel where launches are emulated."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

from npulab import capture
from npulab.chips import Chip
from npulab.compiler import compile_launch
from npulab.errors import KernelError
from npulab.language import _
from npulab.launch import Launch


class KernelHandle:
    """What a launch or `kernel.warmup` returns. Scripts read its IR, or keep it and launch it."""

    # As Ascend's driver reports them.
    n_regs = n_spills = 0

    def __init__(self, launch: Launch, chip: Chip) -> None:
        self.name, self._launch, self._chip = launch.name, launch, chip
        self.metadata = SimpleNamespace(name=launch.name, shared=1)

    def _init_handles(self) -> None:
        """There is no binary to load."""

    def __getitem__(self, grid: tuple[int, ...]) -> Callable[..., None]:
        def launch(*given: Any, stream: Any = None) -> None:
            names = list(self._launch.arguments)
            if len(given) != len(names):
                raise KernelError(
                    _("A compiled kernel takes its arguments in order, without the constexprs."),
                    _("Pass these arguments: {names}.", names=", ".join(names)),
                    location=capture.learners_line(),
                    fault="launch-arguments",
                )
            arguments = dict(zip(names, given, strict=True))
            replace(self._launch, grid=grid, arguments=arguments).bind()()  # type: ignore[arg-type]

        return launch

    @property
    def asm(self) -> dict[str, str]:
        compiled = compile_launch(self._launch, self._chip)
        return {"ttir": compiled.ttir, "ttadapter": compiled.linalg}

    def _ipython_display_(self) -> None:
        """A launch that ends a cell shows nothing."""
