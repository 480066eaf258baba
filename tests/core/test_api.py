import json
import subprocess
import sys

import pytest
import torch

import npulab
from core.kernels import sigmoid, sigmoid_kernel
from npulab import storage
from npulab.errors import InputError


@pytest.fixture
def x():
    device = npulab.setup("cpu")
    return torch.randn(5000, device=device)


def test_profile_gives_values_and_an_estimate(x):
    result = npulab.profile(sigmoid, x, BLOCK_SIZE=2048)
    torch.testing.assert_close(result.output, x.sigmoid())
    assert (result.kernel, result.provenance, result.block_dim) == (
        "sigmoid_kernel",
        "estimated",
        3,
    )
    assert result.band_us[0] < result.cold_us < result.band_us[1]


def test_a_call_with_several_launches_lists_torch_operators_and_shared_tensors(x):
    result = npulab.profile(lambda: sigmoid(sigmoid(sigmoid(x)).view(-1) + 1))
    assert [(op.name, op.before) for op in result.untimed] == [("torch.add", 2)]
    assert [[t.storage for t in p.tensors] for p in result] == [[0, 1], [1, 2], [3, 4]]
    assert result.duration_us == pytest.approx(3 * result[0].duration_us)
    with pytest.raises(AttributeError, match=r"result\[0\]\.pipes"):
        _ = result.pipes


def test_torch_alone_has_no_time_on_cpu(x):
    assert npulab.trace(torch.sigmoid, x).duration_us is None
    with pytest.raises(InputError, match="launched no Triton kernel"):
        npulab.profile(torch.sigmoid, x)
    with pytest.raises(InputError, match="not a kernel"):
        npulab.profile(sigmoid_kernel, x)


def test_values_can_be_skipped(x):
    out = torch.zeros_like(x)
    assert npulab.profile(sigmoid_kernel[(5,)], x, out, 5000, 1024, 1024, values=False).duration_us
    assert not out.any()


def test_a_plain_launch_fails_where_it_would_on_a_board(x):
    with pytest.raises(npulab.MemoryOverflow, match="SUB_BLOCK_SIZE=24576"):
        sigmoid(x, 25000, 25000)


def test_a_launch_returns_its_ir_as_on_a_board(x):
    assert "tt.load" in sigmoid_kernel[(5,)](x, x.clone(), 5000, 1024, 1024).asm["ttir"]


def test_the_grid_limit_honours_the_vendors_switch(x, monkeypatch):
    wide = (sigmoid_kernel[(300, 300)], x, x, 5000, 1024, 1024)
    with pytest.raises(npulab.KernelError, match="300 × 300 = 90000"):
        npulab.profile(*wide, values=False)
    monkeypatch.setenv("TRITON_ALL_BLOCKS_PARALLEL", "1")
    assert npulab.profile(*wide, values=False).grid == (300, 300, 1)


def test_a_sweep_keeps_refusals_beside_results(x):
    sizes = [500, 5000, 25000]
    swept = npulab.sweep(sigmoid, x, BLOCK_SIZE=25000, SUB_BLOCK_SIZE=sizes, expected=x.sigmoid())
    assert [type(point.error) for point in swept] == [type(None)] * 2 + [npulab.MemoryOverflow]
    assert [point.settings["SUB_BLOCK_SIZE"] for point in swept.best()] == [5000, 500]
    with pytest.raises(npulab.KernelError, match="Wrong values"):
        npulab.sweep(sigmoid, x, BLOCK_SIZE=[1024], expected=x)
    with pytest.raises(InputError, match="given as lists"):
        npulab.sweep(sigmoid, x, BLOCK_SIZE=1024)


def test_a_saved_result_opens_whole(x, tmp_path):
    result = npulab.profile(lambda: sigmoid(x + 1))
    npulab.save(result, tmp_path / "结果.json")
    assert npulab.load(tmp_path / "结果.json") == result


def test_a_profile_saved_in_format_1_still_opens(root):
    document = json.loads((root / "tests/core/format_1.json").read_text())
    assert storage.to_document(storage.from_document(document)) == document


@pytest.mark.parametrize(
    ("document", "words"),
    [
        ({"format": 2, "profiles": []}, "newer npulab"),
        ({"format": 1, "profiles": [{"kernel": "k", "provenance": "guessed"}]}, "provenance"),
        ([1], "not a saved"),
    ],
)
def test_a_document_that_cannot_be_read_says_why(document, words):
    with pytest.raises(InputError, match=words):
        storage.from_document(document)


def test_published_figures_name_their_source():
    figure = npulab.published("sigmoid-977-blocks")
    assert (figure.provenance, figure.duration_us) == ("published", 43)
    assert "msprof" in figure.tools["source"]


def test_every_public_name_exists():
    assert all(getattr(npulab, name) is not None for name in npulab.__all__)


def test_importing_npulab_is_enough_for_torch_npu(tmp_path):
    script = tmp_path / "first.py"
    script.write_text(
        "import importlib.util, sys, npulab\n"
        "assert 'torch' not in sys.modules and not importlib.util.find_spec('torch_npu')\n"
        "import torch, torch_npu\n"
        "print(torch.ones(2).npu().sum().item(), torch_npu.npu.device_count())\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=False)
    assert done.stdout.endswith("2.0 1\n") and "Target cpu" in done.stdout, done.stderr
