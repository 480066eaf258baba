import gc
import runpy
import shutil
import weakref

import pytest
import torch

from npulab.launching import capture, grids
from npulab.targets.support import resolver
from npulab.targets.support.trials import Reference
from tuning import kernels


@pytest.fixture(autouse=True)
def session():
    with resolver.started("cpu", None):
        yield


def launch_of(function, *args, **kwargs):
    return capture.launches_of(lambda: function(*args, **kwargs))[0]


def test_a_grid_function_and_heuristics_follow_the_settings():
    launch = launch_of(kernels.copy, torch.ones(192), torch.ones(192))
    varied = launch.with_settings({"BLOCK": 128, "multibuffer": False})
    assert (launch.grid[0], launch.constexprs["EVEN"]) == (3, True)
    assert (varied.grid[0], varied.constexprs["EVEN"]) == (2, False)
    assert varied.options == {"multibuffer": False}
    assert Reference(launch).agrees(varied) is True


def test_a_copy_does_not_keep_what_the_grid_function_holds():
    x = torch.ones(192)
    copied, watched = launch_of(kernels.copy, x, x).copied_to("cpu"), weakref.ref(x)
    del x
    gc.collect()
    assert watched() is None and copied.grid == (3, 1, 1)


def test_a_fixed_grid_is_traced_back_to_its_tile():
    launch = launch_of(kernels.scale, torch.randn(1000), fixed=True)
    rule = grids.inferred_rule(launch)
    assert str(rule) == 'lambda meta: (triton.cdiv(meta["n"], meta["BLOCK"]),)'
    reference = Reference(launch)
    assert reference.agrees(launch.with_settings({"BLOCK": 64})) is False
    assert reference.agrees(launch.with_settings({"BLOCK": 64}, rule)) is True


@pytest.mark.parametrize("make", [torch.ones, torch.zeros, torch.rand, torch.empty])
def test_a_dropped_column_shows_whatever_the_inputs_hold(make):
    launch = launch_of(kernels.row_sum, make(50, 2560, dtype=torch.bfloat16), B=2560)
    reference = Reference(launch)
    assert reference.agrees(launch.with_settings({"B": 2544})) is False
    assert reference.agrees(launch.with_settings({"B": 4096, "R": 2})) is True


def test_an_output_that_holds_the_answer_already_hides_no_dropped_store():
    x = torch.randn(192)
    launch = launch_of(kernels.copy, x, x.clone())
    assert Reference(launch).agrees(launch.with_settings({}, (2,))) is False


def test_past_the_deadline_it_cannot_be_told():
    launch = launch_of(kernels.scale, torch.randn(1000))
    assert Reference(launch, deadline=0).agrees(launch) is None


def test_a_kernel_whose_file_is_gone_can_still_be_tried(tmp_path):
    copied = tmp_path / "gone.py"
    shutil.copy(kernels.__file__, copied)
    launch = launch_of(runpy.run_path(str(copied))["scale"], torch.randn(1000))
    copied.unlink()
    assert Reference(launch).agrees(launch.with_settings({"BLOCK": 512})) is True
