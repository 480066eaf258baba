"""Triton source to HIVM, with Huawei's compiler and no board."""

from npulab.compiler.compiled import Compiled, compile_launch
from npulab.compiler.fit import add_largest_fit

__all__ = ["Compiled", "add_largest_fit", "compile_launch"]
