"""Calls the launchers of other projects as their benchmarks did. The tensors are never filled."""

from __future__ import annotations

import importlib
from pathlib import Path, PurePosixPath
from types import ModuleType
from typing import Any

import checkouts
import torch
import triton
import triton.language as tl

from npulab.launching import capture
from npulab.launching.launch import Launch

_HEAD_SIZE = 128
_VLLM = {"vllm": {}, "vllm.triton_utils": {"tl": tl, "triton": triton, "HAS_TRITON": True}}
_MOJO = "mojo_opset/backends/ttx/kernels"


def _new(dtype: str, *shape: int) -> torch.Tensor:
    return torch.empty(shape, dtype=getattr(torch, dtype), device="npu")


def _starts(sequences: int, length: int) -> torch.Tensor:
    return torch.arange(sequences + 1, device="npu") * length


def _delta_rule(m: ModuleType, stage: str, sequences: int, length: int, heads: int, chunk: int):
    n, starts = sequences * length, _starts(sequences, length)
    q, k = (_new("bfloat16", 1, n, 16, _HEAD_SIZE) for _ in range(2))
    v, w = (_new("bfloat16", 1, n, heads, _HEAD_SIZE) for _ in range(2))
    g, beta = _new("float32", 1, n, heads), _new("bfloat16", 1, n, heads)
    match stage:
        case "kkt":
            m.chunk_scaled_dot_kkt_fwd(k, beta, g, starts, chunk_size=chunk)
        case "solve_tril":
            m.solve_tril(_new("float32", 1, n, heads, chunk), starts)
        case "wy_fast":
            m.recompute_w_u_fwd(k, v, beta, g, _new("bfloat16", 1, n, heads, chunk), starts)
        case "chunk_h":
            m.chunk_gated_delta_rule_fwd_h(k, w, v, g, chunk_size=chunk, cu_seqlens=starts)
        case "chunk_o":
            h = _new("bfloat16", 1, n // chunk, heads, _HEAD_SIZE, _HEAD_SIZE)
            m.chunk_fwd_o(q, k, v, h, g, _HEAD_SIZE**-0.5, starts, chunk)


def _linear_attention(m: ModuleType, variant: str, batch: int, heads: int, length: int, chunk: int):
    h = _new("float16", batch * length // chunk, heads, _HEAD_SIZE, _HEAD_SIZE)
    if not variant.startswith("vllm"):
        qkv = [_new("float16", batch, heads, length, _HEAD_SIZE) for _ in range(3)]
        m.chunk_o(*qkv, chunk, precomputed_h=h, use_cached_mask=variant == "cached")
        return
    starts = _starts(batch, length) if "varlen" in variant else None
    lead = (batch, length, heads) if starts is None else (1, batch * length, heads)
    g = None if variant.endswith("no_g") else _new("float32", *lead)
    m.chunk_fwd_o(*(_new("float16", *lead, _HEAD_SIZE) for _ in range(3)), h, g, 1.0, starts, chunk)


def _grouped_matmul(m: ModuleType, dtype: str, index_dtype: str, flag: bool = False):
    """The source drew its eight group sizes at random, and does not say which tile won."""
    sizes = [3391, 1022, 4630, 2288, 517, 3049, 1874, 3709]
    tuner = m._m_grouped_matmul_bNmajor_kernel
    shapes = [(c.kwargs["BLOCK_M"], c.kwargs["BLOCK_N"]) for c in tuner.configs]
    tuner.configs = [tuner.configs[shapes.index((128, 256))]]
    a, out = (_new(dtype, sum(sizes), 4096) for _ in range(2))
    groups = torch.tensor(sizes, dtype=getattr(torch, index_dtype), device="npu")
    weights = _new(dtype, len(sizes), 4096, 4096)
    m.m_grouped_matmul_impl(a, weights, out, groups, 8, sum(sizes), 4096, 4096, 1, 4096, flag)


def _mojo(m: ModuleType, entry: str, tensors: list[list[int]], dtype: str, rest: Any = ()):
    getattr(m, entry)(*(_new(dtype, *shape) for shape in tensors), *rest)


def _vllm(m: ModuleType, rows: int, columns: int | None = None):
    importlib.import_module("vllm_ascend.ops.triton.triton_utils").init_device_properties_triton()
    if columns:
        m.swiglustep_forward_triton(_new("bfloat16", rows, columns))
    else:
        m.triton_q_rms(_new("bfloat16", rows, 1, 512), 1e-6)


def _mean(m: ModuleType, elements: int):
    m.mean(_new("float32", elements))


def _flag_gems() -> dict[str, Any]:
    runtime = ModuleType("flag_gems.runtime")
    members = {"torch_device_fn": torch.npu, "get_tuned_config": lambda _: [triton.Config({})]}
    vars(runtime).update(members)
    utilities = {"dim_compress": None, "libentry": lambda: lambda f: f, "triton_lang_extension": tl}
    return {
        "flag_gems": {"runtime": runtime},
        "flag_gems.runtime": members,
        "flag_gems.utils": utilities,
    }


def launches(row: dict[str, Any], folder: Path | None) -> list[Launch]:
    """Raises NoCheckout. The stand-in for torch_npu must be active, for the row's chip."""
    beside = str(PurePosixPath(row["kernel"]["path"]).parent)
    fla = ["fla_vendor/utils.py", "fla_vendor/ascend_triton_utils.py"]
    mojo = ".", [f"{_MOJO}/utils.py", f"{_MOJO}/npu/utils.py"], {}
    ways = {
        "gdn": (_delta_rule, "kernels/triton_baseline", fla, _VLLM),
        "la": (_linear_attention, beside, [], {}),
        "mojo-group": (_grouped_matmul, *mojo),
        "mojo": (_mojo, *mojo),
        "va": (_vllm, ".", ["vllm_ascend/ops/triton/triton_utils.py"], _VLLM),
        "fg": (_mean, beside, [], _flag_gems()),
    }
    call, *where = next(way for start, way in ways.items() if row["id"].startswith(f"{start}-"))
    with checkouts.imported(folder, row["kernel"], *where) as module:
        return capture.launches_of(lambda: call(module, **row["settings"]))
