import copy
import io
import math
import pickle
import subprocess
import sys

import pytest
import torch
import triton
import triton.language as tl

from npulab.errors import SetupError
from npulab.launching import capture
from npulab.targets.support import resolver


@pytest.mark.parametrize(
    "make",
    [
        lambda: torch.ones(2, device="npu"),
        lambda: torch.tensor([1.0, 1.0], device="npu:0"),
        lambda: torch.full((2,), 1.0, device=torch.device("npu", 1)),
        lambda: torch.ones(2, device=torch.npu.current_device()),
        lambda: torch.ones(2).npu(),
        lambda: torch.ones(2).to("npu"),
        lambda: torch.ones(2).half().to(device="npu", dtype=torch.float32),
        lambda: torch.ones(2).to(torch.zeros(1).npu()),
        lambda: torch.ones_like(torch.zeros(2), device="npu"),
        lambda: torch.zeros(1).new_ones(2, device="npu"),
        lambda: torch.zeros(4).npu().exp().chunk(2)[0],
        lambda: torch.rand(2, device="npu", generator=torch.Generator("npu")).ceil(),
        lambda: copy.deepcopy(torch.ones(2).npu()),
    ],
)
def test_every_spelling_of_the_device(make):
    x = make()
    assert (x.is_npu, x.device, x.tolist()) == (True, torch.device("npu:0"), [1, 1])
    assert (x.cpu().is_npu, x.cpu().device.type) == (False, "cpu")
    assert repr(x) == f"{x}" == "tensor([1., 1.], device='npu:0')"


def test_the_default_device():
    with torch.device("npu"):
        assert torch.ones(2).is_npu
    with torch.device("meta"):
        assert torch.ones(2).is_meta


def test_moving_copies_and_staying_does_not():
    host = torch.zeros(2)
    x = host.npu()
    x.npu().add_(1)
    x.cpu().add_(1)
    assert (host.tolist(), x.tolist()) == ([0, 0], [1, 1])


