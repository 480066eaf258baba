"""Runs one of Huawei's compilers: linalg in, HIVM and the memory plan out."""

import errno
import os
import re
import shutil
import signal
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from npulab.compiler import clock
from npulab.errors import CompileError, SetupError
from npulab.language import _
from npulab.system.process import complaint_in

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
    # After triton-ascend 3.2.0.
    "enable_ubuf_saving": "enable-ubuf-saving",
    "disable_size_align_for_cast": "disable-size-align-for-cast",
}
_ALWAYS = (
    "--enable-hfusion-compile=true",
    "--enable-hivm-compile=true",
    "--enable-triton-kernel-compile=true",
    "--enable-debug-info=true",
)
_MEMORY_PLAN = "enable-memory-display"
# The compiler hands its program to `hivmc`, for machine code. The one in this folder keeps it.
_LAST_STEP = Path(__file__).parent / "bin"


@dataclass(frozen=True)
class Toolchain:
    compiler: Path
    version: str
    known_flags: frozenset[str]

    @property
    def is_early(self) -> bool:
        """1.0.0 prints no pass and no memory plan, and leaves the library calls to `hivmc`."""
        return _MEMORY_PLAN not in self.known_flags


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


def examine(compiler: Path) -> Toolchain:
    def ask(flag: str) -> str:
        done = subprocess.run([compiler, flag], capture_output=True, text=True, check=False)
        return done.stdout + done.stderr

    if not (
        version := re.search(r"bishengir-compile (?:version )?(\d\S*)", said := ask("--version"))
    ):
        raise broken(said)
    known = frozenset(re.findall(r"(?m)^ +--([\w-]+)", ask("--help")))
    # The program in ascendnpu-ir 1.0.0 calls itself 0.1.0.
    return Toolchain(compiler, version[1].replace("0.1.0", "1.0.0"), known)


def flags(tools: Toolchain, options: dict[str, Any], chip_name: str) -> list[str]:
    chosen = []
    for name in (name for name in OPTION_FLAGS if name in options):
        if OPTION_FLAGS[name] not in tools.known_flags:
            raise CompileError(
                _("Compiler {version} has no option {name}.", version=tools.version, name=name),
                _("Leave it out of the launch, or use a later CANN."),
                fault="launch-option",
            )
        chosen.append(f"--{OPTION_FLAGS[name]}={options[name]}")
    return [
        f"--target={chip_name}",
        *chosen,
        *_ALWAYS,
        *[f"--{_MEMORY_PLAN}"] * (not tools.is_early),
    ]


def run(tools: Toolchain, linalg: str, flags: list[str], printing: list[str]) -> dict[str, Any]:
    """`program` is missing if the compiler failed. Its exit status tells nothing, since the last
    step always fails."""
    for _attempt in range(_TRIES_AFTER_CRASH):
        with tempfile.TemporaryDirectory(prefix="npulab-") as name:
            result = _run_once(tools, Path(name), linalg, flags, printing)
        if "program" in result or not result["crashed"]:
            break
    return result


def _run_once(
    tools: Toolchain, folder: Path, linalg: str, flags: list[str], printing: list[str]
) -> dict[str, Any]:
    (folder / "kernel.mlir").write_text(linalg, encoding="utf-8")
    options = flags if tools.is_early else flags + printing
    result = _call(folder, tools.compiler, "kernel.mlir", *options, "-o", "out")
    result["memory"] = [p.read_text("utf-8") for p in sorted(folder.glob("memory_info*.json"))]
    program = folder / "program.mlir"
    if program.exists() and tools.is_early:
        result["planned"] = program.read_text("utf-8")
        program.rename(folder / "planned.mlir")
        opt = tools.compiler.with_name("bishengir-opt")
        lowered = _call(
            folder, opt, "planned.mlir", "--convert-hivm-to-std", *printing, "-o", program
        )
        if not program.exists():
            raise broken(lowered["log"])
    if program.exists():
        result["program"] = program.read_text("utf-8")
    return result


def _call(folder: Path, *command: str | Path) -> dict[str, Any]:
    variables = {
        "PATH": f"{_LAST_STEP}{os.pathsep}{os.environ.get('PATH', os.defpath)}",
        "BISHENG_INSTALL_PATH": str(_LAST_STEP),
        "TMPDIR": str(folder),
        "LLVM_DISABLE_SYMBOLIZATION": "1",
    }
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            capture_output=True,
            timeout=clock.seconds_for_a_step(),
            env=os.environ | variables,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise clock.took_too_long() from None
    # The compiler does not notice every write that fails, and leaves those files cut short.
    if not shutil.disk_usage(folder).free:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(folder.parent))
    return {"log": done.stderr.decode(errors="replace"), "crashed": crashed(done.returncode)}
