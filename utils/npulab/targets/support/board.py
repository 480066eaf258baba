"""Is there a board? A board that is present but broken is an error, never "no board"."""

import importlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from npulab.errors import InputError, SetupError
from npulab.language import _
from npulab.system import cann

VISIBLE_DEVICES = "ASCEND_RT_VISIBLE_DEVICES"


@dataclass(frozen=True)
class Board:
    # As the runtime gives it, which may be a chip that npulab has no figures for.
    chip_name: str
    device_count: int


def visible_device_files() -> list[Path]:
    # An empty list of visible devices is how one hides a board on purpose.
    return [] if os.environ.get(VISIBLE_DEVICES) == "" else cann.device_files()


def check_access(files: list[Path]) -> None:
    if not any(os.access(file, os.R_OK | os.W_OK) for file in files):
        raise SetupError(
            _("There is a board, but you may not open {path}.", path=files[0]),
            _("Ask to join the group that owns it (usually HwHiAiUser), then log in again."),
        )


def find_board() -> Board | None:
    """Where the driver shows no device, this only lists one folder."""
    files = visible_device_files()
    if not files:
        return None
    check_access(files)
    npu = _import_torch_npu().npu
    try:
        count = npu.device_count()
        if count:
            return Board(npu.get_device_name(0), count)
        reason = _("torch_npu counts no device")
    except (RuntimeError, AssertionError) as error:
        reason = str(error).strip().partition("\n")[0]
    raise SetupError(
        _("There is a board, but it does not answer: {reason}.", reason=reason),
        _(
            "Look at `npu-smi info` and at ASCEND_RT_VISIBLE_DEVICES; another container may "
            "hold the board. To work without it, choose the target cpu."
        ),
    )


def _import_torch_npu() -> Any:
    """Returns torch, which gains `torch.npu` by this import."""
    if cann.package_version("torch-npu") is None:
        raise SetupError(
            _("There is a board, but torch_npu is not installed."),
            _(
                "`npulab doctor` names the release that fits this CANN. "
                "To work without the board, choose the target cpu."
            ),
        )
    cann.require_home()
    try:
        # torch loads torch_npu by itself, so a broken one fails either import.
        torch = importlib.import_module("torch")
        importlib.import_module("torch_npu")
    except Exception as error:
        cause = error.__cause__ or error
        message = _(
            "There is a board, but torch_npu does not load: {reason}",
            reason=str(cause).strip().partition("\n")[0],
        )
        if "cannot open shared object" in str(cause):
            raise cann.not_set_up(message, log=str(cause)) from None
        raise SetupError(message, _("Run `npulab doctor`."), log=str(cause)) from None
    return torch


def require_board(device: int = 0) -> Board:
    board = find_board()
    if board is None:
        raise SetupError(
            _("This machine has no Ascend board that this process can see."),
            _(
                "Choose the target cpu for estimates. In a container, pass the /dev/davinci* "
                "devices; `npulab doctor` checks the rest."
            ),
        )
    if not 0 <= device < board.device_count:
        raise InputError(
            _("There is no device {device}.", device=device),
            _("Choose one from 0 to {last}.", last=board.device_count - 1),
        )
    return board


def physical_device(device: int) -> int:
    """The number by which all users know this process's `npu:device`."""
    visible = os.environ.get(VISIBLE_DEVICES, "").split(",")
    if device < len(visible) and visible[device].strip().isdigit():
        device = int(visible[device])
    # A container counts from 0, but its device files keep the host's numbers.
    numbers = sorted(int(file.name.removeprefix("davinci")) for file in cann.device_files())
    return numbers[device] if device < len(numbers) else device
