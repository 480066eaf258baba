"""What the chapter on debugging and shipping claims."""

import re
from types import SimpleNamespace

import pytest
import torch
import triton.language as tl

import npulab
from npulab import cli
from npulab.course import content, notebooks

NAME = "11_debug_and_ship"


@pytest.fixture(scope="module")
def page():
    npulab.setup("cpu")
    return SimpleNamespace(**notebooks.definitions(NAME))


def cell_with(words):
    cells = notebooks.code_cells(content.find_page(NAME))
    return next(cell.source for cell in cells if words in cell.source)


def timed(page, n_rows, dtype, **settings):
    x = torch.empty(n_rows, 1024, dtype=dtype, device="npu")
    return npulab.profile(page.normalize, x, values=False, **settings)


def test_bisecting_and_shrinking_end_at_one_value_whose_square_overflows(page):
    names = dict(vars(page))
    for words in ("def model(", "while bad - good", "smallest = shrink("):
        exec(cell_with(words), names)
    assert len(names["runs"]) <= 4
    assert names["error"](names["good"]) < 0.3 < 1 < names["error"](names["bad"])
    smallest = names["smallest"]
    assert abs(smallest.item()) >= 256
    assert page.draft(smallest).item() == 0
    assert page.normalize(smallest).item() == page.reference(smallest).item()
    assert not page.fails(smallest.bfloat16())


def test_the_emulator_names_each_of_the_four_faults(tmp_path, capsys):
    script = tmp_path / "four_faults.py"
    script.write_text(cell_with("%%writefile").partition("\n")[2])
    assert cli.main(["run", str(script)]) != 0
    said = capsys.readouterr().err
    assert re.findall(r"\[([a-z]+-[a-z0-9-]+)\]", said) == [
        "store-race",
        "mask-no-other",
        "offset-int32",
    ]
    assert "Out of bounds" in said


def test_a_float16_total_stalls_and_kahan_does_not_drift(page):
    x = torch.full((16 * 3000,), 0.1, device="npu")
    exact = x.double().sum().item()

    def total(dtype, kahan):
        return page.long_sum(x, dtype, kahan, BLOCK_SIZE=16).item()

    assert total(tl.float16, False) == 16 * 256
    assert total(tl.float16, True) == pytest.approx(exact, rel=1e-3)
    assert total(tl.float32, False) != pytest.approx(exact, rel=1e-5)
    assert total(tl.float32, True) == pytest.approx(exact, rel=1e-6)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_the_final_kernel_agrees_with_torch_on_large_values(page, dtype):
    x = (1000 * torch.randn(83, 100, device="npu")).to(dtype)
    assert torch.allclose(page.normalize(x), page.reference(x), atol=4e-3)


def test_half_the_bytes_halve_the_time_only_at_the_large_shape(page):
    def gain(n_rows):
        wide, narrow = (timed(page, n_rows, dtype) for dtype in (torch.float32, torch.float16))
        return wide.duration_us / narrow.duration_us

    assert gain(8) < 1.15
    assert gain(4096) < 1.15
    assert gain(131_072) > 1.8


def test_each_size_has_its_own_bottleneck(page):
    small, middle, large = (timed(page, n, torch.float16) for n in (8, 4096, 131_072))
    assert (small.verdict, middle.verdict, large.verdict) == ("latency", "compute", "memory")
    assert large.duration_us < 1.1 * large.floor_us


def test_the_launchers_tile_is_on_the_plateau(page):
    chosen = timed(page, 4096, torch.float16).duration_us
    assert timed(page, 4096, torch.float16, BLOCK_M=1).duration_us > 3 * chosen
    tall = timed(page, 4096, torch.float16, BLOCK_M=16)
    assert tall.double_buffering == "lost"
    assert tall.duration_us > 0.95 * chosen


def test_a_saved_profile_shows_the_loss_of_double_buffering(page, tmp_path):
    npulab.save(timed(page, 4096, torch.float16), tmp_path / "baseline.json")
    before = npulab.load(tmp_path / "baseline.json")
    after = timed(page, 4096, torch.float16, multibuffer=False)
    assert (before.double_buffering, after.double_buffering) == ("on", "off")
    assert after.duration_us > 1.1 * before.duration_us


def test_the_final_kernel_compiles_once_whatever_the_batch(page):
    x = torch.empty(700, 128, device="npu")
    assert len(npulab.compilations(lambda: [page.normalize(x[:n]) for n in range(1, 700, 3)])) == 1
