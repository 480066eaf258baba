"""What can be checked of the `cuda` target on any machine."""

import dataclasses

import pytest
import torch

import npulab
from npulab.api import published_figures
from npulab.errors import InputError, SetupError
from npulab.results import provenance_label
from npulab.targets import cuda

# The options that both back ends take, and that a GPU must therefore be given.
SHARED_OPTIONS = {
    *("debug", "sanitize_overflow", "num_warps", "num_ctas", "num_stages", "warp_size"),
    *("enable_fp_fusion", "allowed_dot_input_precisions", "max_num_imprecise_acc_default"),
    "extern_libs",
}


def test_triton_ascend_is_refused():
    pytest.importorskip("triton.backends.ascend")
    with pytest.raises(SetupError, match=r"triton-ascend.*GPU"):
        npulab.setup("cuda")


def test_a_machine_with_no_gpu_is_told_so(monkeypatch):
    monkeypatch.setattr(cuda.importlib.util, "find_spec", lambda name: None)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(SetupError, match="no NVIDIA GPU"):
        cuda.require_gpu(0)


def test_the_dropped_options_are_those_of_ascend_alone():
    ascend = pytest.importorskip("triton.backends.ascend.compiler")
    names = {field.name for field in dataclasses.fields(ascend.NPUOptions)}
    assert names - SHARED_OPTIONS == cuda.ASCEND_OPTIONS


@pytest.mark.parametrize(
    ("symbol", "name"),
    [
        ("softmax_kernel", "softmax_kernel"),
        ("void at::native::elementwise_kernel<4, at::F<float> >(int, F)", "elementwise_kernel"),
        ("void (anonymous namespace)::softmax_warp<float, 9>(float*)", "softmax_warp"),
        ("Memcpy DtoD (Device -> Device)", "Memcpy DtoD"),
    ],
)
def test_a_symbol_is_cut_down_to_its_name(symbol, name):
    assert cuda.short_name(symbol) == name


def test_a_stored_time_is_marked_as_the_gpus_and_cites_its_run():
    profile = npulab.published("gpu/softmax/middle/triton")
    assert provenance_label(profile.provenance, profile.target) == "measured (GPU)"
    assert profile.chip.startswith("NVIDIA") and "benchmarks/gpu.py" in profile.tools["source"]
    assert profile.tensors[0].shape == (4096, 4096) and "num_warps" in profile.constants
    with pytest.raises(InputError, match="gpu/softmax/middle/torch"):
        npulab.published("gpu/softmax")


def test_a_stored_run_of_a_newer_format_is_refused(monkeypatch, tmp_path):
    (tmp_path / "gpu.json").write_text('{"format": 2}')
    monkeypatch.setattr(published_figures, "DATA", tmp_path)
    with pytest.raises(InputError, match="newer npulab"):
        npulab.published("gpu/softmax/middle/triton")
