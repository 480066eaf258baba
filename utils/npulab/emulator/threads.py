"""Tiles are small, so a pool of threads only waits for its slowest, and on a busy machine for
very long. A launch keeps to one."""

import contextlib
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

# Below this many multiplications NumPy's BLAS keeps to one thread by itself.
_SMALL_PRODUCT = 2**16
_restore: list[int] = []


def lone_torch() -> Any:
    """The host's torch, on one thread until the launch ends. None in a worker, which has none."""
    torch = sys.modules.get("torch")
    if torch and not _restore:
        _restore.append(torch.get_num_threads())
        if _restore[0] > 1:
            torch.set_num_threads(1)
    return torch


@contextlib.contextmanager
def one_launch() -> Iterator[None]:
    try:
        yield
    finally:
        if _restore and (count := _restore.pop()) > 1:
            sys.modules["torch"].set_num_threads(count)


def as_torch(torch: Any, data: np.ndarray) -> Any:
    return torch.from_numpy(data if data.flags.carray else data.copy())


def product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """fp16 is multiplied as float32. NumPy cannot be told how many threads to use once it has
    loaded; a worker is told before."""
    wide = np.promote_types(left.dtype, np.float32)
    if left.size * right.shape[-1] < _SMALL_PRODUCT or not (torch := lone_torch()):
        return np.asarray(left.astype(wide, copy=False) @ right.astype(wide, copy=False))
    # Past any mode of the script's, such as autocast.
    with torch._C._DisableTorchDispatch(), torch._C._DisableAutocast():
        a, b = as_torch(torch, left), as_torch(torch, right)
        return np.asarray(
            (a @ b if a.dtype == b.dtype != torch.half else a.float() @ b.float()).numpy()
        )
