"""Checks of the board, CANN and the profiler. With no board, none of them is a failure."""

import dataclasses
import os
import shutil
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from npulab.doctor import versions
from npulab.doctor.check import Check
from npulab.errors import SetupError
from npulab.language import _
from npulab.system import cann
from npulab.targets.support import board


def has_board() -> bool:
    return bool(board.visible_device_files())


def checks(has_board: bool) -> Iterator[Check]:
    if has_board:
        yield _devices()
        yield _driver()
        yield from _toolkit()
        return
    yield Check("board", "note", _("No board: times here are estimates, not measurements."))
    if cann.driver_version():
        yield Check(
            "driver",
            "warning",
            _("The Ascend driver is installed, but this process sees no device."),
            _("In a container, pass the /dev/davinci* devices. See `npu-smi info`."),
        )
    if cann.home() or cann.environment_script():
        # Only the simulator needs these.
        for check in _toolkit():
            failed = check.status == "failure"
            yield dataclasses.replace(check, status="warning") if failed else check


def _devices() -> Check:
    files = board.visible_device_files()
    try:
        board.check_access(files)
    except SetupError as error:
        return Check.of_error("board", error)
    return Check("board", "ok", ", ".join(map(str, files)))


def _driver() -> Check:
    if version := cann.driver_version():
        return Check("driver", "ok", _("Driver {version}", version=version))
    return Check(
        "driver",
        "warning",
        _("The driver's version file is missing from {path}.", path=cann.SYSTEM_INSTALL / "driver"),
        _("In a container, mount the host's /usr/local/Ascend/driver. See `npu-smi info`."),
    )


def _toolkit() -> Iterator[Check]:
    try:
        home = cann.require_home()
    except SetupError as error:
        yield Check.of_error("cann", error)
        return
    version, triton = cann.version(), cann.package_version("triton-ascend")
    if version is None:
        message = _("The CANN in {path} does not say its version.", path=home)
        yield Check("cann", "warning", message, _("Install the CANN toolkit again."))
    else:
        yield Check("cann", "ok", f"CANN {version} ({home})")
        if triton:
            yield versions.triton_and_cann(triton, version)
    torch, torch_npu = cann.package_version("torch"), cann.package_version("torch-npu")
    if torch_npu is None:
        message = _("{name} is not installed.", name="torch_npu")
        yield Check("torch-npu", "failure", message, versions.torch_fix(version, torch))
    elif torch:
        yield versions.torch_and_cann(torch, torch_npu, version)
    yield _launcher_tools()
    yield _msprof(home)


def _launcher_tools() -> Check:
    """triton-ascend builds a C++ launcher for each kernel, as a Python extension."""
    compiler = os.environ.get("CC") or shutil.which("clang++") or shutil.which("g++")
    if compiler is None:
        message = _("triton-ascend needs clang++ or g++, and neither is on the PATH.")
        return Check("c++", "failure", message, _("Install your system's g++ package."))
    if not (Path(sysconfig.get_path("include")) / "Python.h").is_file():
        message = _("triton-ascend needs Python.h, which was not found.")
        return Check("c++", "warning", message, _("Install python3-dev or python3-devel."))
    return Check("c++", "ok", compiler)


def _msprof(home: Path) -> Check:
    try:
        program = cann.find_msprof()
    except SetupError as error:
        return Check.of_error("msprof", error)
    tools = Path(os.environ.get("ASCEND_TOOLKIT_HOME") or home) / "tools"
    # CANN 8.5 keeps it in msopt, and 9.0 in msopprof (oam-tools, msopprof_manager.cpp).
    if not any(os.access(tools / name / "bin/msopprof", os.X_OK) for name in ("msopt", "msopprof")):
        back_end = tools / "{msopt,msopprof}/bin/msopprof"
        message = _("`msprof op` needs {path}, and does nothing without it.", path=back_end)
        return Check("msprof", "failure", message, _("Install the CANN toolkit again."))
    return Check("msprof", "ok", program)
