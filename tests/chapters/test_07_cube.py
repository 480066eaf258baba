"""What the cube chapter claims."""

from types import SimpleNamespace

import pytest
import torch

import npulab
from npulab.course import notebooks

BEST = {"BLOCK_M": 128, "BLOCK_N": 256, "BLOCK_K": 256}


@pytest.fixture(scope="module")
def page():
    npulab.setup("cpu")
    return SimpleNamespace(**notebooks.definitions("07_cube"))


def timed(launcher, k=4096, **settings):
    a = torch.empty(4096, k, dtype=torch.float16, device="npu")
    b = torch.empty(k, 4096, dtype=torch.float16, device="npu")
    return npulab.profile(launcher, a, b, values=False, **settings)


@pytest.mark.parametrize(
    ("dtype", "scale"), [(torch.float16, 0.125), (torch.bfloat16, None), (torch.float32, None)]
)
def test_the_final_kernel_agrees_with_torch_when_cores_share_ragged_tiles(page, dtype, scale):
    torch.manual_seed(0)
    a, b = torch.randn(150, 333).to(dtype), (torch.randn(270, 333) / 18).to(dtype).T
    out = page.matmul(a.npu(), b.npu(), scale, cores=3).cpu().float()
    assert torch.allclose(out, a.float() @ b.float() * (scale or 1), atol=1e-2, rtol=1e-2)


def test_bytes_follow_the_formula_and_the_large_tile_feeds_the_cube(page):
    small, large = timed(page.tiled), timed(page.tiled, **BEST)
    assert small.bytes_read == 2 * 4096**3 * (1 / 64 + 1 / 64)
    assert large.bytes_read == 2 * 4096**3 * (1 / 128 + 1 / 256)
    assert small.pipes["cube"].ratio < 0.25 and large.pipes["cube"].ratio > 0.6
    assert {"mte2", "mte1", "cube", "fixpipe"} <= {event.pipe for event in large.timeline}


def test_a_long_step_loses_the_second_copy_in_l1(page):
    assert timed(page.tiled, **BEST).double_buffering == "on"
    lost = timed(page.tiled, **BEST | {"BLOCK_K": 512})
    (finding,) = (f for f in lost.findings if f.rule == "double-buffering-lost")
    assert "L1" in finding.message
    assert "UB" not in npulab.views.summary(lost).html


def test_the_hand_over_moves_eight_bytes_an_element_and_is_dear_behind_a_short_product(page):
    tiles = BEST | {"BLOCK_K": 128}
    plain, scaled = (timed(page.tiled, 128, scale=scale, **tiles) for scale in (None, 0.125))
    assert (plain.kind, scaled.kind) == ("cube", "mix")
    assert sum(t.total_bytes for t in scaled.transfers if t.argument == "workspace") == 8 * 4096**2
    assert scaled.duration_us > 1.5 * plain.duration_us


def test_the_final_kernel_is_near_the_pencil_floor(page):
    result = timed(page.matmul)
    assert result.block_dim == 20
    assert result.floor_us == pytest.approx(466, rel=0.01)
    assert result.duration_us < 1.3 * result.floor_us
    assert result.duration_us < timed(page.tiled, **BEST).duration_us
