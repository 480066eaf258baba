"""Whether the installed releases fit together."""

from npulab.bootstrap import stacks
from npulab.bootstrap.stacks import RECOMMENDED, Stack
from npulab.doctor.check import Check, Status
from npulab.language import _


def _public(version: str) -> str:
    return version.partition("+")[0]


def stack_of_triton(version: str | None) -> Stack | None:
    return next((s for s in stacks.STACKS if _public(version or "") in s.triton_ascend), None)


def install_triton(stack: Stack) -> str:
    return " ".join([f"pip install triton-ascend=={stack.triton_ascend[0]}", *stack.index_options])


def recommendation() -> Check:
    message = _(
        "The book's outputs come from compiler {compiler}. For a board, it goes with CANN {cann}, "
        "triton-ascend {triton} and torch_npu {torch_npu}, which we recommend.",
        compiler=RECOMMENDED.compiler,
        cann=RECOMMENDED.cann[0],
        triton=RECOMMENDED.triton_ascend[0],
        torch_npu=RECOMMENDED.torch_npu[0],
    )
    return Check("stack", "note", message)


def torch_fix(cann: str | None, torch: str | None = None) -> str:
    """The pair to install for this CANN, keeping the present torch where one goes with it."""
    if not (stack := stacks.for_cann(cann)):
        return _("Install the torch and torch_npu that Ascend/pytorch lists for your CANN.")
    fitting = (v for v in stack.torch_npu if stacks.torch_of(v) == _public(torch or ""))
    torch_npu = next(fitting, stack.torch_npu[0])
    return _(
        "Run `pip install torch=={torch} torch-npu=={torch_npu}`, with the CPU build of torch.",
        torch=stacks.torch_of(torch_npu),
        torch_npu=torch_npu,
    )


def triton_and_cann(triton: str, cann: str) -> Check:
    """Only a pair that is known not to work is a failure. Of the rest, the trial kernel decides."""
    name, made_for, fitting = "triton-and-cann", stack_of_triton(triton), stacks.for_cann(cann)
    pair = f"triton-ascend {triton}, CANN {cann}"
    if made_for is None:
        return Check(name, "warning", _("{pair}: npulab has no record of this pair.", pair=pair))
    if cann.upper() in made_for.cann:
        return Check(name, "ok", pair)
    wanted = made_for.cann[0]
    message = _(
        "triton-ascend {triton} is made for CANN {wanted}, and this is CANN {cann}.",
        triton=triton,
        wanted=wanted,
        cann=cann,
    )
    if fitting is made_for:
        return Check(name, "note", message)
    if fitting is None:
        fix = _("If kernels fail to build, install CANN {wanted}.", wanted=wanted)
        return Check(name, "warning", message, fix, "cann-too-new")
    # The launcher of 3.2.0 and before does not build against another CANN's headers.
    status: Status = "failure" if made_for.on_pypi else "warning"
    fix = _("Run `{command}`.", command=install_triton(fitting))
    return Check(name, status, message, fix, "cann-too-new")


def torch_and_cann(torch: str, torch_npu: str, cann: str | None) -> Check:
    name, pair = "torch-npu", f"torch {torch}, torch_npu {torch_npu}"
    if _public(torch).split(".")[:2] != _public(torch_npu).split(".")[:2]:
        message = _("{pair}: these two must be of the same release.", pair=pair)
        return Check(name, "failure", message, torch_fix(cann, torch))
    stack = stacks.for_cann(cann)
    if not stack or _public(torch_npu) in stack.torch_npu:
        return Check(name, "ok", pair)
    message = _("{pair}: npulab has no record of this for CANN {cann}.", pair=pair, cann=cann)
    return Check(name, "warning", message, torch_fix(cann, torch))
