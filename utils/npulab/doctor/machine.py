"""Checks for every machine, with a board or without."""

import os
import platform
import re
import shutil
from collections.abc import Iterator
from importlib import metadata

from npulab import engine
from npulab.bootstrap import Refusal, stacks
from npulab.bootstrap.machine import require_supported_system
from npulab.compiler import choice
from npulab.doctor import versions
from npulab.doctor.check import Check
from npulab.errors import NpulabError
from npulab.language import _
from npulab.system import cann
from npulab.system.cann import NO_REAL_LAUNCH, package_version
from npulab.targets.support import resolver


def checks(has_board: bool) -> Iterator[Check]:
    yield _python()
    yield _platform()
    yield _torch(has_board)
    yield (triton := _triton(has_board))
    if triton.status != "failure":
        yield from _engine()
    yield versions.recommendation()
    yield from _variables()
    yield _notebooks()


def _python() -> Check:
    found, stack = platform.python_version(), stacks.for_cann(cann.version())
    if stack is None or found.rpartition(".")[0] in stack.python:
        return Check("python", "ok", f"Python {found}")
    return Check(
        "python",
        "warning" if package_version("triton-ascend") else "failure",
        _("This release of triton-ascend has no build for Python {found}.", found=found),
        _("Make the environment with Python {version}.", version=stack.python[-1]),
    )


def _platform() -> Check:
    found = " ".join([platform.system(), platform.machine(), *platform.libc_ver()]).strip()
    try:
        require_supported_system()
    except Refusal as refusal:
        return Check("platform", "failure", *str(refusal).split("\n", 1))
    return Check("platform", "ok", found)


def gpu_only() -> bool:
    """A machine set up for the `cuda` target."""
    upstream_alone = package_version("triton") and not package_version("triton-ascend")
    return bool(upstream_alone and shutil.which("nvidia-smi") and not cann.device_files())


def _torch(has_board: bool) -> Check:
    if version := package_version("torch"):
        return Check("torch", "ok", f"torch {version}")
    # The CUDA build would bring upstream Triton with it.
    cpu_build = _("Install the CPU build of torch; `./course build` in the checkout does that.")
    fix = versions.torch_fix(cann.version()) if has_board else cpu_build
    return Check("torch", "failure", _("{name} is not installed.", name="torch"), fix)


def _triton(has_board: bool) -> Check:
    ours, upstream = package_version("triton-ascend"), package_version("triton")
    if upstream and not ours and not has_board:
        message = _("Upstream Triton {version}: the engine compiles for an NPU.", version=upstream)
        return Check("triton", "ok", message)
    stack = versions.stack_of_triton(ours) or stacks.nearest(cann.version() or "8.5")
    reinstall = _(
        "Run `pip uninstall -y triton triton-ascend`, then `{command}`.",
        command=versions.install_triton(stack),
    )
    if ours is None:
        if not has_board and platform.python_version().rpartition(".")[0] not in stack.python:
            reinstall = _("Run `{command}`.", command="pip install triton")
        message = _("{name} is not installed.", name="triton-ascend")
        return Check("triton", "failure", message, reinstall)
    if not engine.triton_is_intact():
        message = _("triton-ascend's files were overwritten or removed, as upstream Triton does.")
        return Check("triton", "failure", message, reinstall, "two-tritons")
    # Later releases install upstream Triton themselves, and lie on top of it.
    needs = metadata.requires("triton-ascend") or []
    if upstream and not any(re.match(r"triton(?![\w-])", need) for need in needs):
        message = _("Upstream Triton is installed too, and shares a folder with triton-ascend.")
        return Check("triton", "failure", message, reinstall, "two-tritons")
    return Check("triton", "ok", f"triton-ascend {ours}")


def _engine() -> Iterator[Check]:
    name = "engine"
    try:
        yield Check(name, "ok", _("in this Python") if engine.is_host() else engine.python())
        name = "compiler"
        found = choice.find(resolver.choose_cann())
        yield Check(name, "ok", f"bishengir-compile {found.version} ({found.compiler})")
    except NpulabError as error:
        yield Check.of_error(name, error)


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
