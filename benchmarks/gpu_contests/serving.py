"""Chapter 14's paged decode beside SDPA, which gets the same keys with no pages."""

import functools

import torch.nn.functional as F
from torch.nn.attention import SDPBackend, sdpa_kernel

from gpu_contests.timing import SIZES, contest, settings
from npulab.course.notebooks import definitions

# (requests, keys of each), with 32 query heads, 8 KV heads of 128, and pages of 128.
SHAPES = [(4, 2048), (64, 2048), (16, 32_768)]
SPLITS = [(4, 8, 16), (1, 2), (1, 2, 4)]
# (BLOCK_N, num_warps, num_stages)
TILES = [(64, 4, 2), (64, 4, 3), (64, 4, 5), (128, 4, 3), (128, 4, 5), (128, 8, 2)]
GOALS = {("paged-decode", "triton", "torch"): 1.0}


def sdpa(q, k, v, block_table, seq_lens, keys, values, *, backend, group_as):
    """The heads that share keys go to SDPA as heads, or as the query rows of one head."""
    as_heads = group_as == "heads"
    queries = q[:, :, None] if as_heads else q.unflatten(1, (keys.shape[1], -1))
    with sdpa_kernel(getattr(SDPBackend, backend)):
        out = F.scaled_dot_product_attention(queries, keys, values, enable_gqa=as_heads)
    return out.flatten(1, 2)


def forms_of_sdpa():
    backends = ["CUDNN_ATTENTION", "FLASH_ATTENTION"]
    return [
        *settings(sdpa, backend=backends, group_as=["heads", "rows"]),
        functools.partial(sdpa, backend="EFFICIENT_ATTENTION", group_as="rows"),
    ]


def paged_decode(name, batch, length, splits):
    chapter = definitions("14_serving")

    def make_inputs():
        q, k, v, block_table, seq_lens = chapter["paged_batch"]([length] * batch, "cuda")
        whole = (t[block_table].flatten(1, 2).transpose(1, 2).contiguous() for t in (k, v))
        return q, k, v, block_table, seq_lens, *whole

    def paged(*inputs, **tuning):
        return chapter["paged_decode"](*inputs[:5], **tuning)

    ours = [
        functools.partial(paged, splits=count, BLOCK_N=n, num_warps=warps, num_stages=stages)
        for count in splits
        for n, warps, stages in TILES
    ]
    return contest(
        name,
        make_inputs,
        lambda *inputs: chapter["decode_reference"](*inputs[:5]),
        {"triton": ours, "torch": forms_of_sdpa()},
    )


def run():
    for size, shape, splits in zip(SIZES, SHAPES, SPLITS, strict=True):
        yield from paged_decode(f"paged-decode/{size}", *shape, splits)
