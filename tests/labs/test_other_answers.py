"""Answers unlike ours: sound ones pass, and the tempting ones fail as the explanations say."""

import pytest

from npulab.course.labs import catalogue, example
from npulab.course.labs.answers import Answer
from npulab.course.labs.check import check, solution_of
from npulab.errors import InputError
from npulab.launching import later_releases

GELU_BODY = """\
    offsets = tl.program_id(0) * BLOCK_SIZE + tl.arange(0, BLOCK_SIZE)
    mask = offsets < n
    x = tl.load(x_ptr + offsets, mask=mask)
    tl.store(out_ptr + offsets, gelu_of(x.to(tl.float32)), mask=mask)
"""
GELU_DEALT_OUT = """\
    for tile in range(tl.program_id(0), tl.cdiv(n, BLOCK_SIZE), tl.num_programs(0)):
        at = tile * BLOCK_SIZE + tl.arange(0, BLOCK_SIZE)
        tl.store(out_ptr + at, gelu_of(tl.load(x_ptr + at, at < n).to(tl.float32)), at < n)
"""
SWIGLU_FLAT = """\
    across = tl.cdiv(n_cols, SUB_BLOCK_SIZE)
    for task in range(tl.program_id(0), n_rows * across, tl.num_programs(0)):
        row = task // across
        j = task % across * SUB_BLOCK_SIZE + tl.arange(0, SUB_BLOCK_SIZE)
        g = tl.load(x_ptr + row * 2 * n_cols + j, j < n_cols).to(tl.float32)
        u = tl.load(x_ptr + (row * 2 + 1) * n_cols + j, j < n_cols).to(tl.float32)
        tl.store(out_ptr + row * n_cols + j, g * u / (1 + tl.exp(-g)), j < n_cols)
"""
MERGED_PAIRS = """\
        m = LOWEST
        d = 0.0
        for i in range(tl.cdiv(n_cols, BLOCK_SIZE)):
            j = i * BLOCK_SIZE + tl.arange(0, BLOCK_SIZE)
            x = tl.load(row_ptr + j, j < n_cols, -float("inf")).to(tl.float32)
            tile_m = tl.maximum(tl.max(x), LOWEST)
            tile_d = tl.sum(tl.exp(x - tile_m))
            both = tl.maximum(m, tile_m)
            d = d * tl.exp(m - both) + tile_d * tl.exp(tile_m - both)
            m = both
        tl.store(out_ptr + row, tl.log(d) + m)
"""
TWO_PASSES = """\
        m = LOWEST
        d = 0.0
        for first in range(0, n_cols, BLOCK_SIZE):
            j = first + tl.arange(0, BLOCK_SIZE)
            x = tl.load(row_ptr + j, j < n_cols, -float("inf")).to(tl.float32)
            m = tl.maximum(m, tl.max(x))
        for first in range(0, n_cols, BLOCK_SIZE):
            j = first + tl.arange(0, BLOCK_SIZE)
            d += tl.sum(tl.exp(tl.load(row_ptr + j, j < n_cols, -float("inf")).to(tl.float32) - m))
        tl.store(out_ptr + row, tl.log(d) + m)
"""
LINEAR_BY_SUMS = """\
        y = tl.zeros([BLOCK_M, BLOCK_N], dtype=tl.float32)
        for step in range(tl.cdiv(K, BLOCK_K)):
            k = step * BLOCK_K + tl.arange(0, BLOCK_K)
            a = tl.load(x_ptr + rows * K + k[None, :], (rows < M) & (k[None, :] < K), 0.0)
            b = tl.load(w_ptr + k[:, None] * N + cols, (k[:, None] < K) & (cols < N), 0.0)
            y += tl.dot(a, b)
        j = tile % across * BLOCK_N + tl.arange(0, BLOCK_N)
        y = y + tl.load(bias_ptr + j, j < N)[None, :]
        tl.store(out_ptr + rows * N + cols, y / (1 + tl.exp(-y)), (rows < M) & (cols < N))
"""
WINDOW_START = "tl.maximum(first - window, 0)"
ZEROED_AFTERWARDS = """care_padding=False)
        x = tl.where(cols.to(tl.float32) < n_cols, x.to(tl.float32), 0.0)"""
