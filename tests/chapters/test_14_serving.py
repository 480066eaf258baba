"""The serving chapter's kernels against torch on awkward shapes, and under each compiler."""

from types import SimpleNamespace

import pytest
import torch

import npulab
from npulab.course import notebooks


@pytest.fixture(scope="module")
def page():
    npulab.setup("cpu")
    return SimpleNamespace(**notebooks.definitions("14_serving"))


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def randn(*shape, dtype=torch.float16):
    return torch.randn(shape, device="npu").to(dtype)


@pytest.mark.parametrize("tokens", [1, 211])
def test_quantize_is_within_half_a_step(page, tokens):
    x = randn(2048, tokens).T
    x[0] *= 50
    x[1:2] = 0
    q, scale = page.quantize(x, page.serving_kernel)
    torch.testing.assert_close(scale, x.float().abs().amax(1) / 127, rtol=1e-6, atol=1e-9)
    assert (x.float() / scale[:, None] - q).abs().max() < 0.501


@pytest.mark.parametrize("sliced", [False, True])
def test_rope_rotates_each_token_once_by_its_own_position(page, sliced):
    new, cached = [1, 0, 43, 16, 7], [70, 9, 0, 300, 12]
    positions = [at for n, old in zip(new, cached, strict=True) for at in range(old, old + n)]
    x, cos_sin = randn(sum(new), 8, 128), randn(316, 128, dtype=torch.float32)
    cos, sin = cos_sin[positions][:, None].chunk(2, -1)
    a, b = x.float().chunk(2, -1)
    chunks = page.chunks_of(new, 20, "npu")
    page.rope(x, cos_sin, *page.pack(new, cached, "npu"), chunks, 20, sliced, cores=4)
    torch.testing.assert_close(x, torch.cat([a * cos - b * sin, b * cos + a * sin], -1).half())


@pytest.mark.parametrize(
    ("splits", "BLOCK_N", "dtype"), [(1, None, torch.float16), (4, 64, torch.bfloat16)], ids=str
)
def test_paged_decode_agrees_with_torch(page, splits, BLOCK_N, dtype):
    batch = page.paged_batch([331, 128, 1, 0, 129], "npu", 6, 2, dtype=dtype)
    out, close = page.paged_decode(*batch, splits, BLOCK_N=BLOCK_N), 2 * torch.finfo(dtype).eps
    torch.testing.assert_close(out.float(), page.decode_reference(*batch), rtol=close, atol=close)


@pytest.mark.parametrize("tokens", [1, 37])
def test_routing_breaks_ties_and_ranks_as_a_stable_sort_does(page, tokens):
    logits = randn(tokens, 64, dtype=torch.float32).mul(4).round() - 20
    top, experts = (t[:, :8] for t in logits.sort(descending=True, stable=True))
    ids, weights = page.route(logits)
    assert torch.equal(ids.long(), experts)
    torch.testing.assert_close(weights, top.softmax(1))
    ranks, starts = page.rank(ids)
    rows = (starts[ids.long()] + ranks).flatten()
    assert rows[ids.flatten().argsort(stable=True)].tolist() == list(range(8 * tokens))


@pytest.mark.parametrize("cann", ["8.5", "9.0", "9.1"])
def test_each_compiler_takes_every_kernel_and_vectorizes_it(page, cann):
    def step():
        page.quantize(randn(64, 2048), page.serving_kernel)
        table = randn(99, 128, dtype=torch.float32)
        batch = *page.pack([21], [3], "npu"), page.chunks_of([21], 16, "npu"), 16
        for sliced in (False, True):
            page.rope(randn(21, 8, 128), table, *batch, sliced)
        page.paged_decode(*page.paged_batch([300], "npu", 4, 1), 16)
        page.route(randn(40, 64, dtype=torch.float32))

    def scalar_elements(function, *args, **settings):
        trace = npulab.profile(function, *args, cann=cann, values=False, **settings)
        return sum(loop.elements for profile in trace for loop in profile.scalar_loops)

    ids = torch.zeros(40, 8, dtype=torch.int32, device="npu")
    assert scalar_elements(step) == 0
    assert scalar_elements(page.rank, ids) <= 64
    assert scalar_elements(page.rank, ids, AXIS=1) > 10_000
