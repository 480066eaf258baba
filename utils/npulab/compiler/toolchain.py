"""Finds Huawei's compiler and runs it: linalg in, HIVM and the memory plan out."""

import errno
import functools
import importlib.metadata
import importlib.util
import os
import re
import shutil
import signal
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from npulab.errors import CompileError, SetupError, our_work
from npulab.language import _
from npulab.system.process import complaint_in

TIME_LIMIT_S = 120
# Version 1.2.0 now and then crashes on a mix kernel that it otherwise compiles.
_TRIES_AFTER_CRASH = 3
_CRASHES = (
    signal.SIGSEGV,
    signal.SIGBUS,
    signal.SIGABRT,
    signal.SIGILL,
    signal.SIGFPE,
    signal.SIGTRAP,
)

# Launch option -> compiler flag, as in triton-ascend's own driver.
OPTION_FLAGS = {
    "multibuffer": "enable-auto-multi-buffer",
    "enable_auto_bind_sub_block": "enable-auto-bind-sub-block",
    "enable_hivm_auto_cv_balance": "enable-hivm-auto-cv-balance",
    "sync_solver": "enable-hivm-graph-sync-solver",
    "unit_flag": "enable-hivm-unit-flag-sync",
    "inject_barrier_all": "enable-hivm-inject-barrier-all-sync",
    "inject_block_all": "enable-hivm-inject-block-all-sync",
    "limit_auto_multi_buffer_only_for_local_buffer": "limit-auto-multi-buffer-only-for-local-buffer",  # noqa: E501
    "set_workspace_multibuffer": "set-workspace-multibuffer",
    "tile_mix_vector_loop": "tile-mix-vector-loop",
    "tile_mix_cube_loop": "tile-mix-cube-loop",
    "limit_auto_multi_buffer_of_local_buffer": "limit-auto-multi-buffer-of-local-buffer",
    "disable_auto_inject_block_sync": "disable-auto-inject-block-sync",
}
_ALWAYS = (
    "--enable-hfusion-compile=true",
    "--enable-hivm-compile=true",
    "--enable-triton-kernel-compile=true",
    "--enable-debug-info=true",
    "--enable-memory-display=true",
)


@dataclass(frozen=True)
class Toolchain:
    compiler: Path
    version: str
    triton_version: str


def took_too_long() -> CompileError:
    return CompileError(
        _("Compiling took more than {seconds} s.", seconds=TIME_LIMIT_S),
        _("A long tl.static_range is unrolled in full: use range, or smaller tiles."),
        fault="compile-time",
    )


def broken(log: str, said: str = "") -> SetupError:
    said = said or complaint_in(log) or log.strip()[-400:]
    return SetupError(
        _("The compiler cannot work on this machine, whatever the kernel: {said}", said=said),
        _("Repair that and try again. `npulab doctor` checks the install."),
        log=log,
    )


def crashed(status: int) -> bool:
    """Of a tool that has ended. Any other signal came from outside, as when memory runs out."""
    if status < 0 and -status not in _CRASHES:
        raise broken(signal.strsignal(-status) or str(status))
    return status < 0


def _ask(program: Path, flag: str) -> str:
    done = subprocess.run([program, flag], capture_output=True, text=True, check=False)
    return done.stdout + done.stderr


@functools.cache
@our_work()
def find() -> Toolchain:
    """CANN's own compiler where it can give us its IR, else the ascendnpu-ir wheel's."""
    try:
        triton_version = importlib.metadata.version("triton-ascend")
    except importlib.metadata.PackageNotFoundError:
        raise SetupError(
            _("Compiling for an NPU needs triton-ascend, which is not installed."),
            _("Run `npulab doctor`: it names the install command for this machine."),
        ) from None
    installed = shutil.which("bishengir-compile")
    wheel = importlib.util.find_spec("ascendnpuir")
    if installed and "--save-temps" in _ask(Path(installed), "--help"):
        compiler = Path(installed)
    elif wheel and wheel.origin:
        compiler = Path(wheel.origin).parent / "bin" / "bishengir-compile"
    else:
        raise SetupError(
            _("Estimates need a bishengir-compile that can save its IR, and none was found."),
            _("Run `pip install ascendnpu-ir==1.2.0`. It leaves CANN's own compiler alone."),
        )
    said = _ask(compiler, "--version")
    if not (version := re.search(r"(?:bishengir-compile|version) (\d\S*)", said)):
        raise broken(said)
    return Toolchain(compiler, version[1], triton_version)


def flags(options: dict[str, Any], chip_name: str) -> list[str]:
    chosen = [f"--{flag}={options[name]}" for name, flag in OPTION_FLAGS.items() if name in options]
    return [f"--target={chip_name}", *chosen, *_ALWAYS]


def run(linalg: str, flags: list[str]) -> dict[str, Any]:
    """`program` is missing if the compiler failed. Its exit status tells nothing: offline the
    last step, to machine code, always fails."""
    for _attempt in range(_TRIES_AFTER_CRASH):
        result = _run_once(linalg, flags)
        if "program" in result or not result["crashed"]:
            break
    return result


def _run_once(linalg: str, flags: list[str]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory(prefix="npulab-") as name:
        folder = Path(name)
        (folder / "kernel.mlir").write_text(linalg, encoding="utf-8")
        command = [str(find().compiler), "kernel.mlir", *flags, "--save-temps=temps", "-o", "out"]
        try:
            done = subprocess.run(
                command,
                cwd=folder,
                capture_output=True,
                timeout=TIME_LIMIT_S,
                env=os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"},
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise took_too_long() from None
        # The compiler does not notice every write that fails, and leaves those files cut short.
        if not shutil.disk_usage(folder).free:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(folder.parent))
        result: dict[str, Any] = {
            "log": done.stderr.decode(errors="replace"),
            "crashed": crashed(done.returncode),
            "memory": [p.read_text("utf-8") for p in sorted(folder.glob("memory_info*.json"))],
        }
        for path in folder.glob("temps/module.hivm.opt.mlir"):
            result["program"] = path.read_text("utf-8")
        return result
