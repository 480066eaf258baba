"""Installs the engine and the compilers, in folders of their own. The user's Python stays as it is.

The engine is a folder of packages and a Python to run them. It has no torch, and needs no venv.
"""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from npulab.bootstrap import Refusal, machine, say, stacks, words

TRITON_ASCEND = "3.2.0"
REQUIREMENTS = (
    f"triton-ascend=={TRITON_ASCEND}",
    *("numpy>=1.26,<2.5", "pybind11", "pyyaml", "setuptools"),
)
# Marks an environment that ./course made, and may therefore add to.
INSTALL_RECORD = "npulab-install.json"
FORMAT = 1


def home() -> Path:
    if os.environ.get("NPULAB_ENGINE"):
        return Path(os.environ["NPULAB_ENGINE"]).absolute()
    if Path(sys.prefix, INSTALL_RECORD).is_file():
        return Path(sys.prefix, "npulab-engine")
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "npulab")


def packages() -> Path:
    return home() / f"triton-ascend-{TRITON_ASCEND}" / "site-packages"


def python() -> str | None:
    """The engine's Python. None unless the engine is installed, and that Python is still there."""
    with contextlib.suppress(OSError, ValueError, KeyError):
        record = json.loads((packages() / "engine.json").read_text("utf-8"))
        if record["requirements"] == list(REQUIREMENTS) and os.access(record["python"], os.X_OK):
            return str(record["python"])
    return None


def install(again: bool = False) -> None:
    with _turn():
        if python() and not again:
            return
        found = machine.suitable_python(home() / "python")
        say(
            f"Installing the engine, about 250 MB, into {packages().parent}.",
            f"正在把引擎（约 250 MB）安装到 {packages().parent}。",
        )
        with _draft_of(packages()) as draft:
            _pip(draft, found.version, *REQUIREMENTS)
            # Not a link in a venv that may go, nor a shim that picks its Python by the folder.
            ask = [found.program, "-c", "import os, sys; print(os.path.realpath(sys.executable))"]
            program = os.fsdecode(subprocess.check_output(ask, cwd="/")).strip()
            record = {"format": FORMAT, "python": program, "requirements": REQUIREMENTS}
            (draft / "engine.json").write_text(json.dumps(record), "utf-8")


def fetch_compiler(version: str) -> Path:
    """The folder of the package, which is fetched unless it is there."""
    folder = home() / f"ascendnpu-ir-{version}"
    if not folder.is_dir():
        with _turn():
            if not folder.is_dir():
                say(
                    f"Fetching the compiler ascendnpu-ir {version}, once, into {folder}.",
                    f"正在获取编译器 ascendnpu-ir {version}（只需一次），安装到 {folder}。",
                )
                with _draft_of(folder) as draft:
                    # Only its programs are used, and they are the same in each Python's wheel.
                    wanted = "--no-deps", f"ascendnpu-ir=={version}"
                    series = next(s for s, own in stacks.COMPILERS.items() if own == version)
                    _pip(draft, machine.PYTHONS[0], *wanted, retry=f"npulab setup --cann {series}")
    return folder / "ascendnpuir"


@contextlib.contextmanager
def _turn() -> Iterator[None]:
    import fcntl

    try:
        home().mkdir(parents=True, exist_ok=True)
        lock = open(home() / "install.lock", "w")  # noqa: SIM115 (closed below)
    except OSError as error:
        raise Refusal(
            words(
                f"{home()} cannot be written: {error.strerror}.\n"
                "Ask its owner to run `npulab setup`, or set NPULAB_ENGINE to a folder of yours.",
                f"无法写入 {home()}：{error.strerror}。\n"
                "请让它的所有者运行 `npulab setup`，或把 NPULAB_ENGINE 设为你自己的目录。",
            )
        ) from None
    with lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@contextlib.contextmanager
def _draft_of(folder: Path) -> Iterator[Path]:
    """So that a folder which exists is whole, however an install ended."""
    draft = folder.with_name(f".{folder.name}-draft")
    shutil.rmtree(draft, ignore_errors=True)
    try:
        yield draft
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _pip(folder: Path, python_version: str, *arguments: str, retry: str = "npulab setup") -> None:
    """With the user's own pip, which knows their mirrors."""
    command = [sys.executable, "-m", "pip", "install", "--disable-pip-version-check"]
    command += ["--target", str(folder), "--python-version", python_version, "--no-compile"]
    command += ["--only-binary=:all:", "--no-warn-conflicts", *arguments]
    # The user's pins are for their own environment.
    variables = {**os.environ, "PIP_USER": "0", "PIP_CONSTRAINT": os.devnull}
    variables["PIP_REQUIRE_VIRTUALENV"] = "0"
    # A notebook's stderr is no file, so pip's progress is passed on from here.
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, env=variables, text=True, **pipes) as pip:  # type: ignore[call-overload]
        for line in pip.stdout:
            print(line, end="", file=sys.stderr, flush=True)
    if pip.returncode:
        raise Refusal(
            words(
                f"pip failed; its message is above.\nRun `{retry}` to try again. If Python "
                "has no pip, run `python -m ensurepip`. On a slow network, set PIP_INDEX_URL.",
                f"pip 安装失败，原因见上方输出。\n运行 `{retry}` 可以重试。如果没有 "
                "pip，请先运行 `python -m ensurepip`；网络较慢时请设置 PIP_INDEX_URL。",
            )
        )