A_PROGRAM_A_QUERY_HEAD = {
    "(batch * kv_heads,)": "(batch * heads,)",
    "= tl.program_id(0)": "= tl.program_id(0) // group",
    "kv_head * group + rows": "tl.program_id(0) + rows",
    "rows < group": "rows < 1",
}
STORE_IF_LARGER = "if mine > tl.load(peak_ptr):\n        tl.store("
GAP = "the gap"
SWIGLU_TILE = "tile = 16_384"
BIAS = "        acc += tl.load(bias_ptr + cols, mask=cols < N, other=0.0).to(tl.float32)\n"

SOUND = [
    ("add_tail", "solution", {"4096": "1024"}),
    ("crop", "solution", {"ROWS=16, COLS=512": "ROWS=8, COLS=256"}),
    ("logsumexp", "solution", {"12288": "8192"}),
    ("grouped_query", "solution", {"BLOCK_N=256": "BLOCK_N=128"}),
    ("running_peak", "solution", {"min(vector_cores(), ": "min(3 * vector_cores(), "}),
    (
        "mystery_a",
        "starter",
        {
            "programs = 8": "programs = 80",
            "= 0\n": "= 2 * 4 * 2**22 / 2**20\n",
            '"?"': '"idle-cores"',
        },
    ),
    ("mystery_b", "solution", {"= 4096": "= 2000"}),
    (
        "mystery_c",
        "solution",
        {
            "tl.zeros([BLOCK_SIZE], dtype=tl.float32)": (
                "tl.load(x_ptr + cols, mask).to(tl.float32)"
            ),
            "range(n_rows)": "range(1, n_rows)",
        },
    ),
    (
        "gelu",
        "starter",
        {GELU_BODY: GELU_DEALT_OUT, "triton.cdiv(n, 1024)": "vector_cores()", "=1024": "=4096"},
    ),
    ("silu_in_place", "starter", {"1024": "SUB_BLOCK_SIZE"}),
    ("silu_in_place", "starter", {"offsets < n": "offsets < end"}),
    ("swiglu", "starter", {GAP: SWIGLU_FLAT, SWIGLU_TILE: "tile = 3584"}),
    (
        "partial_rms_norm",
        "starter",
        {
            "used = cols < n_used": (
                "h = tl.load(x_ptr + offsets, cols < n_used, 0.0).to(tl.float32)"
            ),
            "tl.where(used, x * x, 0.0)": "h * h",
        },
    ),
    (
        "head_rms_norm",
        "starter",
        {"cols % HEAD_DIM).reshape(HEADS, HEAD_DIM)": "tl.arange(0, HEAD_DIM))"},
    ),
    (
        "add_rms_norm",
        "solution",
        {
            "min(6144 // BLOCK_N, 64)": "triton.next_power_of_2(4096 // BLOCK_N + 1) // 2",
            "* tl.rsqrt(": "/ tl.sqrt(",
        },
    ),
    ("logsumexp", "starter", {GAP: MERGED_PAIRS}),
    (
        "cross_entropy",
        "solution",
        {
            "if label >= 0:": "if label != -100:",
            "tl.load(row_ptr + label)": "tl.sum(tl.load(row_ptr + label + tl.arange(0, 1)))",
        },
    ),
    (
        "split_softmax",
        "starter",
        {"1.175494351e-38": "-1e30"},
    ),
    ("narrow_matmul", "starter", {"32, 64, 256": "256, 128, 192"}),
    ("fused_linear", "starter", {GAP: LINEAR_BY_SUMS, "64, 64, 64": "128, 128, 256"}),
    ("sliding_window", "starter", {"begin = 0": f"begin = {WINDOW_START} // BLOCK_N * BLOCK_N"}),
    ("ragged_rows", "starter", {"other=0.0).to(tl.float32)": ZEROED_AFTERWARDS}),
    ("short_list", "solution", {"1024}": "2048}", '"BLOCK_M": 256': '"BLOCK_M": 128'}),
    ("head_gate", "solution", {"8192 // D": "64"}),
    ("row_variance", "starter", {"mean = ": "x -= tl.max(x, 1)[:, None]\n        mean = "}),
    (
        "signal_delay",
        "starter",
        {"range(0, n,": "range(lag, n,", "(source >= 0) & ": "", "empty_like": "zeros_like"},
    ),
    (
        "linear_attention",
        "solution",
        {
            "        b_o *= scale\n": "",
            "tl.trans(b_k))": "tl.trans(b_k)) * scale",
            "tl.trans(b_k), b_v)": "tl.trans(b_k), b_v) * scale",
        },
    ),
    (
        "paged_window",
        "solution",
        {
            "m_i = tl.load(sinks_ptr + heads)": "m_i = tl.full((GROUP,), -1e30, tl.float32)",
            "(GROUP,), 1.0,": "(GROUP,), 0.0,",
            "tl.store(": "l_i += tl.exp(tl.load(sinks_ptr + heads) - m_i)\n    tl.store(",
        },
    ),
]
TEMPTING = [
    ("mystery_a", "starter", {"8192": "12288"}, "too-few-blocks"),
    ("mystery_b", "starter", {"(vector_cores(),)": "(4 * vector_cores(),)"}, "small-transfers"),
    ("mystery_c", "starter", {"4096": "8192"}, "bytes"),
    ("gelu", "solution", {"8192": "16384"}, "double-buffering-lost"),
    ("gelu", "starter", {"1024": "24576"}, "blocks"),
    ("silu_in_place", "starter", {"=8192": "=1024"}, "small-transfers"),
    ("swiglu", "starter", {GAP: SWIGLU_FLAT}, "double-buffering-lost"),
    (
        "partial_rms_norm",
        "solution",
        {"cols.to(tl.float32)": "cols.to(tl.float16)"},
        "wrong-values",
    ),
    (
        "partial_rms_norm",
        "solution",
        {"cols < n_cols": "cols.to(tl.float32) < n_cols"},
        "out-of-bounds",
    ),
    (
        "head_rms_norm",
        "starter",
        {"cols % HEAD_DIM": "cols - cols // HEAD_DIM * HEAD_DIM"},
        "elementwise",
    ),
    ("add_rms_norm", "solution", {"6144": "1"}, "small-transfers"),
    ("add_rms_norm", "solution", {"max(1, min(6144 // BLOCK_N, 64))": "16"}, "ub-block"),
    (
        "add_rms_norm",
        "solution",
        {"h * h": "(h * h).to(tl.float16).to(tl.float32)"},
        "wrong-values",
    ),
    ("logsumexp", "starter", {GAP: TWO_PASSES}, "bytes"),
    ("logsumexp", "solution", {"m_i = LOWEST": 'm_i = -float("inf")'}, "not-finite"),
    ("cross_entropy", "solution", {"if label >= 0:": "if True:"}, "out-of-bounds"),
    ("split_softmax", "starter", {"/ l_i,": "/ (l_i + 1e-9),"}, "wrong-values"),
    (
        "split_softmax",
        "starter",
        {"tl.maximum(tl.max(x, axis=0), LOWEST)": "tl.max(x)"},
        "not-finite",
    ),
    ("narrow_matmul", "starter", {"32, 64, 256": "128, 256, 256"}, "bytes"),
    (
        "fused_linear",
        "solution",
        {BIAS: "    " + BIAS, "128, 128, 256": "64, 64, 64"},
        "wrong-values",
    ),
    ("fused_linear", "solution", {"128, 128, 256": "64, 64, 64"}, "bytes"),
    (
        "sliding_window",
        "solution",
        {"first - window + 1": "first + BLOCK_M - window"},
        "not-finite",
    ),
    ("grouped_query", "solution", {"out, mask=rows < group": "out"}, "out-of-bounds"),
    ("grouped_query", "solution", A_PROGRAM_A_QUERY_HEAD, "bytes"),
    ("ragged_rows", "starter", {"other=0.0": "care_padding=False"}, "mask-no-other"),
    ("ragged_rows", "starter", {"other=0.0": "other=0.0, care_padding=False"}, "no-overlap"),
    ("ragged_rows", "starter", {"BLOCK_M=8": "BLOCK_M=10"}, "filled-loads"),
    ("short_list", "solution", {'256, "BLOCK_N": 32': '32, "BLOCK_N": 256'}, "slow"),
    ("head_gate", "solution", {"8192 // D": "1"}, "slow"),
    ("bias_grad", "solution", {"tl.atomic_add": "tl.store"}, "store-race"),
    (
        "row_variance",
        "starter",
        {"rows, variance,": "rows, tl.maximum(variance, 0),"},
        "wrong-values",
    ),
    ("running_peak", "solution", {"tl.atomic_max(": STORE_IF_LARGER}, "store-race"),
    ("signal_delay", "starter", {"row + source": "row + tl.maximum(source, 0)"}, "out-of-bounds"),
    ("rope_cache", "solution", {"if slot >= 0:": "if True:"}, "out-of-bounds"),
    ("rope_cache", "solution", {"min(tokens, vector_cores())": "tokens"}, "too-many-blocks"),
]


