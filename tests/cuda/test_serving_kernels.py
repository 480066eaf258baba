"""Chapter and lab 14's kernels against torch on a real GPU, at shapes that divide by nothing."""

import functools
import random
import runpy
from types import SimpleNamespace

import pytest
import torch
import triton

import npulab
from npulab.course import notebooks
from npulab.course.labs import catalogue, spec

chapter = functools.cache(notebooks.definitions)
each_type = pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16], ids=str)


@pytest.fixture
def page(gpu):
    torch.manual_seed(0)
    return SimpleNamespace(**chapter("14_serving"))


@each_type
@pytest.mark.parametrize("tokens", [1, 131])
def test_quantize(page, gpu, tokens, dtype):
    x = torch.randn(tokens, 2048, device=gpu, dtype=dtype)
    x[0] *= 50
    x[1:2] = 0
    q, scale = page.quantize(x, page.serving_kernel, cores=40, SATURATE=False)
    torch.testing.assert_close(scale, x.float().abs().amax(1) / 127, rtol=1e-6, atol=1e-9)
    assert (x.float() / scale[:, None] - q).abs().max() < 0.501


def test_compilations_counts_what_triton_compiles(page, gpu, monkeypatch):
    x = torch.zeros(49, 64, device=gpu)

    def serve(kernel):
        for tokens in range(1, 50):
            page.quantize(x[:tokens], kernel, cores=40, SATURATE=False)

    compiled = []
    monkeypatch.setattr(
        triton.knobs.runtime, "jit_post_compile_hook", lambda **_: compiled.append(1)
    )
    for names, expected in [([], 5), (["num_tokens", "share"], 1)]:
        kernel = triton.jit(page.quant_kernel.fn, do_not_specialize=names)
        compiled.clear()
        assert len(npulab.compilations(serve, kernel)) == expected
        assert not compiled
        serve(kernel)
        assert len(compiled) == expected


@each_type
def test_rope(page, gpu, dtype):
    new, cached = [1, 0, 131, 16, 7], [70, 9, 0, 300, 12]
    positions = [at for n, old in zip(new, cached, strict=True) for at in range(old, old + n)]
    x = torch.randn(sum(new), 8, 128, device=gpu, dtype=dtype)
    cos_sin = torch.randn(316, 128, device=gpu)
    cos, sin = cos_sin[positions][:, None].chunk(2, -1)
    a, b = x.float().chunk(2, -1)
    page.rope(x, cos_sin, *page.pack(new, cached, gpu), page.chunks_of(new, 20, gpu), 20, cores=3)
    torch.testing.assert_close(x, torch.cat([a * cos - b * sin, b * cos + a * sin], -1).to(dtype))


@each_type
@pytest.mark.parametrize(("splits", "BLOCK_N"), [(1, 128), (8, 64)])
def test_paged_decode(page, gpu, splits, BLOCK_N, dtype):
    batch = page.paged_batch([1009, 128, 1, 0, 129, 4099], gpu, dtype=dtype)
    out = page.paged_decode(*batch, splits, BLOCK_N=BLOCK_N)
    close = 2 * torch.finfo(dtype).eps
    torch.testing.assert_close(out.float(), page.decode_reference(*batch), rtol=close, atol=close)


@pytest.mark.parametrize("tokens", [1, 131])
def test_route_and_rank(page, gpu, tokens):
    logits = torch.randn(tokens, 64, device=gpu).mul(4).round()  # many equal scores
    top, experts = (t[:, :8] for t in logits.sort(descending=True, stable=True))
    ids, weights = page.route(logits)
    assert torch.equal(ids.long(), experts)
    torch.testing.assert_close(weights, top.softmax(1))
    for axis in (0, 1):
        ranks, starts = page.rank(ids, AXIS=axis)
        rows = (starts[ids] + ranks).flatten()
        assert torch.equal(rows.argsort(), ids.flatten().argsort(stable=True))


@pytest.mark.parametrize(
    ("name", "powers_of_two"),
    [
        ("smooth_quant", {}),
        ("biased_gating", {"experts": 128, "top_k": 4}),
        ("paged_window", {"heads": 12, "kv_heads": 3}),
    ],
)
def test_lab_solution(gpu, tmp_path, name, powers_of_two):
    exercise, file = catalogue.find(name), tmp_path / f"{name}.py"
    portable = exercise.solution.replace(', overflow_mode="saturate"', "")
    file.write_text(portable.replace("vector_cores())", "40)"), "utf-8")
    launcher = runpy.run_path(str(file))[exercise.spec.function]
    first, *_, last = exercise.spec.cases
    for case in (first, spec.draw(last, random.Random(0)) | powers_of_two):
        torch.manual_seed(0)
        inputs = exercise.spec.inputs(**case)
        out = launcher(*(t.to(gpu) if torch.is_tensor(t) else t for t in inputs))
        # Only paged_window's result is in half precision.
        close = 2 * torch.finfo(out.dtype).eps if torch.is_tensor(out) else 1e-6
        expected = exercise.spec.reference(*inputs)
        torch.testing.assert_close(out, expected, rtol=close, atol=close, check_device=False)
