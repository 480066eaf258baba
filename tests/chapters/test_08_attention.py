"""What the attention chapter claims."""

from collections import Counter
from functools import partial
from types import SimpleNamespace

import pytest
import torch

import npulab
from npulab.course import notebooks

WIDE = {"BLOCK_M": 128, "BLOCK_N": 256}


@pytest.fixture(scope="module")
def page():
    npulab.setup("cpu")
    return SimpleNamespace(**notebooks.definitions("08_attention"))


def reference(q, k, v, pads):
    at = torch.arange(q.shape[2])
    hidden = (at > at[:, None]) | (at < pads[:, None, None, None])
    scores = q.float() @ k.float().mT * q.shape[-1] ** -0.5
    return scores.masked_fill(hidden, -torch.inf).softmax(-1).nan_to_num(0.0) @ v.float()


def padded_inputs(n=555):
    torch.manual_seed(0)
    return *torch.randn(3, 3, 2, n, 128).half(), torch.tensor([0, 141, n], dtype=torch.int32)


def run(attention, *tensors):
    return attention(*(tensor.npu() for tensor in tensors)).cpu().float()


def empty(*shape):
    return torch.empty(shape, dtype=torch.float16, device="npu")


@pytest.mark.parametrize("name", ["fused_softmax_attention", "flash_attention"])
def test_fused_forms_agree_with_torch_and_give_zeros_for_masked_rows(page, name):
    inputs = padded_inputs()
    out = run(getattr(page, name), *inputs)
    assert torch.allclose(out, reference(*inputs), atol=5e-3)
    assert not out[1, :, :141].any() and not out[2].any()


def test_the_unfused_form_gives_nan_for_masked_rows_only(page):
    inputs = padded_inputs()
    out = run(page.unfused_attention, *inputs)
    assert out[1, :, :141].isnan().all()
    assert torch.allclose(out.nan_to_num(0.0), reference(*inputs), atol=5e-3)


def test_flash_takes_large_scores_mixed_layouts_and_nan_in_the_padding(page):
    q, k, v, pads = padded_inputs()
    q, k = 100 * q, (10 * k).mT.contiguous().mT
    expected = reference(q, k, v, pads)
    for tensor in (q, k, v):
        tensor[1, :, :141] = torch.nan
    assert torch.allclose(run(page.flash_attention, q, k, v, pads), expected, atol=2e-2)


def test_the_layer_agrees_with_torch(page):
    torch.manual_seed(0)
    x, weights = torch.randn(70, 2, 256).half(), (torch.randn(4, 256, 256) / 16).half()
    pads = torch.tensor([0, 9], dtype=torch.int32)
    q, k, v = ((x.float() @ w.float()).view(70, 2, 2, 128).permute(1, 2, 0, 3) for w in weights[:3])
    expected = reference(q, k, v, pads).permute(2, 0, 1, 3).reshape(x.shape) @ weights[3].float()
    out = run(partial(page.layer, page.flash_attention), x, weights, pads)
    assert torch.allclose(out, expected, atol=1e-2)


def test_the_layer_gains_less_than_attention_does(page):
    x, weights = empty(2048, 2, 4096), [empty(4096, 4096)] * 4
    before, after = (
        npulab.profile(page.layer, attention, x, weights, values=False)
        for attention in (page.unfused_attention, partial(page.flash, **WIDE))
    )
    attention_us = sum(launch.duration_us for launch in before.profiles[3:8])
    assert attention_us > before.duration_us / 2
    assert all(launch.duration_us < 1.1 * launch.floor_us for launch in before.profiles[4:7])
    gain, layer_gain = attention_us / after[3].duration_us, before.duration_us / after.duration_us
    assert 1.3 < layer_gain < 2 < gain


def test_most_of_flash_s_bytes_are_the_hand_over_as_the_formula_says(page):
    n = 4096
    result = npulab.profile(page.flash, *[empty(1, 1, n, 128)] * 3, values=False, **WIDE)
    handed = sum(t.total_bytes for t in result.transfers if t.argument == "workspace")
    # Tiles on the diagonal add a little to half of the square.
    assert 16 < handed / (n * n / 2) < 18
    assert handed > 0.75 * (result.bytes_read + result.bytes_written)
    assert result.kind == "mix" and not result.scalar_loops


def test_a_square_masked_tile_makes_both_vector_cores_load_everything(page):
    def loaded_over_stored(edge):
        inputs = [empty(1, 1, 256, 128)] * 3
        tiles = {"BLOCK_M": 64, "BLOCK_N": 64, "BLOCK_EDGE": edge}
        result = npulab.profile(page.flash_attention, *inputs, values=False, **tiles)
        moved = Counter()
        for transfer in result.transfers:
            moved[transfer.argument, transfer.direction] += transfer.total_bytes
        return moved["workspace", "read"] / moved["workspace", "write"]

    assert loaded_over_stored(32) == 1
    assert loaded_over_stored(64) > 1.5


def test_a_cube_vector_launch_option_reaches_the_estimate_through_the_program(page):
    attention = partial(page.flash_attention, *[empty(1, 20, 1024, 128)] * 3, BLOCK_M=64)
    plain, deep = (
        npulab.profile(attention, values=False, BLOCK_N=128, **options).duration_us
        for options in ({}, {"set_workspace_multibuffer": 4})
    )
    assert abs(deep / plain - 1) > 0.1


def test_scores_too_large_for_l0c_are_blamed_on_their_product(page, monkeypatch):
    monkeypatch.setenv("NPULAB_SEARCH_SECONDS", "0")
    with pytest.raises(npulab.MemoryOverflow, match="256 KiB of L0C") as refusal:
        npulab.compile(page.flash, *[empty(1, 1, 1024, 128)] * 3, BLOCK_M=128, BLOCK_N=512)
    assert "tl.dot(q, tl.trans(k))" in refusal.value.location.text
    assert "tl.exp2" not in str(refusal.value)
    assert "ran out first was L1" in str(refusal.value)


@pytest.mark.parametrize("cann", ["9.0", "9.1"])
def test_two_workspace_buffers_are_best_in_the_model(page, cann):
    tuned = WIDE | {"cann": cann, "values": False} | page.CV_OPTIONS
    inputs = [empty(1, 20, 2048, 128)] * 3
    sweep = npulab.sweep(page.flash, *inputs, **tuned | {"set_workspace_multibuffer": [1, 2, 4]})
    assert sweep.best(1)[0].settings == {"set_workspace_multibuffer": 2}
    signals = [point.result.handovers for point in sweep]
    assert signals == sorted(set(signals))
