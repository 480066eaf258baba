"""Sees which of torch's operators a function runs, on what shapes. Importing this imports torch."""

import contextlib
import math
import sys
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple
from unittest import mock

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map_only

from npulab.launching.operators import OperatorWatcher, launches_something
from npulab.operators import calls
from npulab.operators.calls import Call, Family

# A few instructions an element, so that memory sets their time, as it does that of the published
# sigmoid, maximum, add and mul.
_SIMPLE = {
    *("add", "sub", "rsub", "mul", "div", "maximum", "minimum", "neg", "abs", "relu", "clamp"),
    *("clamp_min", "clamp_max", "exp", "log", "sqrt", "rsqrt", "reciprocal", "sigmoid", "silu"),
    *("leaky_relu", "_to_copy", "clone"),
}
_ELEMENTWISE: dict[str, Family] = {
    **dict.fromkeys(_SIMPLE, "elementwise"),
    "gelu": "gelu",
    "mish": "mish",
}
_FLOATS = (torch.float16, torch.bfloat16, torch.float32)
_PRODUCTS = (torch.ops.aten.mm.default, torch.ops.aten.addmm.default, torch.ops.aten.bmm.default)

# Takes an operator's own arguments.
Describer = Callable[..., Call | None]


class Seen(NamedTuple):
    name: str
    # None for an operator, a type or a layout of which no time is published.
    call: Call | None
    inputs: list[tuple[tuple[int, ...], str]]


def _tensors(values: Any) -> list[Any]:
    return [value for value in tree_leaves(values) if isinstance(value, torch.Tensor)]