def test_operations_that_only_the_cpu_refuses():
    x = torch.zeros(1, dtype=torch.int32, device="npu")
    x[0] = 2**31
    assert x.item() == -(2**31)
    assert torch.rand(2, dtype=torch.int32, device="npu").tolist() == [0, 0]
    flags = torch.tensor([True, False], device="npu")
    assert (flags // flags[0]).tolist() == [True, False]
    with pytest.raises(RuntimeError, match="must match"):
        flags + torch.ones(3, device="npu")


def test_modules_gradients_and_saving_work_on_the_device():
    layer = torch.nn.Linear(2, 1).npu()
    layer(torch.ones(2, device="npu")).sum().backward()
    assert layer.weight.is_npu
    torch.testing.assert_close(layer.weight.grad, torch.ones(1, 2, device="npu"))
    file = io.BytesIO()
    torch.save(layer.state_dict(), file)
    file.seek(0)
    assert torch.equal(torch.load(file)["weight"], layer.weight)
    with torch.autocast("npu"):
        assert layer(torch.ones(2, device="npu")).dtype == torch.float16
    assert copy.deepcopy(layer).weight.is_npu
    assert not layer.cpu().weight.is_npu


def test_properties_follow_the_chip():
    driver = triton.runtime.driver.active
    for chip, cores in (("Ascend910B1", 48), ("Ascend910B3", 40)):
        resolver.start("cpu", chip)
        assert driver.utils.get_device_properties(0)["num_vectorcore"] == cores
        assert torch.npu.get_device_properties(0).vector_core_num == cores
        assert driver.get_current_target().arch == torch.npu.get_device_name() == chip


def test_what_needs_a_board_is_refused_at_the_callers_line():
    import torch_npu
    from torch_npu.contrib.module import LinearQuant

    x = torch.ones(1, 1, 2, 2, device="npu")
    for call in (
        lambda: torch_npu.npu_ffn(x, x),
        lambda: torch.ops.npu.npu_ffn(x, x),
        lambda: torch_npu.npu_fusion_attention(x, x, x, 1, "BNSD", keep_prob=0.5),
        lambda: LinearQuant(2, 2),
    ):
        with pytest.raises(SetupError, match="needs an Ascend board") as caught:
            call()
        assert caught.value.location.line == call.__code__.co_firstlineno


def test_fused_attention_hides_what_its_mask_marks():
    import torch_npu

    q, k, v = torch.randn(3, 1, 2, 5, 4, device="npu")
    hidden = torch.ones(5, 5, device="npu").triu(1).bool()
    out = torch_npu.npu_fusion_attention(q, k, v, 2, "BNSD", atten_mask=hidden, scale=0.3)[0]
    scores = (q @ k.mT * 0.3).masked_fill(hidden, -math.inf)
    torch.testing.assert_close(out, scores.softmax(-1) @ v)


@triton.jit
def add_block(out_ptr, BLOCK: tl.constexpr):
    tl.atomic_add(out_ptr, BLOCK)


@pytest.mark.parametrize(
    ("rank", "winner"),
    [
        (lambda launches: math.inf, 8),
        (lambda launches: {8: math.inf, 16: 2, 32: 3}[launches[0].constants["BLOCK"]], 16),
    ],
)
def test_autotuning_ranks_configs_and_runs_the_winner_alone(rank, winner, monkeypatch):
    libentry = pytest.importorskip("triton.runtime.libentry").libentry

    monkeypatch.setattr(capture.runner(), "rank", rank)
    configs = [triton.Config({"BLOCK": size}) for size in (8, 16, 32)]
    kernel = libentry()(triton.autotune(configs, key=[])(add_block))
    out, seen = torch.zeros(1, device="npu"), []
    with capture.watching(capture.Watcher(seen.append)):
        kernel[(1,)](out)
        kernel[(1,)](out)
    assert out.item() == 2 * winner
    assert [launch.constants["BLOCK"] for launch in seen] == [winner, winner]


def test_the_pytest_plugin_runs_an_unmodified_test(tmp_path):
    (tmp_path / "test_mine.py").write_text(
        "import sys, torch, torch_npu, triton, triton.language as tl\n"
        "from torch_npu.contrib import transfer_to_npu\n"
        "@triton.jit\n"
        "def fill(out): tl.store(out, 7)\n"
        "def test_fill():\n"
        "    out = torch.zeros(1, device='cuda').cuda()\n"
        "    fill[(1,)](out)\n"
        "    torch.cuda.synchronize()\n"
        "    assert out.is_npu and out.item() == 7 and 'torch._dynamo' not in sys.modules\n"
    )
    command = [sys.executable, "-m", "pytest", "-q", "-p", "npulab.emulator"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "1 passed" in result.stdout, result.stdout + result.stderr


def test_one_number_on_the_device_formats_as_a_number():
    assert f"{torch.tensor(0.125, device='npu'):.2e}" == "1.25e-01"


def test_a_saved_tensor_loads_onto_the_device(tmp_path):
    torch.save({"x": torch.arange(3)}, tmp_path / "x.pt")
    x = torch.load(tmp_path / "x.pt", map_location="npu:0")["x"]
    assert (x.device.type, x.tolist()) == ("npu", [0, 1, 2])
    assert torch.load(tmp_path / "x.pt")["x"].device.type == "cpu"


@pytest.mark.parametrize("device", ["npu", "cpu"])
def test_a_backward_pass_stays_on_its_device(device):
    seen = []

    class Double(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            return 2 * x

        @staticmethod
        def backward(ctx, gradient):
            seen.append(torch.empty_like(gradient).device.type)
            return 2 * gradient

    x = torch.ones(2, device=device, requires_grad=True)
    Double.apply(x).sum().backward()
    assert (seen, x.grad.tolist()) == ([device], [2, 2])


def test_other_ways_of_moving_reach_the_device():
    x = torch.ones(2, dtype=torch.float16).pin_memory().to("npu", non_blocking=True)
    x.record_stream(torch.npu.current_stream())
    moved = torch.ones(2, dtype=torch.float16).type_as(x)
    assert (moved.device.type, x.type_as(torch.ones(1)).device.type) == ("npu", "cpu")


@pytest.mark.parametrize(
    "make",
    [
        lambda: torch.empty(2, pin_memory=True).fill_(1),
        lambda: torch.tensor([1.0, 1.0], pin_memory=True),
        lambda: torch.ones_like(torch.zeros(2), pin_memory=True),
        lambda: torch.zeros(1).npu().new_ones(2, device="cpu", pin_memory=True),
    ],
)
def test_pinned_memory_is_plain_host_memory(make):
    x = make()
    assert (x.device.type, x.to("npu", non_blocking=True).tolist()) == ("cpu", [1, 1])


def test_autocast_multiplies_in_half_precision():
    x = torch.ones(2, 2, device="npu")
    with torch.npu.amp.autocast():
        assert ((x @ x).dtype, (x @ x).device.type) == (torch.float16, "npu")
    with torch.npu.amp.autocast(dtype=torch.bfloat16):
        assert (x @ x).dtype == torch.bfloat16
    with torch.npu.amp.autocast(False):
        assert (x @ x).dtype == torch.float32


def test_the_rest_of_amp_is_refused_by_name():
    with pytest.raises(SetupError, match=r"amp\.custom_fwd needs an Ascend board"):
        torch.npu.amp.custom_fwd(cast_inputs=torch.float32)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_torch_s_constructors_can_still_be_scripted_and_pickled():
    def two(x):
        return torch.ones(1) + torch.tensor([1.0]) + torch.zeros_like(x) + x.new_zeros(1)

    assert torch.jit.script(two)(torch.ones(1)).item() == 2
    assert pickle.loads(pickle.dumps(torch.zeros)) is torch.zeros
