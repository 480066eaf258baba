"""torch_npu's operators, against torch's own or a sum worked another way."""

import math

import pytest
import torch
from torch.nn import functional
from torch.testing import assert_close

from npulab.errors import SetupError


@pytest.fixture
def ops():
    import torch_npu

    return torch_npu


def randn(*shape):
    return torch.randn(*shape, device="npu")


def test_norms(ops):
    (x, other), (gamma, beta) = randn(2, 3, 4, 8), randn(2, 4, 8)
    y, inverse = ops.npu_rms_norm(x, gamma)
    assert_close(y, functional.rms_norm(x, (4, 8), gamma, 1e-6))
    assert (inverse.shape, y.device.type) == ((3, 1, 1), "npu")
    assert_close(torch.ops.npu.npu_gemma_rms_norm(x, gamma - 1)[0], y)
    assert_close(ops.npu_add_rms_norm(x - other, other, gamma)[::2], (y, x))
    normed = ops.npu_add_layer_norm(x, other, gamma, beta)[0]
    assert_close(normed, functional.layer_norm(x + other, (4, 8), gamma, beta))


def test_swiglu_gates_with_the_first_half_and_its_quantised_form_with_the_second(ops):
    x = randn(3, 8)
    assert_close(ops.npu_swiglu(x), x[:, :4] * x[:, :4].sigmoid() * x[:, 4:])
    y, scale = ops.npu_swiglu_quant(x, quant_mode=1)
    assert (scale >= (y * scale[:, None] - functional.silu(x[:, 4:]) * x[:, :4]).abs().T).all()


def test_rotary_turns_pairs_as_complex_numbers(ops):
    x, angle = randn(1, 1, 3, 8), randn(1, 1, 3, 4)
    turned = torch.complex(x[..., ::2], x[..., 1::2]) * torch.polar(angle * 0 + 1, angle)
    each = angle.repeat_interleave(2, -1)
    paired = ops.npu_rotary_mul(x, each.cos(), each.sin(), "interleave")
    assert_close(paired, torch.view_as_real(turned).flatten(-2))
    twice = torch.cat((angle, angle), -1)
    halves = ops.npu_interleave_rope(x, twice.cos(), twice.sin())
    assert_close(halves, torch.cat((turned.real, turned.imag), -1))


def test_quantisation(ops):
    x = torch.tensor([[1.0, -2.0, 0.5], [4.0, 0.0, 1.0]], device="npu")
    y, scale = ops.npu_dynamic_quant(x)
    assert (y.tolist(), y.dtype) == ([[64, -127, 32], [127, 0, 32]], torch.int8)
    smooth, ends = torch.tensor([[1.0] * 3, [3.0] * 3]).npu(), torch.tensor([1, 2]).npu()
    grouped = ops.npu_dynamic_quant(x, smooth_scales=smooth, group_index=ends)[1]
    assert (grouped * 127).tolist() == pytest.approx([2, 12])
    assert ops.npu_dynamic_quant_asymmetric(x)[0][0].tolist() == [127, -128, 84]
    steps = torch.tensor([0.01, 0.5], device="npu")
    assert ops.npu_quantize(x, steps, None, torch.qint8, 0).tolist() == [[100, -128, 50], [8, 0, 2]]
    one = torch.ones(1, device="npu")
    assert ops.npu_anti_quant(y, one / 2, offset=one)[1].tolist() == [64, 0.5, 16.5]
    product = ops.npu_quant_matmul(y, y.T, scale, pertoken_scale=scale, output_dtype=torch.float16)
    assert_close(product.float(), x @ x.T, atol=0.05, rtol=0)


def test_gating(ops):
    x = torch.tensor([[5.0, -5.0, 2.0, 3.0], [0.0, 1.0, -1.0, -2.0]], device="npu")
    weights, experts, rows = ops.npu_moe_gating_top_k_softmax(x, None, 2)
    assert (experts.tolist(), rows.tolist()) == ([[0, 3], [1, 0]], [[0, 2], [1, 3]])
    assert_close(weights, x.softmax(-1).topk(2).values)
    settings = {"group_count": 2, "group_select_mode": 1, "norm_type": 1}
    weights, experts, _ = ops.npu_moe_gating_top_k(x, 2, routed_scaling_factor=3, **settings)
    assert experts.tolist() == [[3, 2], [1, 0]]
    assert weights.sum(1).tolist() == pytest.approx([3, 3])


def attention(q, k, v, **settings):
    return functional.scaled_dot_product_attention(q, k, v, scale=0.3, enable_gqa=True, **settings)


LAYOUTS = {
    "BNSD": lambda x: x,
    "BSND": lambda x: x.transpose(1, 2),
    "BSH": lambda x: x.transpose(1, 2).flatten(2),
    "SBH": lambda x: x.permute(2, 0, 1, 3).flatten(2),
    "TND": lambda x: x.transpose(1, 2).flatten(0, 1),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("mode", "diagonal"), [(2, 0), (3, 2)])
def test_causal_attention_in_each_layout(ops, layout, mode, diagonal):
    q, (k, v), laid = randn(2, 4, 3, 8), randn(2, 2, 2, 5, 8), LAYOUTS[layout]
    triangle = torch.ones(16, 16, device="npu").triu(1).bool()
    out, *_ = ops.npu_fusion_attention(
        *map(laid, (q, k, v)),
        4,
        layout,
        atten_mask=triangle,
        scale=0.3,
        sparse_mode=mode,
        actual_seq_qlen=[3, 6],
        actual_seq_kvlen=[5, 10],
    )
    seen = torch.ones(3, 5, device="npu").tril(diagonal).bool()
    assert_close(out, laid(attention(q, k, v, attn_mask=seen)))


def test_decoding_reads_pages_up_to_each_length(ops):
    q, (keys, values) = randn(2, 4, 1, 8), randn(2, 3, 4, 16)
    table = torch.tensor([[2, 0], [1, -1]], device="npu")
    settings = {"num_heads": 4, "num_key_value_heads": 2, "input_layout": "BNSD", "block_size": 4}
    out = ops.npu_incre_flash_attention(
        q, keys, values, actual_seq_lengths=[6, 3], block_table=table, scale_value=0.3, **settings
    )
    for batch, (pages, length) in enumerate((([2, 0], 6), ([1], 3))):
        k, v = (x[pages].view(1, -1, 2, 8)[:, :length].transpose(1, 2) for x in (keys, values))
        assert_close(out[batch], attention(q[batch][None], k, v)[0])


def test_the_log_of_the_sum_comes_when_asked_for(ops):
    q = torch.zeros(1, 5, 8, device="npu")
    log_sums = ops.npu_fused_infer_attention_score(q, q, q, softmax_lse_flag=True)[1]
    assert log_sums.flatten().tolist() == pytest.approx([math.log(5)] * 5)


def test_a_setting_that_is_not_written_is_refused_by_name(ops):
    x = randn(1, 2, 8)
    with pytest.raises(SetupError, match="dst_type"):
        ops.npu_dynamic_quant(x, dst_type=torch.quint4x2)
    with pytest.raises(SetupError, match="query_rope"):
        ops.npu_fused_infer_attention_score(x, x, x, query_rope=x, key_rope=None)
