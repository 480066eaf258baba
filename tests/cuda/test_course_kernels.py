"""The chapters' own kernels against torch on a real GPU, at shapes that divide by nothing."""

import functools

import pytest
import torch
import torch.nn.functional as F

from npulab.course import notebooks

chapter = functools.cache(notebooks.definitions)
TYPES = [torch.float32, torch.float16, torch.bfloat16]
each_type = pytest.mark.parametrize("dtype", TYPES, ids=str)
# The products round in half precision, where the reference does not.
ROUGHLY = {"rtol": 2e-2, "atol": 2e-2}


@pytest.fixture
def randn(gpu):
    torch.manual_seed(0)
    return functools.partial(torch.randn, device=gpu)


def test_first_kernels(randn):
    names, x, y, m = chapter("02_first_kernels"), randn(1003), randn(37), randn(9, 100)
    torch.testing.assert_close(names["negate"](x), -x)
    torch.testing.assert_close(names["negate_dealt"](x), -x)
    torch.testing.assert_close(names["column"](m.T, 3), m[3])
    torch.testing.assert_close(names["outer"](x, y), x.outer(y))
    torch.testing.assert_close(names["sum_exp"](names["sum_exp_kernel"], m), m.exp().sum(1))


def test_add_and_iterate(randn):
    names, x, y = chapter("03_chip_and_profiler"), randn(100_003), randn(100_003)
    torch.testing.assert_close(names["add"](x, y), x + y)
    torch.testing.assert_close(names["iterate"](x, 7, STEPS=2), (x * 0.75 + 1) * 0.75 + 1)


@each_type
def test_sigmoid(randn, dtype):
    names, x = chapter("04_sigmoid"), randn(100_003, dtype=dtype) * 30
    for out in [
        names["sigmoid"](x),
        names["sigmoid_tiled"](x, 25_000, 8192),
        names["sigmoid_share"](x, 25_000, 8192, multibuffer=False),
        names["sigmoid_fast"](x, cores=40),
    ]:
        torch.testing.assert_close(out, x.sigmoid())


@each_type
def test_layer_norm(randn, dtype):
    names = chapter("05_layer_norm")
    x, w, b = (randn(shape, dtype=dtype) for shape in [(131, 1000), 1000, 1000])
    expected = F.layer_norm(x.double(), [1000], w.double(), b.double()).to(dtype)
    for out in [
        names["layer_norm_int64"](x, w, b),
        names["layer_norm"](x, w, b),
        names["layer_norm_fast"](x, w, b, cores=40, BLOCK_N=1024),
    ]:
        torch.testing.assert_close(out, expected)


@each_type
def test_softmax(randn, dtype):
    names, x = chapter("06_softmax"), randn(131, 3001, dtype=dtype) * 20
    x[0, :2000] = -torch.inf
    for out in [
        names["softmax_naive"](x),
        names["softmax_three_pass"](x, BLOCK_SIZE=1024),
        names["softmax_online"](x, BLOCK_SIZE=1024),
        names["softmax_fast"](x, cores=40, BLOCK_N=4096),
        names["softmax_fast"](x, cores=40, BLOCK_N=1024),
    ]:
        torch.testing.assert_close(out, x.double().softmax(-1).to(dtype))


def test_matmul(randn):
    names, a, b = chapter("07_cube"), randn(301, 203).half(), randn(203, 515).half()
    expected = (a.double() @ b.double()).half()
    torch.testing.assert_close(names["tiled"](a, b), expected, **ROUGHLY)
    out = names["matmul"](a, b, 0.5, cores=7, BLOCK_N=128, BLOCK_K=64)
    torch.testing.assert_close(out, expected / 2, **ROUGHLY)


@pytest.mark.parametrize("cores", [None, 20])
@pytest.mark.parametrize("dtype", TYPES[1:], ids=str)
def test_flash_attention_with_padding(randn, dtype, cores):
    q, k, v = (randn(2, 3, 333, 64, dtype=dtype) for _ in "qkv")
    pads, place = torch.tensor([0, 70], dtype=torch.int32).cuda(), torch.arange(333).cuda()
    seen = (place <= place[:, None]) & (place >= pads.view(2, 1, 1, 1))
    scores = (q.double() @ k.double().mT / 8).masked_fill(~seen, -torch.inf)
    expected = scores.softmax(-1).nan_to_num() @ v.double()
    out = chapter("08_attention")["flash_attention"](q, k, v, pads, cores=cores, BLOCK_N=64)
    torch.testing.assert_close(out.double(), expected, **ROUGHLY)


def test_masked_softmax(randn):
    scores = randn(1, 2, 333, 333).half()
    hidden = torch.ones(333, 333, dtype=torch.bool).cuda().triu(1)
    expected = (scores.double() / 8).masked_fill(hidden, -torch.inf).softmax(-1).half()
    out = chapter("08_attention")["masked_softmax"](scores, None, 1 / 8)
    torch.testing.assert_close(out, expected)


@pytest.mark.parametrize("unroll", [False, True])
def test_silu(randn, unroll):
    x = randn(100_003)
    torch.testing.assert_close(chapter("09_compiler")["silu_trips"](x, 4, unroll), F.silu(x))


@pytest.mark.parametrize("ported", [False, True])
def test_ports(randn, ported):
    names, how = chapter("10_gpu_to_npu"), {"cores": 3, "PORTED": ported}
    x, table = randn(5003, 3), randn(256)
    index = torch.randint(8, (5003,), dtype=torch.int32).cuda()
    z, rows = x[:, :2].contiguous(), randn(9, 8192)
    for out, expected in [
        (names["portable"](x, cores=3), x.sigmoid()),
        (names["count"](index, **how), index.bincount().float()),
        (names["relu_"](x.clone(), **how), x.relu()),
        (names["power"](z, **how), z.square().sum(1)),
        (names["halve"](x, **how), x / 2),
        (names["look_up"](table, index, **how), table[index]),
        (names["add_rows"](rows, 3, PORTED=ported), rows.view(3, 3, -1).sum(0)),
    ]:
        torch.testing.assert_close(out, expected)


@pytest.mark.parametrize("block_m", [64, 128])
def test_hopper_flash(randn, block_m):
    q, k, v = (randn(2, 4, 384, 64).half() for _ in "qkv")
    expected = F.scaled_dot_product_attention(q.double(), k.double(), v.double(), is_causal=True)
    out = chapter("10_gpu_to_npu")["hopper_flash"](q, k, v, BLOCK_M=block_m, GROUP=4)
    torch.testing.assert_close(out.double(), expected, **ROUGHLY)


@each_type
def test_normalize(randn, dtype):
    x = randn(131, 128, dtype=dtype) * 300
    out = chapter("11_debug_and_ship")["normalize"](x, cores=40)
    torch.testing.assert_close(out, F.normalize(x.double(), dim=-1).to(dtype))


def test_the_half_precision_faults_of_chapter_11_are_real(randn):
    names, x = chapter("11_debug_and_ship"), randn(4, 100).half()
    assert not names["fails"](x) and names["fails"](x * 300)
    tenths = torch.full((2**19,), 0.1, device=x.device).half()
    exact, half = tenths.double().sum().item(), names["tl"].float16
    assert names["long_sum"](tenths).item() == pytest.approx(exact, rel=1e-3)
    assert names["long_sum"](tenths, half).item() < exact / 2
    assert names["long_sum"](tenths, half, kahan=True).item() == pytest.approx(exact, rel=1e-2)
