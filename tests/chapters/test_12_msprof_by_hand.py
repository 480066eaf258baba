"""What the chapter on msprof claims, beyond the asserts in its cells."""

from types import SimpleNamespace

import pytest
import torch

import npulab
from npulab.course import notebooks


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    npulab.setup("cpu")
    scope = notebooks.definitions("12_msprof_by_hand")
    (chapter,) = (path for path in notebooks.chapters() if path.stem == "12_msprof_by_hand")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("chapter"))
        for cell in notebooks.code_cells(chapter):
            if "definition" not in cell.tags:
                exec(cell.source, scope)
    return SimpleNamespace(**scope)


def test_the_kernel_agrees_with_torch(page):
    x = torch.randn(512, device="npu")
    torch.testing.assert_close(page.keep(x, 500), torch.cat([x[:500], 0 * x[500:]]))


def test_the_command_prints_a_loop_over_the_elements(page):
    assert "to %c512 step %c1" in page.hivm and "memref.load" in page.hivm


def test_one_copy_is_faster_than_hbm(page):
    assert (page.copy_us < page.ideal_us).sum() == 1


def test_the_slow_step_differs_only_in_its_waits(page):
    ran, waited = page.steps.to_numpy().T
    assert ran.max() < 1.05 * ran.min() and (ran + waited)[1] > 10 * (ran + waited)[2]


def test_our_own_ratios_are_the_profilers(page):
    rate = 100 * page.hits / (page.hits + page.misses)
    assert list(rate) == pytest.approx(list(page.l2["aiv_read_hit_rate(%)"]), abs=1e-4)
    ratio = page.busy / int(page.task_us)
    assert list(ratio) == pytest.approx(list(page.pipes["aiv_mte2_ratio"]), abs=1e-5)
