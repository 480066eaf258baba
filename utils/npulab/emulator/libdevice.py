"""The functions that triton-ascend's libdevice leaves to the chip's library.

The rest of libdevice is written in Triton, and is interpreted like any other code.
"""

import math
import re
from typing import Any

import numpy as np

from npulab.emulator.threads import lone_torch
from npulab.emulator.unsupported import not_emulated


def erf(x: np.ndarray) -> np.ndarray:
    if not (torch := lone_torch()):
        return np.asarray(np.frompyfunc(math.erf, 1, 1)(x), x.dtype)
    return np.asarray(torch.erf(torch.from_numpy(np.array(x))).numpy())


def _power(base: np.ndarray, exponent: np.ndarray) -> np.ndarray:
    if base.dtype.kind == "f":
        return np.power(base, exponent)
    # NumPy refuses negative integer exponents; the result is 0 unless the base is 1 or -1.
    return np.where((exponent < 0) & (np.abs(base) != 1), 0, np.power(base, np.abs(exponent)))


_FUNCTIONS = {
    "atan": np.arctan,
    "ilogb": lambda x: np.floor(np.log2(np.abs(x.astype(np.float64)))),
    "isinf": np.isinf,
    "isnan": np.isnan,
    "ldexp": lambda x, exponent: x * np.exp2(exponent),
    "log1p": np.log1p,
    "pow": _power,
    "recip": np.reciprocal,
    "relu": lambda x: np.maximum(x, 0),
    "round": lambda x: np.trunc(x.astype(np.float64) + np.copysign(0.5, x)),
    "tan": np.tan,
    "tanh": np.tanh,
}


def function(symbol: str) -> Any:
    """For a symbol such as `__hmf_tanhf`, whose ending gives the type."""
    name = symbol.removeprefix("__hmf_")
    name = name if name in _FUNCTIONS else re.sub("(f|Dh|Db|i)$", "", name)
    if name not in _FUNCTIONS:
        raise not_emulated(symbol)
    return _FUNCTIONS[name]
