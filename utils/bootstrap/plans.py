"""What to install: with no CANN, on a bare CANN, or beside a vendor's working environment."""

from __future__ import annotations

import json
from dataclasses import dataclass, field

from bootstrap import ROOT, Refusal, words
from bootstrap.machine import PYTHONS, Python, numbers

TORCH_WITHOUT_BOARD = "2.13.0"
OFFLINE_COMPILER = "ascendnpu-ir==1.2.0"
# What CANN's own Python tools import, after triton-ascend's requirements.txt.
CANN_NEEDS = (
    *("absl-py", "attrs", "cffi", "cython", "decorator", "numpy==1.26.4", "pathlib2"),
    *("protobuf==3.20.*", "requests", "scipy", "sympy"),
)
# A vendor's packages that were built against each other, which ours must never hide.
VENDOR_CORE = ("numpy", "torch", "torch-npu", "triton", "triton-ascend")


@dataclass(frozen=True)
class Plan:
    """`torch` is a version whose CPU build is installed before all else."""

    kind: str
    python: Python
    torch: str | None = None
    extras: tuple[str, ...] = ()
    requirements: tuple[str, ...] = ()
    constraints: tuple[str, ...] = ()
    inherited_folders: list[str] = field(default_factory=list)


def without_board(python: Python) -> Plan:
    # The pins were resolved for one Python; another needs older releases of some packages.
    pins = (ROOT / "constraints.txt").read_text("utf-8") if python.version == PYTHONS[0] else ""
    return Plan("cpu", python, TORCH_WITHOUT_BOARD, ("cpu",), constraints=(pins, "triton<0"))


def versions_for(cann: str) -> tuple[str, dict[str, str]]:
    """The triton-ascend, and the pair of torch and torch_npu, that fit this CANN."""
    table = json.loads((ROOT / "utils/npulab/data/versions.json").read_text("utf-8"))
    tritons = {c.lower(): row["version"] for row in table["triton_ascend"] for c in row["cann"]}
    rows = [row for row in table["cann"] if row["version"].lower() in tritons]
    parts = cann.lower().replace("-", ".").split(".")
    # 8.3.RC1.alpha003 takes the versions of its release, and 8.5.2 those of its series.
    for length in (3, 2):
        for row in rows:
            name = row["version"].lower()
            if name.split(".")[:length] == parts[:length]:
                return tritons[name], row["pairs"][0]
    known = ", ".join(row["version"] for row in rows)
    raise Refusal(
        words(
            f"No triton-ascend is known to fit CANN {cann}. These have one: {known}.\n"
            "Install one of those; or run this with a Python in which torch_npu and triton-ascend "
            "work; or set NPULAB_INSTALL=cpu to work without the board.",
            f"没有已知的 triton-ascend 版本适配 CANN {cann}。可适配的版本：{known}。\n"
            "请安装其中之一；或改用已装好 torch_npu 和 triton-ascend 的 Python 运行；"
            "或设置 NPULAB_INSTALL=cpu，不使用板卡。",
        )
    )


def _helpers(python: Python) -> tuple[str, ...]:
    """The offline compiler puts nothing on the PATH, so it leaves CANN's own in place."""
    is_wanted = python.version in PYTHONS and "ascendnpu-ir" not in python.packages
    return ("pybind11", "setuptools", *([OFFLINE_COMPILER] if is_wanted else []))


def on_bare_cann(python: Python, cann: str) -> Plan:
    triton, pair = versions_for(cann)
    vendor = (f"torch-npu=={pair['torch_npu']}", f"triton-ascend=={triton}")
    requirements = (*vendor, *CANN_NEEDS, "pybind11", "setuptools", OFFLINE_COMPILER)
    pins = (f"torch=={pair['torch']}",)
    return Plan(f"CANN {cann}", python, pair["torch"], requirements=requirements, constraints=pins)


def beside_vendor(python: Python, cann: str) -> Plan | None:
    """None unless `python` has a torch_npu that works. Its environment is read, never changed."""
    if numbers(python.version) < (3, 10) or "torch-npu" not in python.packages:
        return None
    if not python.imports("torch, torch_npu"):
        return None
    requirements = _helpers(python)
    kept = list(VENDOR_CORE)
    if "triton-ascend" not in python.packages:
        requirements += (f"triton-ascend=={versions_for(cann)[0]}",)
        kept.remove("triton")
    pins = tuple(f"{name}=={python.packages[name]}" for name in kept if name in python.packages)
    return Plan(
        f"CANN {cann}, {python.prefix}",
        python,
        requirements=requirements,
        constraints=pins,
        inherited_folders=python.package_folders,
    )
