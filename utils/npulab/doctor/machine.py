"""Checks for every machine, with a board or without."""

import base64
import hashlib
import os
import platform
import re
import shutil
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from npulab.compiler import toolchain
from npulab.doctor import versions
from npulab.doctor.check import Check
from npulab.errors import SetupError
from npulab.language import _
from npulab.system import cann
from npulab.system.cann import NO_REAL_LAUNCH, package_version

# Files that both Tritons install, with different contents.
_SHARED_FILES = ("triton/__init__.py", "triton/runtime/jit.py", "triton/compiler/compiler.py")


def checks(has_board: bool) -> Iterator[Check]:
    triton = package_version("triton-ascend")
    release = versions.triton_release(triton or versions.triton_for(cann.version()))
    limits = {} if gpu_only() else release or {}
    yield _python(limits.get("python"))
    yield _platform(limits.get("glibc"))
    yield _torch(has_board)
    yield _triton()
    if triton:
        yield _compiler(has_board)
    yield from _variables()
    yield _notebooks()


def gpu_only() -> bool:
    """A machine set up for the `cuda` target."""
    upstream_alone = package_version("triton") and not package_version("triton-ascend")
    return bool(upstream_alone and shutil.which("nvidia-smi") and not cann.device_files())


def _python(supported: list[str] | None) -> Check:
    found = platform.python_version()
    if supported is None or found.rpartition(".")[0] in supported:
        return Check("python", "ok", f"Python {found}")
    return Check(
        "python",
        "failure",
        _("This release of triton-ascend has no build for Python {found}.", found=found),
        _("Make the environment with Python {version}.", version=supported[-1]),
    )


def _platform(least_glibc: str | None) -> Check:
    library, version = platform.libc_ver()
    found = f"{platform.system()} {platform.machine()} {library} {version}".strip()
    fits = platform.system() == "Linux" and platform.machine() in ("x86_64", "aarch64")
    if fits and least_glibc:
        fits = library == "glibc" and _numbers(version) >= _numbers(least_glibc)
    if fits:
        return Check("platform", "ok", found)
    return Check(
        "platform",
        "failure",
        _("triton-ascend has no build for {found}.", found=found),
        _("Use a recent Linux on x86_64 or aarch64: the project's Dockerfile, or WSL 2."),
    )


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def _torch(has_board: bool) -> Check:
    if version := package_version("torch"):
        return Check("torch", "ok", f"torch {version}")
    # The CUDA build would bring upstream Triton with it.
    cpu_build = _("Install the CPU build of torch; `./course build` in the checkout does that.")
    fix = versions.torch_fix(cann.version()) if has_board else cpu_build
    return Check("torch", "failure", _("{name} is not installed.", name="torch"), fix)


def _triton() -> Check:
    ours, upstream = package_version("triton-ascend"), package_version("triton")
    if gpu_only():
        message = _("Upstream Triton {version}: only the target cuda works.", version=upstream)
        return Check("triton", "note", message)
    wanted = ours or versions.triton_for(cann.version())
    requirement = f"triton-ascend=={wanted}" if wanted else "triton-ascend"
    reinstall = _(
        "Run `pip uninstall -y triton triton-ascend`, then `pip install {requirement}`.",
        requirement=requirement,
    )
    if ours is None:
        return Check(
            "triton", "failure", _("{name} is not installed.", name="triton-ascend"), reinstall
        )
    if not _intact(metadata.distribution("triton-ascend")):
        message = _("triton-ascend's files were overwritten or removed, as upstream Triton does.")
        return Check("triton", "failure", message, reinstall, "two-tritons")
    # Later releases install upstream Triton themselves, and lie on top of it.
    needs = metadata.requires("triton-ascend") or []
    if upstream and not any(re.match(r"triton(?![\w-])", need) for need in needs):
        message = _("Upstream Triton is installed too, and shares a folder with triton-ascend.")
        return Check("triton", "failure", message, reinstall, "two-tritons")
    return Check("triton", "ok", f"triton-ascend {ours}")


def _intact(distribution: metadata.Distribution) -> bool:
    """By the hashes that pip recorded. `Distribution.files` would hide the missing ones."""
    for line in (distribution.read_text("RECORD") or "").splitlines():
        name, _comma, rest = line.partition(",")
        if name in _SHARED_FILES and rest.startswith("sha256="):
            path = Path(str(distribution.locate_file(name)))
            digest = hashlib.sha256(path.read_bytes()).digest() if path.is_file() else b""
            recorded = rest.removeprefix("sha256=").partition(",")[0]
            if base64.urlsafe_b64encode(digest).decode().rstrip("=") != recorded:
                return False
    return True


def _compiler(has_board: bool) -> Check:
    try:
        found = toolchain.find()
    except SetupError as error:
        # A board measures without it.
        return Check.of_error("compiler", error, "warning" if has_board else "failure")
    return Check("compiler", "ok", f"bishengir-compile {found.version} ({found.compiler})")


def _variables() -> Iterator[Check]:
    for name in NO_REAL_LAUNCH:
        if os.environ.get(name, "").lower() in ("1", "true"):
            message = _("{name} is set, so kernels are not really launched.", name=name)
            yield Check("variables", "failure", message, _("Run `unset {name}`.", name=name))


def _notebooks() -> Check:
    found = {name: package_version(name) for name in ("jupyterlab", "ipywidgets", "jupyter-book")}
    missing = [name for name, version in found.items() if version is None]
    if not missing:
        return Check("notebooks", "ok", ", ".join(f"{n} {v}" for n, v in found.items()))
    return Check(
        "notebooks",
        "note",
        _("The notebooks and the site need {names}.", names=", ".join(missing)),
        _("Install npulab with its `book` extra."),
    )
