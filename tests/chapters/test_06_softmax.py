"""What the softmax chapter claims."""

from types import SimpleNamespace

import pytest
import torch

import npulab
from npulab.course import notebooks


@pytest.fixture(scope="module")
def page():
    npulab.setup("cpu")
    return SimpleNamespace(**notebooks.definitions("06_softmax"))


def timed(launcher, n_rows, n_cols, dtype=torch.float32, **settings):
    x = torch.empty(n_rows, n_cols, dtype=dtype, device="npu")
    return npulab.profile(launcher, x, values=False, **settings)


def hard_rows(n_cols):
    x = torch.randn(8, n_cols, generator=torch.Generator().manual_seed(0))
    x[1] *= 1000
    x[2] -= 10_000
    x[3] += torch.arange(n_cols) / 100
    x[4, 1::2] = -torch.inf
    x[5, :-1] = -torch.inf
    x[6] = -torch.inf
    x[7] = torch.finfo(torch.float32).min
    return x


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("softmax_naive", {}),
        ("softmax_three_pass", {"BLOCK_SIZE": 1024}),
        ("softmax_online", {"BLOCK_SIZE": 1024}),
        ("softmax_fast", {"cores": 2}),
        ("softmax_fast", {"cores": 3, "BLOCK_N": 1024}),
    ],
)
def test_every_kernel_agrees_with_torch_on_hard_rows(page, name, sizes):
    x = hard_rows(2500)
    result = npulab.profile(getattr(page, name), x.to("npu"), **sizes)
    assert torch.allclose(result.output.cpu(), torch.softmax(x, -1), atol=1e-7, equal_nan=True)
    assert not result.overruns


def test_the_final_launcher_takes_empty_and_transposed_tensors(page):
    x = torch.randn(2, 77, 45, device="npu").transpose(1, 2)
    assert page.softmax_fast(x[:0]).shape == (0, 45, 77)
    assert torch.allclose(page.softmax_fast(x), torch.softmax(x, -1), atol=1e-7)


def test_the_reported_times_are_hundreds_of_times_too_long(page):
    ours = timed(page.softmax_naive, 16, 4096, torch.float16)
    assert npulab.published("softmax-report-online").duration_us > 200 * ours.duration_us


def test_one_tile_wins_until_it_overflows(page):
    naive, online, three = (
        timed(launcher, 40, 16_384).duration_us
        for launcher in (page.softmax_naive, page.softmax_online, page.softmax_three_pass)
    )
    assert naive < online < three
    refused = npulab.sweep(
        page.softmax_naive, torch.empty(40, 32_768, device="npu"), BLOCK_SIZE=[32_768], values=False
    ).points[0]
    assert 0 < refused.error.required_bytes - 6 * 32_768 < 1024


def test_online_saves_a_read_and_no_arithmetic(page):
    three, online = (timed(f, 40, 131_072) for f in (page.softmax_three_pass, page.softmax_online))
    size = 40 * 131_072 * 4
    assert (three.bytes_read, online.bytes_read) == (3 * size, 2 * size)
    assert three.bytes_written == online.bytes_written == size
    assert online.pipes["vector"].time_us == pytest.approx(three.pipes["vector"].time_us, rel=0.05)
    assert 1.05 < three.duration_us / online.duration_us < 1.28


def test_the_tile_matters_more_than_the_passes(page):
    fitted, larger, poor = (
        timed(page.softmax_online, 40, 50_257, BLOCK_SIZE=size).duration_us
        for size in (12_568, 16_384, 1024)
    )
    assert fitted < larger
    assert 2 * timed(page.softmax_three_pass, 40, 50_257).duration_us < poor


def test_stacking_short_rows_beats_a_block_for_each(page):
    naive, fast = (timed(f, 32_768, 128) for f in (page.softmax_naive, page.softmax_fast))
    assert "too-many-blocks" in {finding.rule for finding in naive.findings}
    assert naive.duration_us > 20 * fast.duration_us


@pytest.mark.parametrize("shape", [(1_048_576, 128), (32_768, 4096), (1040, 131_072)])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16])
def test_the_final_kernel_is_near_its_floor_at_large_shapes(page, shape, dtype):
    result = timed(page.softmax_fast, *shape, dtype)
    assert result.double_buffering == "on"
    assert result.duration_us < 1.3 * result.floor_us
