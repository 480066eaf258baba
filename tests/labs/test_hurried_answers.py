"""Wrong answers that no mutant stands for: each is right on the inputs that come to mind first."""

import pytest

from labs.test_other_answers import checked, edited
from npulab.course.labs import catalogue
from npulab.course.labs.mutation.survival import Gauntlet

NEW_MAXIMUM = "tl.maximum(m_i, tl.max(x, axis=0))"
WEIGHTS = "        p = tl.exp(s"
HURRIED = {
    "no row is wider than the one shown": ("ragged_rows", {"= n_cols\n": "= min(n_cols, 960)\n"}),
    "no window is longer than the timed one": ("sliding_window", {"- window + 1": "- 256"}),
    "no more than eight experts are chosen": (
        "biased_gating",
        {"range(TOP_K)": "range(min(TOP_K, 8))"},
    ),
    "the gap between rows is fixed": ("smooth_quant", {"x.stride(0)": "hidden + 48"}),
    "the first tile has the largest logit": (
        "logsumexp",
        {NEW_MAXIMUM: f"tl.where(m_i > LOWEST, m_i, {NEW_MAXIMUM})"},
    ),
    "the first tile has the largest score": (
        "flash_loop",
        {WEIGHTS: f"        m_new = m_i if start_n > 0 else m_new\n{WEIGHTS}"},
    ),
    "the newest key never starts a tile": (
        "flash_loop",
        {"range(0, end,": "range(0, tl.minimum(start_m + BLOCK_M + n_k - n_q - 1, n_k),"},
    ),
    "the oldest key never ends a page": ("paged_window", {"begin // PAGE": "(begin + 1) // PAGE"}),
    "scores and sinks are not far below zero": (
        "paged_window",
        {
            "tl.load(sinks_ptr + heads)": "tl.zeros((GROUP,), tl.float32)",
            "tl.full((GROUP,), 1.0, tl.float32)": "tl.exp(tl.load(sinks_ptr + heads))",
        },
    ),
    "keys that differ are far apart": ("biased_gating", {"+ bias\n": "+ bias - 2e-7 * experts\n"}),
    "no token's scores are all tiny": ("biased_gating", {"tl.sum(top,": "tl.sum(top + 1e-20,"}),
    "a row is zero or far above the floor": (
        "smooth_quant",
        {"tl.maximum(tl.max(peaks, 0), 1e-6)": "(tl.max(peaks, 0) + 1e-6)"},
    ),
    "no program gets rows that differ in size": (
        "logsumexp",
        {
            "        m_i = LOWEST": "        pass",
            "    for row in": "    m_i = LOWEST\n    for row in",
        },
    ),
    "the last tile is never full": (
        "long_row_sum",
        {"cols < n_cols": "cols < n_cols - (n_cols % BLOCK_SIZE == 0) * BLOCK_SIZE"},
    ),
    "the last tile is never one element": ("mystery_a", {"(first, n,": "(first, n - 1,"}),
    "rounding each share up leaves room for the remainder": (
        "gelu",
        {
            "(n, 1024 * vector_cores())": "(max(n // vector_cores(), 1), 1024)",
            "(triton.cdiv(n, share),)": "(min(triton.cdiv(n, share), vector_cores()),)",
        },
    ),
    "there are no more tiles than cores": (
        "scale",
        {"x.numel() // BLOCK_SIZE": "min(x.numel() // BLOCK_SIZE, 48)"},
    ),
    "the input is a vector": ("silu_in_place", {"x.numel()": "len(x)"}),
    "rounding before the activation does no harm": (
        "fused_linear",
        {"y = acc *": "acc = acc.to(out_ptr.dtype.element_ty).to(tl.float32)\n        y = acc *"},
    ),
    "the state may be as narrow as the inputs": (
        "linear_attention",
        {"b_h += tl": "b_h = b_h.to(b_k.dtype).to(tl.float32) + tl"},
    ),
    "no shape comes twice": (
        "bias_grad",
        {
            "def bias_grad(": "KEPT = {}\ndef bias_grad(",
            "out = dy.new_zeros(": "out = KEPT.setdefault(dy.shape, dy.new_zeros(",
            "dtype=torch.float32)": "dtype=torch.float32))",
        },
    ),
    "program 0 runs first": (
        "bias_grad",
        {
            "new_zeros": "new_empty",
            "    for row in": (
                "    if tl.program_id(0) == 0:\n"
                "        tl.store(out_ptr + cols, partial, mask)\n"
                "    for row in"
            ),
        },
    ),
}


@pytest.mark.parametrize("assumption", HURRIED)
def test_an_answer_fails_that_assumes(assumption):
    name, edits = HURRIED[assumption]
    gauntlet = Gauntlet(catalogue.find(name), seeds=[1])
    assert gauntlet.fate(edited(name, "solution", edits)) == "killed"


def test_a_shortcut_in_the_timed_case_alone_fails(tmp_path):
    shortcut = "if n_rows > 1000:\n            variance = tl.sum(x * x, 1) / N - mean * mean"
    edits = {"tl.store(": f"{shortcut}\n        tl.store("}
    values = checked("row_variance", "solution", edits, tmp_path).verdicts["values"]
    assert "wrong-values" in values.reasons
    assert "rows=3200" in values.message