def edited(name, base, edits):
    source = getattr(catalogue.find(name), base)
    for old, new in edits.items():
        if old == GAP:
            old = next(line for line in source.splitlines(True) if "Your code here" in line)
        assert old in source
        source = source.replace(old, new)
    return source


def checked(name, base, edits, folder):
    file, source = folder / f"{name}.py", edited(name, base, edits)
    file.write_text(source, "utf-8")
    return check(catalogue.find(name), Answer(file, {str(file): source}), seed=1)


@pytest.mark.parametrize(("name", "base", "edits"), SOUND, ids=[row[0] for row in SOUND])
def test_a_sound_answer_passes(name, base, edits, tmp_path):
    result = checked(name, base, edits, tmp_path)
    assert result.passed, result


@pytest.mark.parametrize(
    ("name", "base", "edits", "reason"), TEMPTING, ids=[f"{row[0]}-{row[3]}" for row in TEMPTING]
)
def test_a_tempting_answer_fails(name, base, edits, reason, tmp_path):
    result = checked(name, base, edits, tmp_path)
    reasons = [found for verdict in result.verdicts.values() for found in verdict.reasons]
    assert reason in reasons, result
    assert "ub-nearly-full" not in reasons, "it costs no time, and would send the learner astray"


def test_a_slow_answer_is_shown_the_finding_of_its_longest_launch_first(tmp_path):
    speed = checked("rope_cache", "starter", {}, tmp_path).verdicts["speed"]
    assert speed.reasons[0] == "elementwise-access"
    assert "0.00×" not in speed.message


