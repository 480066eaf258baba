"""Timers, statistics, the profiler and graphs, with no board."""

import math

import pytest
import torch
import triton
import triton.language as tl

import npulab
from npulab.emulator.standin import notes
from npulab.errors import SetupError


@triton.jit
def increase(x):
    at = tl.program_id(0) * 64 + tl.arange(0, 64)
    tl.store(x + at, tl.load(x + at) + 1)


def test_each_timer_gives_the_estimate_and_says_so(capsys):
    from triton.backends.ascend.testing import do_bench_npu

    notes.take_all()
    x = torch.zeros(128, device="npu")

    def call():
        increase[(2,)](x)

    ms = pytest.approx((us := npulab.profile(call).duration_us) / 1000)
    assert triton.testing.do_bench(call) == ms
    assert triton.testing.do_bench(call, quantiles=(0.5, 0.2, 0.8)) == [ms] * 3
    assert do_bench_npu([call, call]) == [ms] * 2
    assert triton.testing.do_bench_npu(call) == pytest.approx(us)
    start, end = (torch.npu.Event(enable_timing=True) for _ in range(2))
    start.record()
    call(), call()
    end.record()
    assert start.elapsed_time(end) / 2 == ms
    assert capsys.readouterr().err.count("estimates, not measurements") == 1
    assert math.isnan(triton.testing.do_bench(x.sum))
    assert "launches no Triton kernel" in capsys.readouterr().err


def test_a_saved_benchmark_table_is_labelled(tmp_path):
    bench = triton.testing.Benchmark(["n"], [1, 2], "kind", ["t"], ["Triton"], "times", {})

    @triton.testing.perf_report(bench)
    def times(n, kind):
        x = torch.zeros(64 * n, device="npu")
        return triton.testing.do_bench(lambda: increase[(n,)](x))

    table = times.run(save_path=str(tmp_path), return_df=True)
    assert (table["Triton"] > 0).all()
    assert "Triton (estimated)" in (tmp_path / "times.csv").read_text()


def test_a_graph_does_its_work_at_each_replay_and_not_before():
    x, graph = torch.zeros(64, device="npu"), torch.npu.NPUGraph()
    with torch.npu.graph(graph):
        assert torch.npu.is_current_stream_capturing()
        increase[(1,)](x)
        y = x * 10
        increase[(1,)](y[:64])
    assert (x == 0).all()
    x.fill_(4)
    graph.replay()
    graph.replay()
    assert (x[0].item(), y[0].item()) == (6, 61)


def test_memory_statistics_follow_the_tensors():
    torch.npu.reset_peak_memory_stats()
    before = torch.npu.memory_allocated()
    x = torch.empty(2**24, device="npu")
    assert torch.npu.memory_allocated() >= x.nbytes
    del x
    assert torch.npu.memory_allocated() <= before
    assert torch.npu.max_memory_allocated() >= 2**26


def test_the_profiler_runs_the_code_and_writes_nothing(tmp_path, capsys):
    import torch_npu

    notes.take_all()
    profiler, x = torch_npu.profiler, torch.zeros(64, device="npu")
    with profiler.profile(
        activities=[profiler.ProfilerActivity.NPU],
        on_trace_ready=profiler.tensorboard_trace_handler(tmp_path),
        experimental_config=profiler._ExperimentalConfig(profiler.ProfilerLevel.Level1),
    ) as running:
        increase[(1,)](x)
        running.step()
    assert (x[0].item(), list(tmp_path.iterdir())) == (1, [])
    assert "recorded nothing" in capsys.readouterr().err


def test_cann_s_packages_answer_for_the_chosen_chip():
    from tbe.common.platform import get_soc_spec

    assert (get_soc_spec("UB_SIZE"), get_soc_spec("VECTOR_CORE_CNT")) == (196608, 40)
    assert torch.npu.get_soc_version() == 223
    with pytest.raises(SetupError, match="UNZIP"):
        get_soc_spec("UNZIP")


def test_a_projects_compiled_operator_is_absent_to_a_probe_and_named_when_called():
    assert not hasattr(torch.ops.npu, "lightning")
    with pytest.raises(SetupError, match=r"torch\.ops\.npu\.lightning needs an Ascend board"):
        torch.ops.npu.lightning()


def test_a_tensor_can_be_shifted_within_itself():
    x = torch.arange(8.0, device="npu").view(2, 4)
    x[:, 1:].copy_(x[:, :-1])
    assert x.tolist() == [[0, 0, 1, 2], [4, 4, 5, 6]]


def test_a_large_half_product_keeps_its_type_device_and_gradient():
    x = torch.ones(256, 256, device="npu", dtype=torch.bfloat16, requires_grad=True)
    y = x @ x
    y.sum().backward()
    assert (y.dtype, y.device.type, y[0, 0].item(), x.grad[0, 0].item()) == (
        x.dtype,
        "npu",
        256,
        512,
    )


def test_do_bench_estimates_torchs_operators_as_the_baseline_does(capsys):
    notes.take_all()
    x = torch.zeros(2**22, device="npu")
    expected_us = npulab.baseline(torch.sigmoid, x).duration_us
    assert triton.testing.do_bench(x.sigmoid) * 1000 == pytest.approx(expected_us)
    assert "estimate from published times" in capsys.readouterr().err
    assert math.isnan(triton.testing.do_bench(lambda: x.sigmoid().cumsum(0)))
    assert "torch.cumsum" in capsys.readouterr().err


def _increased(x):
    assert x.device.type == "npu"
    increase[(1,)](y := x.clone())
    return y


@pytest.mark.filterwarnings("ignore:(?s).*Overriding a previously registered kernel")
def test_an_operator_that_a_project_replaces_runs_the_projects_kernel():
    x = torch.ones(64, device="npu")
    with torch.library._scoped_library("aten", "IMPL") as library:
        library.impl("neg", _increased, "PrivateUse1")
        assert (-x).tolist() == [2] * 64
        assert (-x.cpu()).tolist() == [-1] * 64
    assert (-x).tolist() == [-1] * 64


def test_a_custom_operator_for_the_device_alone_can_be_called():
    with torch.library._scoped_library("project", "DEF") as library:
        library.define("increased(Tensor x) -> Tensor")
        library.impl("increased", _increased, "PrivateUse1")
        result = torch.ops.project.increased(torch.ones(64, device="npu"))
    assert (result.device.type, result.tolist()) == ("npu", [2] * 64)


@tl.constexpr
def wide(dtype):
    return tl.int64 if dtype.is_int() else tl.float32


@triton.jit
def squared(x, out):
    kind: tl.constexpr = wide(x.type.element_ty)
    tl.store(out, tl.load(x).to(kind) * tl.load(x))


def test_a_python_function_marked_constexpr_reaches_the_compiler():
    out = torch.zeros(1, dtype=torch.int64, device="npu")
    npulab.profile(squared[(1,)], torch.tensor([2**20], dtype=torch.int32).npu(), out)
    assert out.item() == 2**40


def test_the_devices_generator_keeps_a_seed_and_an_offset():
    generator = torch.npu.default_generators[0]
    torch.manual_seed(7)
    state = generator.get_state()
    state.view(torch.int64)[1] += 4
    generator.set_state(state)
    assert generator.get_state().view(torch.int64).tolist() == [7, 4]
    torch.manual_seed(7)
    assert generator.get_state().view(torch.int64).tolist() == [7, 0]
