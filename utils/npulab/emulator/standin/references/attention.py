"""Attention for training and for inference, in each layout, with causal, band and full masks."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import torch

from npulab.emulator.unsupported import not_emulated, require

_ALL = 2**31 - 1
_LAYOUTS = ("BNSD", "BSND", "BSH", "SBH", "TND")


def _as_bnsd(x: Any, layout: str, heads: int) -> Any:
    """TND becomes one batch that holds every sequence."""
    if layout in ("BSH", "SBH"):
        x = (x if layout == "BSH" else x.transpose(0, 1)).unflatten(-1, (heads, -1))
    return x if layout == "BNSD" else (x[None] if layout == "TND" else x).transpose(1, 2)


def _from_bnsd(x: Any, layout: str) -> Any:
    x = x if layout == "BNSD" else x.transpose(1, 2)
    x = x.flatten(-2) if layout in ("BSH", "SBH") else x
    return (x[0] if layout == "TND" else x.transpose(0, 1) if layout == "SBH" else x).contiguous()


def _spans(x: Any, lengths: Any, packed: bool) -> Iterator[tuple[int, slice]]:
    """Each sequence's batch and positions. Packed lengths are running totals."""
    lengths = [x.shape[2]] if lengths is None else [int(length) for length in lengths]
    if packed:
        return ((0, slice(*ends)) for ends in itertools.pairwise([0, *lengths]))
    each = lengths * len(x) if len(lengths) == 1 else lengths[: len(x)]
    return ((batch, slice(0, length)) for batch, length in enumerate(each))


@dataclass(frozen=True)
class _Mask:
    """In `given`, True hides a position. Modes 2 to 4 take a fixed triangle, whose meaning is the
    mode's; with no mask at all, every mode hides nothing."""

    given: Any
    mode: int
    before: int
    after: int

    def hidden(self, batch: int, queries: int, keys: int) -> Any:
        if self.given is None:
            return None
        ahead = torch.arange(keys)[None] - torch.arange(queries)[:, None]
        if self.mode in (3, 4):
            ahead = ahead - (keys - queries)
        outside = (ahead > self.after) | (-ahead > self.before)
        if self.mode in (2, 3, 4):
            return outside if self.mode == 4 else ahead > 0
        given = self.given if self.given.dim() == 2 else self.given[batch % len(self.given)]
        given = given[..., :queries, :keys].bool()
        return given if self.mode == 1 else given | outside


