"""`triton.compile`, which takes a kernel and the types of its arguments in place of a launch."""

import functools
from typing import Any

import torch
import triton
import triton.compiler

from npulab.emulator.unsupported import not_emulated
from npulab.launching import capture

_DTYPES = {"i1": "bool", "fp8e4nv": "float8_e4m3fn", "fp8e5": "float8_e5m2"}
_KINDS = {"fp": "float", "bf": "bfloat", "i": "int", "u": "uint"}
# Neither 1 nor a multiple of 16, so that nothing is specialised.
_NUMBERS = {"i1": False, "i64": 2**32 + 3, "u64": 2**63 + 3}
REPLACED = [
    (home, name, getattr(home, name))
    for home in (triton, triton.compiler, triton.compiler.compiler)
    for name in ("ASTSource", "compile")
    if hasattr(home, name)
]


class ASTSource:
    """Takes the arguments of 3.2's class, and those of later releases'."""

    def __init__(
        self, fn: Any, signature: Any, constants: Any = None, attrs: Any = None, **later: Any
    ) -> None:
        if isinstance(signature, str):
            signature = dict(enumerate(kind.strip() for kind in signature.split(",")))
        self.fn, self.name, self.attrs = fn, fn.__name__, attrs
        self.signature = self._by_name(signature)
        self.constants = self._by_name(constants or later.get("constexprs") or {})

    def _by_name(self, given: dict[Any, Any]) -> dict[str, Any]:
        places = ((key[0] if type(key) is tuple else key, value) for key, value in given.items())
        return {self.fn.arg_names[at] if type(at) is int else at: value for at, value in places}


def _example(kind: str) -> Any:
    element = kind.lstrip("*k").partition(":")[0]
    if not kind.startswith("*"):
        return 0.5 if element.startswith(("fp", "bf")) else _NUMBERS.get(element, 3)
    letters = element.rstrip("0123456789")
    name = _DTYPES.get(element) or element.replace(letters, _KINDS[letters])
    return torch.empty(0, dtype=getattr(torch, name))


def compile(src: Any, target: Any = None, options: Any = None, **others: Any) -> Any:
    if not hasattr(src, "fn"):
        raise not_emulated(f"triton.compile({src!r})")
    typed = {name: kind for name, kind in src.signature.items() if name not in src.constants}
    examples = {name: _example(kind) for name, kind in typed.items()}
    settings = options if isinstance(options, dict | None) else vars(options)
    with capture.unwatched():
        kernel = src.fn.run(grid=(1,), warmup=True, **examples, **src.constants, **settings or {})
    return kernel.declared({name: kind.partition(":")[0] for name, kind in typed.items()})


@functools.cache
def install() -> None:
    for home, name, _real in REPLACED:
        setattr(home, name, globals()[name])
