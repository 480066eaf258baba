"""The choice of target and chip for this process, and what `device="npu"` then means."""

from __future__ import annotations

import importlib
import math
import os
import sys
from dataclasses import dataclass
from unittest import mock

from npulab import capture
from npulab.chips import DEFAULT_CHIP, Chip, find_chip, match_chip
from npulab.errors import InputError, KernelError, SetupError
from npulab.language import _
from npulab.launch import Launch
from npulab.targets import TARGETS, board
from npulab.targets.settings import Settings


@dataclass(frozen=True)
class Session:
    target: str
    chip: Chip
    # Where tensors live. The emulator's stand-in is called "npu" too.
    device: str
    device_index: int = 0

    def settings(self, chip: str | Chip | None = None) -> Settings:
        return Settings(find_chip(chip or self.chip), self.device_index)

    def describe(self) -> str:
        sentences = {
            "npu": _("Target npu: kernels run on the board, and times are measured by msprof."),
            "npu-sim": _(
                "Target npu-sim ({chip}): times are simulated by msprof's simulator.",
                chip=self.chip.name,
            ),
            "cpu": _(
                "Target cpu ({chip}): no NPU is used. Values come from Triton's interpreter, "
                "and times are estimated from the compiler's output.",
                chip=self.chip.name,
            ),
            "cuda": _("Target cuda: kernels run on an NVIDIA GPU, and times are measured there."),
        }
        return sentences[self.target]


_current: Session | None = None


def check_target(target: str) -> str:
    if target != "auto" and target not in TARGETS:
        raise InputError(
            _("There is no target called {target}.", target=target),
            _("Choose one of: {names}.", names=", ".join(("auto", *TARGETS))),
        )
    return target


def start(target: str = "auto", chip: str | Chip | None = None, device: int = 0) -> Session:
    global _current
    if check_target(target) == "auto":
        target = check_target(os.environ.get("NPULAB_TARGET") or "auto")
    wanted_chip = chip or os.environ.get("NPULAB_CHIP")
    chosen = find_chip(wanted_chip or DEFAULT_CHIP)
    if target == "auto":
        target = "npu" if board.find_board() else "cpu"
    # Triton would swap every kernel for its stock interpreter, behind our back.
    os.environ.pop("TRITON_INTERPRET", None)
    try:
        if target == "npu":
            found = board.require_board(device)
            chosen = chosen if wanted_chip else match_chip(found.chip_name) or chosen
            _use_board(device)
        elif target == "cuda":
            _use_gpu(device)
        elif not _board_in_use():
            _use_emulator(chosen)
    except ImportError as error:
        raise SetupError(
            _("The {target} target cannot start: {error}", target=target, error=error),
            _("Run `npulab doctor`: it names the install command for this machine."),
        ) from None
    _current = Session(target, chosen, "cuda" if target == "cuda" else "npu", device)
    return _current


def current(target: str | None = None) -> Session:
    """Starts one if there is none, on `target` if that is given."""
    return _current or start(target or "auto")


def _board_in_use() -> bool:
    return "torch_npu" in sys.modules and not capture.is_emulated()


def _use_board(device: int) -> None:
    import torch

    importlib.import_module("torch_npu")
    torch.npu.set_device(device)


def _use_gpu(device: int) -> None:
    from npulab.targets import cuda

    cuda.require_gpu(device)
    capture.use_executor(None)


def _use_emulator(chip: Chip) -> None:
    # torch would load an installed torch_npu by itself, which fails where there is no board.
    with mock.patch.dict(os.environ, TORCH_DEVICE_BACKEND_AUTOLOAD="0"):
        importlib.import_module("torch")
    from npulab import emulator
    from npulab.api.checks import checking_watcher
    from npulab.api.handles import KernelHandle

    emulator.activate(chip)
    emulator.use_ranker(lambda launches: _estimated_us(launches, chip))
    capture.use_default_watcher(checking_watcher(chip))
    capture.use_handles(lambda launch: KernelHandle(launch, chip))


def _estimated_us(launches: list[Launch], chip: Chip) -> float:
    from npulab.targets import cpu

    outcomes = cpu.profile(launches, Settings(chip))
    return sum(math.inf if isinstance(o, KernelError) else o.duration_us or 0.0 for o in outcomes)
