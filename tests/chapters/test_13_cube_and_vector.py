"""What the chapter on cube and vector together, and its lab, claim."""

import inspect
import re
import runpy
from types import SimpleNamespace

import pytest
import torch

import npulab
from npulab.course import notebooks
from npulab.course.labs import catalogue
from npulab.course.labs.answers import Answer
from npulab.course.labs.check import check

ONLY_LOCAL = "limit_auto_multi_buffer_only_for_local_buffer"
PIECES = {"set_workspace_multibuffer": 4, "tile_mix_cube_loop": 2, "tile_mix_vector_loop": 4}
WIDE = {"BLOCK_M": 128, "BLOCK_N": 512, **PIECES}


@pytest.fixture(scope="module")
def page():
    npulab.setup("cpu")
    return SimpleNamespace(**notebooks.definitions("13_cube_and_vector"))


def empty(head_size=64):
    return [torch.empty(1, 20, 2048, head_size, dtype=torch.float16, device="npu")] * 3


def outline(page, cann, **options):
    """Loops and calls, without the addresses that vary from one compilation to the next."""
    hivm = npulab.compile(page.attention, *empty(), cann=cann, **options).hivm
    return re.findall(r"scf\.for|call @\w+", hivm)


@pytest.mark.parametrize("shape", [(1, 1, 64, 64), (3, 7, 192, 64)])
def test_attention_agrees_with_torch_on_strided_input(page, shape):
    torch.manual_seed(0)
    q, k, v = torch.randn(3, *shape).half().mT.contiguous().mT
    expected = torch.nn.functional.scaled_dot_product_attention(q.float(), k.float(), v.float())
    out = page.attention(q.npu(), k.npu(), v.npu())
    torch.testing.assert_close(out.cpu().float(), expected, atol=2e-3, rtol=2e-3)


def test_attention_refuses_a_length_that_its_tiles_do_not_divide(page):
    with pytest.raises(AssertionError):
        page.attention(*torch.empty(3, 1, 1, 97, 64, dtype=torch.float16, device="npu"))


@pytest.mark.parametrize("n", [1, 331])
def test_silu_agrees_with_torch_when_no_size_divides_another(page, n):
    x, out = torch.linspace(-9, 9, n), torch.empty(n, device="npu")
    page.silu_kernel[(-(-n // 104),)](x.npu(), out, n, 104, 32)
    torch.testing.assert_close(out.cpu(), torch.nn.functional.silu(x))


@pytest.mark.parametrize("cann", ["8.5", "9.0", "9.1"])
def test_pieces_need_pipelining_and_a_product_that_fits_is_not_split(page, cann):
    assert outline(page, cann, tile_mix_vector_loop=4) == outline(page, cann)
    piped = outline(page, cann, set_workspace_multibuffer=2)
    assert piped.count("scf.for") == outline(page, cann).count("scf.for") + 4
    assert outline(page, cann, set_workspace_multibuffer=2, tile_mix_cube_loop=4) == piped


@pytest.mark.parametrize("cann", ["8.5", "9.0"])
def test_older_compilers_pipeline_only_when_the_limit_is_lifted(page, cann):
    limited = outline(page, cann, set_workspace_multibuffer=4, **{ONLY_LOCAL: True})
    assert limited == outline(page, cann)


@pytest.mark.parametrize("cann", ["9.0", "9.1"])
def test_the_hint_makes_room_in_l1_for_heads_of_128(page, cann, tmp_path, monkeypatch):
    monkeypatch.setenv("NPULAB_SEARCH_SECONDS", "0")
    options = WIDE | {"tile_mix_vector_loop": 8, "cann": cann}
    with pytest.raises(npulab.MemoryOverflow, match="L1"):
        npulab.compile(page.attention, *empty(128), **options)
    hint = 'tl.compile_hint(acc, "hivm.tile_mix_cube_num", 2); m_i = m_new'
    kernel = inspect.getsource(page.attention_kernel.fn).replace("m_i = m_new", hint)
    file = tmp_path / "hinted.py"
    file.write_text(f"import triton\nimport triton.language as tl\n{kernel}", "utf-8")
    hinted = runpy.run_path(str(file))["attention_kernel"]
    monkeypatch.setitem(page.attention.__globals__, "attention_kernel", hinted)
    assert "mma_tile" in npulab.compile(page.attention, *empty(128), **options).hivm


def reasons(name, edits, folder):
    npulab.setup("cpu")
    exercise, file = catalogue.find(name), folder / f"{name}.py"
    source = exercise.solution
    for old, new in edits.items():
        assert old in source
        source = source.replace(old, new)
    file.write_text(source, "utf-8")
    result = check(exercise, Answer(file, {str(file): source}), seed=1)
    return [reason for verdict in result.verdicts.values() for reason in verdict.reasons]


@pytest.mark.parametrize(
    ("name", "edits", "reason"),
    [
        ("flash_loop", {'float("-inf"), tl.float32': "0.0, tl.float32"}, "wrong-values"),
        ("flash_loop", {"tl.minimum(start_m + BLOCK_M + n_k - n_q, n_k)": "n_k"}, "bytes"),
        ("linear_attention", {"BT, BV = 64, D": "BT, BV = 64, 64"}, "bytes"),
    ],
)
def test_the_lab_fails_a_tempting_answer(name, edits, reason, tmp_path):
    assert reason in reasons(name, edits, tmp_path)