def _describe(name: str, args: tuple, output: Any) -> Call | None:
    inputs, result = _tensors(args), next(iter(_tensors(output)), None)
    sized = [tensor for tensor in inputs if tensor.dim()]
    if result is None or not inputs or not result.numel() or not all(t.numel() for t in inputs):
        return None
    if any(tensor.dtype not in _FLOATS for tensor in (*sized, result)):
        return None
    x, width = inputs[0], result.element_size()
    if name in ("mm", "addmm", "bmm"):
        batch, m, n = (1, *result.shape)[-3:]
        return calls.matmul(batch, m, n, inputs[-1].shape[-2], width)
    # torch_npu first copies such a tensor, with an operator of its own.
    if not all(tensor.is_contiguous() for tensor in inputs):
        return None
    if name == "_softmax" and x.dim():
        return calls.softmax(tuple(x.shape), args[1], width)
    if name == "native_layer_norm":
        return calls.by_rows("layer_norm", tuple(x.shape), math.prod(args[1]), width)
    if name == "native_group_norm":
        return calls.by_rows("group_norm", tuple(x.shape), x[0].numel() // args[6], width)
    family = (
        "elementwise" if name == "pow" and args[1:] in ((2,), (0.5,)) else _ELEMENTWISE.get(name)
    )
    if family is None:
        return None
    call = calls.elementwise(family, [tuple(t.shape) for t in inputs], tuple(result.shape), width)
    moved = sum(tensor.numel() * tensor.element_size() for tensor in (*inputs, result))
    return Call(call.family, call.sizes, width, moved)


def _attention(query: Any, key: Any, causal: bool, is_plain: bool) -> Call | None:
    if not is_plain or query.dim() != 4 or query.dtype not in _FLOATS or not query.numel():
        return None
    return calls.attention(tuple(query.shape), tuple(key.shape), causal, query.element_size())


def _scaled_dot_product(
    query: Any,
    key: Any,
    value: Any,
    attn_mask: Any = None,
    dropout_p: float = 0,
    is_causal: bool = False,
    **_others: Any,
) -> Call | None:
    return _attention(query, key, is_causal, attn_mask is None and not dropout_p)


def _fusion_attention(
    query: Any, key: Any, value: Any, head_num: int, input_layout: str, *rest: Any, **others: Any
) -> Call | None:
    is_plain = input_layout == "BNSD" and not rest and others.get("atten_mask") is None
    return _attention(query, key, False, is_plain and others.get("keep_prob", 1) == 1)


def _npu_rms_norm(input: Any, gamma: Any, *_rest: Any, **_others: Any) -> Call | None:
    return _rms_norm(input, gamma.shape)


def _rms_norm(input: Any, normalized_shape: Any, *_rest: Any, **_others: Any) -> Call | None:
    if input.dtype not in _FLOATS or not input.is_contiguous() or not input.numel():
        return None
    length = math.prod(normalized_shape)
    return calls.by_rows("rms_norm", tuple(input.shape), length, input.element_size())


# One operator on a board, which the CPU would take apart.
_FUSED_IN_TORCH: dict[str, Describer] = {
    "scaled_dot_product_attention": _scaled_dot_product,
    "rms_norm": _rms_norm,
}
_FUSED_IN_TORCH_NPU: dict[str, Describer] = {
    "npu_fusion_attention": _fusion_attention,
    "npu_rms_norm": _npu_rms_norm,
}


class _Operators(OperatorWatcher):
    def __init__(self, values: bool) -> None:
        super().__init__()
        self.seen: list[Seen] = []
        self._values, self._in_fused = values, False

    def __torch_dispatch__(
        self, operator: Any, types: Any, args: tuple = (), kwargs: dict | None = None
    ) -> Any:
        kwargs = kwargs or {}
        if not launches_something(operator):
            return operator(*args, **kwargs)
        output = (
            _computed(operator, args, kwargs) if self._values else _unset(operator, args, kwargs)
        )
        if not self._in_fused:
            name = operator.overloadpacket.__name__
            call = _describe(name.removesuffix("_"), args, output)
            self._note(f"torch.{name.lstrip('_')}", call, args)
        return output

    def _note(self, name: str, call: Call | None, args: Any) -> None:
        inputs = [(tuple(t.shape), str(t.dtype).removeprefix("torch.")) for t in _tensors(args)]
        self.seen.append(Seen(name, call, inputs))

    def fused(self, name: str, describe: Describer, function: Any) -> Any:
        def run(*args: Any, **kwargs: Any) -> Any:
            if self._in_fused:
                return function(*args, **kwargs)
            self._in_fused = True
            try:
                output = function(*args, **kwargs)
            finally:
                self._in_fused = False
            self._note(name, describe(*args, **kwargs), (args, kwargs))
            return output

        return run


class _Functions(TorchFunctionMode):
    def __init__(self, operators: _Operators) -> None:
        super().__init__()
        self._operators = operators

    def __torch_function__(
        self, function: Any, types: Any, args: tuple = (), kwargs: dict | None = None
    ) -> Any:
        name = getattr(function, "__name__", "")
        if name in _FUSED_IN_TORCH:
            function = self._operators.fused(f"torch.{name}", _FUSED_IN_TORCH[name], function)
        return function(*args, **(kwargs or {}))


def _computed(operator: Any, args: tuple, kwargs: dict) -> Any:
    """Most CPUs multiply matrices 30 times faster in float32 than in half precision."""
    kinds = {(tensor.is_cpu, tensor.dtype) for tensor in args} if operator in _PRODUCTS else None
    if kinds in ({(True, torch.float16)}, {(True, torch.bfloat16)}):
        return operator(*(tensor.float() for tensor in args), **kwargs).to(args[0].dtype)
    return operator(*args, **kwargs)


def _unset(operator: Any, args: tuple, kwargs: dict) -> Any:
    """A result of the right shape that nothing has been written to, where shapes alone give it."""
    inputs = _tensors((args, kwargs))
    if not inputs or "device" in kwargs:
        return operator(*args, **kwargs)

    def like(tensor: Any, device: Any) -> Any:
        return torch.empty_strided(tensor.shape, tensor.stride(), dtype=tensor.dtype, device=device)

    if operator._schema.is_mutable:
        # Indices and counters are often made in place, and decide what happens next.
        is_data = all(tensor.is_floating_point() for tensor in inputs) and not kwargs
        return (
            args[0]
            if is_data and operator.overloadpacket.__name__[-1] == "_"
            else operator(*args, **kwargs)
        )
    if not any(tensor.is_floating_point() for tensor in inputs):
        return operator(*args, **kwargs)
    with torch._C.DisableTorchFunction():
        shapes, named = tree_map_only(torch.Tensor, lambda t: like(t, "meta"), (args, kwargs))
        with contextlib.suppress(RuntimeError):
            result = operator(*shapes, **named)
            if all(tensor.is_floating_point() for tensor in _tensors(result)):
                return tree_map_only(torch.Tensor, lambda t: like(t, inputs[0].device), result)
    return operator(*args, **kwargs)


@contextlib.contextmanager
def watching(values: bool) -> Iterator[list[Seen]]:
    """Without `values`, floating-point results are left unset."""
    operators = _Operators(values)
    with contextlib.ExitStack() as stack:
        if module := sys.modules.get("torch_npu"):
            for name, describe in _FUSED_IN_TORCH_NPU.items():
                if function := vars(module).get(name):
                    watched = operators.fused(f"torch_npu.{name}", describe, function)
                    stack.enter_context(mock.patch.object(module, name, watched))
        stack.enter_context(operators)
        stack.enter_context(_Functions(operators))
        yield operators.seen
