"""torch_npu's operators that tests use as references, computed by torch.

Each follows its page in Ascend/op-plugin at 517f2e7d, `docs/zh/custom_APIs/torch_npu`. They work
in float32 and round once, so the last bit may differ from a board's. None has been run on one.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from npulab.emulator.standin.references import attention, elementwise, gating, quantisation
from npulab.emulator.unsupported import not_emulated


def _refusing_the_rest(operator: Callable[..., Any]) -> Callable[..., Any]:
    """A setting that is not written here must not be passed over in silence."""
    known = inspect.signature(operator).parameters

    @functools.wraps(operator)
    def call(*args: Any, **kwargs: Any) -> Any:
        for name in kwargs.keys() - known:
            if kwargs.pop(name) is not None:
                raise not_emulated(f"torch_npu.{operator.__name__}({name}=…)")
        return operator(*args, **kwargs)

    call.default = call  # type: ignore[attr-defined]  # As `torch.ops.npu` names an overload.
    return call


OPERATORS = {
    name: _refusing_the_rest(member)
    for module in (attention, elementwise, gating, quantisation)
    for name, member in vars(module).items()
    if name.startswith("npu_")
}
