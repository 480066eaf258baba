"""The backward chapter's kernels on awkward shapes, and what its prose claims of them."""

from types import SimpleNamespace

import pytest
import torch
import torch.nn.functional as F

import npulab
from npulab.course import notebooks


@pytest.fixture(scope="module")
def page():
    npulab.setup("cpu")
    torch.manual_seed(0)
    return SimpleNamespace(**notebooks.definitions("15_backward"))


def inputs(n_rows, n_cols, dtype=torch.float32, make=torch.randn):
    shapes = [(n_rows, n_cols), (n_cols,), (n_rows, n_cols)]
    return [make(shape, dtype=dtype, device="npu") for shape in shapes]


def backward(page, dtype=torch.bfloat16, **settings):
    x, w, dy = inputs(8192, 1024, dtype, torch.empty)
    rstd = torch.empty(8192, device="npu")
    return npulab.profile(page.rms_norm_bwd, dy, x, w, rstd, values=False, **settings)[0]


@pytest.mark.parametrize(
    ("shape", "dtype"),
    [((1, 33), torch.float32), ((2579, 33), torch.float16), ((43, 4096), torch.bfloat16)],
    ids=str,
)
def test_rms_norm_and_its_gradients(page, shape, dtype):
    limit = max(torch.finfo(dtype).eps, 1e-6)
    assert all(error < limit for error in page.errors(page.rms_norm, *inputs(*shape, dtype)))


def test_strided_inputs_a_repeated_dy_and_rows_as_small_as_epsilon(page):
    x = 1e-3 * torch.randn(33, 7, device="npu")
    w, dy = torch.randn(66, device="npu")[::2], torch.randn(33, device="npu").expand(7, 33)
    assert all(error < 1e-6 for error in page.errors(page.rms_norm, x.T, w, dy))


def test_the_atomic_kernel_gives_the_same_gradients(page):
    x, w, dy = inputs(7, 33)
    saved = dy, x, w, page.rms_norm_fwd(x, w)[1]
    torch.testing.assert_close(page.rms_norm_bwd_atomic(*saved), page.rms_norm_bwd(*saved))


@pytest.mark.parametrize("shape", [(0, 33), (2, 4097)])
def test_no_rows_and_rows_past_one_tile_are_refused(page, shape):
    with pytest.raises(AssertionError):
        page.rms_norm(*inputs(*shape)[:2])


@pytest.mark.parametrize("shape", [(67, 61), (1, 4099)], ids=str)
def test_cross_entropy_with_large_logits_and_a_banned_token(page, shape):
    x = 5 * torch.randn(shape) - 200
    x[:, 0] = -torch.inf
    labels = torch.randint(1, shape[1], shape[:1])
    labels[-1] = shape[1] - 1
    logits, wide = x.to("npu").requires_grad_(), x.double().requires_grad_()
    ours, exact = page.cross_entropy(logits, labels.to("npu")), F.cross_entropy(wide, labels)
    (3 * ours).backward()
    (3 * exact).backward()
    assert ours.item() == pytest.approx(exact.item(), rel=1e-5)
    assert (logits.grad.cpu() - wide.grad).norm() < 1e-4 * wide.grad.norm()


def test_the_swap_replaces_every_norm_and_keeps_the_checkpoint(page):
    model = page.Transformer(vocab=8, width=8, n_heads=2, n_layers=12)
    ours = page.swapped(model)
    assert sum(isinstance(module, page.SwappedNorm) for module in ours.modules()) == 25
    assert not any(isinstance(module, torch.nn.RMSNorm) for module in ours.modules())
    torch.testing.assert_close(ours.state_dict(), model.state_dict(), rtol=0, atol=0)


def test_what_the_sliders_show(page):
    chosen, eight = backward(page), backward(page, BLOCK_M=8)
    assert (chosen.block_dim, chosen.busiest_pipe, chosen.double_buffering) == (40, "vector", "on")
    assert all(backward(page, programs=n).duration_us > 1.1 * chosen.duration_us for n in (20, 64))
    assert eight.duration_us < chosen.duration_us
    assert eight.ub_bytes > 0.9 * npulab.chip().ub_bytes
    assert backward(page, torch.float32, BLOCK_M=8).double_buffering == "lost"
    with pytest.raises(npulab.MemoryOverflow):
        backward(page, BLOCK_M=16)