def _attend(
    query: Any, sequences: Any, lengths: Any, packed: bool, mask: _Mask, scale: float, bias: Any
) -> tuple[Any, Any]:
    """`sequences` holds each one's keys and values. Gives the result and the log of each sum."""
    out = query.new_zeros(*query.shape[:3], sequences[0][1].shape[-1], dtype=torch.float32)
    log_sums = query.new_full((*query.shape[:3], 1), math.inf, dtype=torch.float32)
    for (batch, rows), pair in zip(_spans(query, lengths, packed), sequences, strict=True):
        q = query[batch, :, rows].float()
        k, v = (x.float().repeat_interleave(len(q) // len(x), 0) for x in pair)
        scores = q @ k.mT
        if bias is not None:
            scores = scores + bias[batch % len(bias), :, : q.shape[1], : k.shape[1]].float()
        scores = scores * scale
        if (hidden := mask.hidden(batch, q.shape[1], k.shape[1])) is not None:
            scores = scores.masked_fill(hidden, -math.inf)
        out[batch, :, rows] = scores.softmax(-1).nan_to_num(0) @ v
        log_sums[batch, :, rows] = scores.detach().logsumexp(-1, keepdim=True)
    return out.to(query.dtype), log_sums


def _sequences(key: Any, value: Any, lengths: Any, packed: bool) -> list[tuple[Any, Any]]:
    return [(key[b, :, at], value[b, :, at]) for b, at in _spans(key, lengths, packed)]


def npu_fusion_attention(
    query: Any,
    key: Any,
    value: Any,
    head_num: int,
    input_layout: str,
    pse: Any = None,
    padding_mask: Any = None,
    atten_mask: Any = None,
    scale: float = 1.0,
    keep_prob: float = 1.0,
    pre_tockens: int = _ALL,
    next_tockens: int = _ALL,
    inner_precise: int = 0,
    prefix: Any = None,
    actual_seq_qlen: Any = None,
    actual_seq_kvlen: Any = None,
    sparse_mode: int = 0,
    gen_mask_parallel: bool = True,
    sync: bool = False,
) -> _Outputs:
    layout = input_layout.upper()
    packed = layout == "TND"
    require(
        "npu_fusion_attention",
        input_layout=layout in _LAYOUTS,
        keep_prob=keep_prob == 1,
        sparse_mode=sparse_mode in range(5),
        prefix=prefix is None,
        pse=pse is None or (pse.dim() == 4 and not packed),
    )
    q = _as_bnsd(query, layout, head_num)
    k, v = (_as_bnsd(x, layout, key.shape[-1] // q.shape[-1]) for x in (key, value))
    require("npu_fusion_attention", pse=pse is None or pse.shape[2] in (1, q.shape[2]))
    sequences = _sequences(k, v, actual_seq_kvlen if packed else None, packed)
    mask = _Mask(atten_mask, sparse_mode, pre_tockens, next_tockens)
    out, _sums = _attend(
        q, sequences, actual_seq_qlen if packed else None, packed, mask, scale, pse
    )
    return _Outputs(_from_bnsd(out, layout))


class _Outputs:
    """The operator has seven results. The six after the attention serve its own backward pass."""

    def __init__(self, attention: Any) -> None:
        self._attention = attention

    def __iter__(self) -> Iterator[Any]:
        return iter((self._attention, *[None] * 6))

    def __getitem__(self, index: int) -> Any:
        if index != 0:
            raise not_emulated(f"torch_npu.npu_fusion_attention(…)[{index}]")
        return self._attention


def npu_fused_infer_attention_score(
    query: Any,
    key: Any,
    value: Any,
    *,
    atten_mask: Any = None,
    actual_seq_lengths: Any = None,
    actual_seq_lengths_kv: Any = None,
    block_table: Any = None,
    num_heads: int = 1,
    scale: float = 1.0,
    pre_tokens: int = _ALL,
    next_tokens: int = _ALL,
    input_layout: str = "BSH",
    num_key_value_heads: int = 0,
    sparse_mode: int = 0,
    inner_precise: int = 0,
    block_size: int = 0,
    antiquant_mode: int = 0,
    softmax_lse_flag: bool = False,
) -> tuple[Any, Any]:
    layout, _, out_layout = input_layout.partition("_")
    packed, heads = layout == "TND", num_key_value_heads or num_heads
    require(
        "npu_fused_infer_attention_score",
        input_layout=layout in _LAYOUTS and out_layout in ("", "BSND"),
        sparse_mode=sparse_mode in range(5),
        key=key.is_floating_point() and key.dim() <= 4,
    )
    q = _as_bnsd(query, layout, num_heads)
    if block_table is None:
        k, v = (_as_bnsd(x, layout, heads) for x in (key, value))
        sequences = _sequences(k, v, actual_seq_lengths_kv, packed)
    else:
        # Pages are (block, position, heads × size) or (block, head, position, size).
        pages = [_as_bnsd(x, "BSH" if x.dim() == 3 else "BNSD", heads) for x in (key, value)]
        sequences = []
        for row, length in zip(block_table.long(), actual_seq_lengths_kv, strict=False):
            used = row[: math.ceil(length / pages[0].shape[2])]
            k, v = (x[used].transpose(0, 1).flatten(1, 2)[:, :length] for x in pages)
            sequences.append((k, v))
    if q.shape[2] == 1 and not packed:  # Decoding takes a row of mask a batch, and no band.
        given = None if atten_mask is None else atten_mask.reshape(len(atten_mask), 1, 1, -1)
        require("npu_fused_infer_attention_score", sparse_mode=given is None or sparse_mode < 2)
        mask, actual_seq_lengths = _Mask(given, 1, _ALL, _ALL), None
    else:
        mask = _Mask(atten_mask, sparse_mode, pre_tokens, next_tokens)
    out, log_sums = _attend(q, sequences, actual_seq_lengths, packed, mask, scale, None)
    log_sums = _from_bnsd(log_sums, "TND" if packed else "BNSD")
    return _from_bnsd(out, out_layout or layout), log_sums if softmax_lse_flag else out.new_empty(0)


def npu_prompt_flash_attention(
    query: Any,
    key: Any,
    value: Any,
    *,
    atten_mask: Any = None,
    actual_seq_lengths: Any = None,
    num_heads: int = 1,
    scale_value: float = 1.0,
    pre_tokens: int = _ALL,
    next_tokens: int = 0,
    input_layout: str = "BSH",
    num_key_value_heads: int = 0,
    actual_seq_lengths_kv: Any = None,
    sparse_mode: int = 0,
) -> Any:
    settings = dict(locals())
    return npu_fused_infer_attention_score(scale=settings.pop("scale_value"), **settings)[0]


def npu_incre_flash_attention(
    query: Any,
    key: Any,
    value: Any,
    *,
    atten_mask: Any = None,
    actual_seq_lengths: Any = None,
    block_table: Any = None,
    num_heads: int = 1,
    scale_value: float = 1.0,
    input_layout: str = "BSH",
    num_key_value_heads: int = 0,
    block_size: int = 0,
    inner_precise: int = 1,
) -> Any:
    settings = dict(locals())
    settings["actual_seq_lengths_kv"] = settings.pop("actual_seq_lengths")
    return npu_fused_infer_attention_score(scale=settings.pop("scale_value"), **settings)[0]