def test_a_failure_on_bytes_names_the_line_that_moves_most(tmp_path):
    source = catalogue.find("bias_grad").starter
    line = source[: source.index("tl.atomic_add")].count("\n") + 1
    speed = checked("bias_grad", "starter", {}, tmp_path).verdicts["speed"]
    assert f"enough.\nbias_grad.py:{line} moves {1920 * 4096 * 4 // 1024:,} KiB." in speed.message


def test_only_a_bare_pass_is_shown_its_costliest_line(tmp_path):
    slow = {"return x * tl": "x = tl.maximum(x, -1e30)\n    return x * tl"}
    bare, good = (checked("gelu", "solution", edits, tmp_path) for edits in (slow, {}))
    assert (bare.grade, good.grade) == ("pass", "good")
    assert "costliest line is gelu.py:" in bare.verdicts["speed"].message
    assert "costliest" not in good.verdicts["speed"].message


def test_a_masked_scalar_load_is_told_why_its_mask_did_not_help(tmp_path):
    edits = {
        "loss = 0.0": "loss, picked = 0.0, tl.load(row_ptr + label, label >= 0, 0.0)",
        "tl.load(row_ptr + label).to": "picked.to",
    }
    bounds = checked("cross_entropy", "solution", edits, tmp_path).verdicts["bounds"]
    assert "even where its mask is false" in bounds.message


def test_an_example_can_be_had_at_another_size():
    x, gate = example("head_gate", timed=True, tokens=5)
    assert (x.shape, gate.shape) == ((5, 32, 64), (5, 32))
    with pytest.raises(InputError, match="rows"):
        example("head_gate", rows=5)


def test_an_answers_import_from_a_later_release_does_not_reach_the_next_check():
    exercise = catalogue.find("smooth_quant")
    assert "cann.extension" in exercise.solution
    with later_releases.for_one_script():
        for _turn in range(2):
            assert check(exercise, solution_of(exercise), seed=1)
            assert not later_releases.in_use()
