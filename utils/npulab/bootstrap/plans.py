"""What to install: with no CANN, on a bare CANN, or beside a vendor's working environment."""

from __future__ import annotations

from dataclasses import dataclass, field

from npulab.bootstrap import ROOT, say, stacks
from npulab.bootstrap.machine import PYTHONS, Python, numbers

TORCH_WITHOUT_BOARD = "2.13.0"
# triton-ascend builds its launchers with these.
LAUNCHER_NEEDS = ("pybind11", "setuptools")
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
    index_options: tuple[str, ...] = ()
    inherited_folders: list[str] = field(default_factory=list)


def without_board(python: Python) -> Plan:
    # The pins were resolved for one Python; another needs older releases of some packages.
    pins = (ROOT / "constraints.txt").read_text("utf-8") if python.version == PYTHONS[0] else ""
    return Plan("cpu", python, TORCH_WITHOUT_BOARD, ("cpu",), constraints=(pins, "triton<0"))


def stack_for(cann: str) -> stacks.Stack:
    stack = stacks.for_cann(cann)
    if stack is None:
        stack = stacks.nearest(cann)
        say(
            f"Warning: npulab has no record of CANN {cann}, and tries the releases for "
            f"{stack.series}.\nIf `./course doctor` then fails, run this with a Python in which "
            "torch_npu and triton-ascend work, or set NPULAB_INSTALL=cpu to do without the board.",
            f"警告：npulab 没有 CANN {cann} 的记录，将尝试适配 {stack.series} 的版本。\n"
            "如果之后 `./course doctor` 失败，请改用已装好 torch_npu 和 triton-ascend 的 Python "
            "运行，或设置 NPULAB_INSTALL=cpu，不使用 NPU。",
        )
    return stack


def on_bare_cann(python: Python, cann: str, stack: stacks.Stack) -> Plan:
    torch = stacks.torch_of(stack.torch_npu[0])
    vendor = (f"torch-npu=={stack.torch_npu[0]}", f"triton-ascend=={stack.triton_ascend[0]}")
    return Plan(
        f"CANN {cann}",
        python,
        torch,
        requirements=(*vendor, *CANN_NEEDS, *LAUNCHER_NEEDS),
        constraints=(f"torch=={torch}",),
        index_options=stack.index_options,
    )


def beside_vendor(python: Python, cann: str) -> Plan | None:
    """None unless `python` has a torch_npu that works. Its environment is read, never changed."""
    if numbers(python.version) < (3, 10) or "torch-npu" not in python.packages:
        return None
    if not python.imports("torch, torch_npu"):
        return None
    requirements: tuple[str, ...] = LAUNCHER_NEEDS
    index_options: tuple[str, ...] = ()
    kept = list(VENDOR_CORE)
    if "triton-ascend" not in python.packages:
        stack = stack_for(cann)
        requirements += (f"triton-ascend=={stack.triton_ascend[0]}",)
        index_options = stack.index_options
        # Later releases pin their own Triton and NumPy, which then go into our environment.
        kept.remove("triton")
        kept = kept if stack.on_pypi else [name for name in kept if name != "numpy"]
    pins = tuple(f"{name}=={python.packages[name]}" for name in kept if name in python.packages)
    return Plan(
        f"CANN {cann}, {python.prefix}",
        python,
        requirements=requirements,
        constraints=pins,
        index_options=index_options,
        inherited_folders=python.package_folders,
    )
