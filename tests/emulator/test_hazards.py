import pytest
import torch
import triton
import triton.language as tl

from emulator.lines import line_of


def summary(hazards):
    return [(finding.rule, finding.severity, finding.line) for finding in hazards]


@triton.jit
def padded(x_ptr, out_ptr, USE: tl.constexpr):
    row, column = tl.arange(0, 4)[:, None], tl.arange(0, 4)[None, :]
    cell, real = row * 4 + column, row < 3
    x = tl.load(x_ptr + cell, mask=real)
    if USE == "reduction":
        tl.store(out_ptr, tl.max(tl.exp(x).to(tl.float16)))
    if USE == "scan":
        tl.store(out_ptr + cell, tl.cumsum(x, 0, reverse=True), mask=real)
    if USE == "dot":
        tl.store(out_ptr + cell, tl.dot(x.T, x), mask=real)
    if USE == "store":
        tl.store(out_ptr + cell, x + 1)
    if USE == "atomic":
        tl.atomic_add(out_ptr + cell, x)
    if USE == "address":
        tl.load(out_ptr + x.to(tl.int32))
    if USE == "masked store":
        tl.store(out_ptr + cell, x + 1, mask=real)
    if USE == "where":
        tl.store(out_ptr, tl.sum(tl.where(real, x, 0.0)))
    if USE == "and":
        tl.store(out_ptr, tl.sum(((x > 0) & real).to(tl.int32)))
    if USE == "reduction of real rows":
        tl.store(out_ptr + row, tl.sum(x, 1, keep_dims=True), mask=real)
    if USE == "scan that ends in the padding":
        tl.store(out_ptr + cell, tl.cumsum(x, 0), mask=real)
    if USE == "dot of real rows":
        tl.store(out_ptr + cell, tl.dot(x, tl.full((4, 4), 1, tl.float32)), mask=real)


@pytest.mark.parametrize("use", ["reduction", "scan", "dot", "store", "atomic", "address"])
def test_padding_that_reaches_a_result_is_reported_at_its_load(use, hazards):
    padded[(1,)](torch.rand(12), torch.zeros(16), use)
    assert summary(hazards) == [("mask-no-other", "warning", line_of(padded, "x = tl.load"))]
    assert hazards[0].file == __file__
    assert "other" in hazards[0].fix


@pytest.mark.parametrize(
    "use",
    [
        "masked store",
        "where",
        "and",
        "reduction of real rows",
        "scan that ends in the padding",
        "dot of real rows",
    ],
)
def test_padding_that_is_dropped_raises_no_alarm(use, hazards):
    padded[(1,)](torch.rand(12), torch.zeros(16), use)
    assert hazards == []


@triton.jit
def integers(out_ptr, big, CASE: tl.constexpr):
    i = tl.arange(0, 4)
    if CASE == "product":
        y = i * big
    if CASE == "shift":
        y = i << 30
    if CASE == "loop":
        y = i
        for _ in range(3):
            y += big
    if CASE == "cdiv":
        y = tl.cdiv(i + big, big)
    if CASE == "cumsum":
        y = tl.cumsum(i + big, 0)
    if CASE == "constant":
        y = i * 2**32
    if CASE == "division":
        y = (i + big) // 3
    if CASE == "widened first":
        y = (i.to(tl.int64) * big) // 3
    if CASE == "hash":
        y = (i * big) ^ 12345
    if CASE == "random":
        y = tl.randint(big, i)
    if CASE == "dropped":
        y = tl.where(i < 2, i * big, 0)
    if CASE == "scalar division":
        y = i + (big + 1) // 3
    if CASE == "small division":
        y = (i + 2**23) // 3
    tl.store(out_ptr + i, y.to(tl.int64))


@pytest.mark.parametrize(
    ("case", "rule", "text"),
    [
        ("product", "offset-int32", "y = i * big"),
        ("shift", "offset-int32", "<< 30"),
        ("loop", "offset-int32", "y += big"),
        ("cdiv", "offset-int32", "tl.cdiv"),
        ("cumsum", "offset-int32", "tl.cumsum"),
        ("constant", "offset-int32", "2**32"),
        ("division", "inexact-int-division", "y = (i + big) // 3"),
    ],
)
def test_int32_trouble_is_reported_at_its_operation(case, rule, text, hazards):
    integers[(1,)](torch.zeros(4, dtype=torch.int64), 2**30, case)
    assert (rule, "warning", line_of(integers, text)) in summary(hazards)


@pytest.mark.parametrize(
    "case", ["widened first", "hash", "random", "dropped", "scalar division", "small division"]
)
def test_sound_integer_code_raises_no_alarm(case, hazards):
    integers[(1,)](torch.zeros(4, dtype=torch.int64), 2**30, case)
    assert hazards == []


@triton.jit
def overlap(out_ptr, step, slope):
    me = tl.program_id(1)
    tl.store(out_ptr + me * step + tl.arange(0, 4), me * slope)


@pytest.mark.parametrize(
    ("step", "slope", "severities"), [(3, 2, ["warning"]), (3, 0, ["hint"]), (4, 2, [])]
)
def test_programs_that_store_to_one_element(step, slope, severities, hazards):
    overlap[(1, 3)](torch.ones(12), step, slope)
    assert summary(hazards) == [("store-race", s, line_of(overlap, "tl.store")) for s in severities]
    assert all("(0, 0, 0) and (0, 1, 0)" in f.message and "[3]" in f.message for f in hazards)


@triton.jit
def two_outputs(a_ptr, b_ptr):
    me = tl.program_id(0)
    tl.store(a_ptr + me, 1)
    tl.store(b_ptr + me, 2)


def test_a_race_is_seen_through_arguments_that_overlap(hazards):
    memory = torch.zeros(3)
    two_outputs[(2,)](memory[:2], memory[1:])
    assert summary(hazards) == [("store-race", "warning", line_of(two_outputs, "store(a_ptr"))]


@triton.jit
def pass_on(x_ptr, back):
    me = tl.program_id(0) + 1
    before = tl.load(x_ptr + me - back)
    tl.store(x_ptr + me, before + 1)


@pytest.mark.parametrize(("back", "rules"), [(1, ["load-race"]), (0, [])])
def test_a_program_that_needs_anothers_store(back, rules, hazards):
    pass_on[(3,)](torch.zeros(4), back)
    assert summary(hazards) == [(rule, "warning", line_of(pass_on, "tl.load")) for rule in rules]


@triton.jit
def add_up(total_ptr, lock_ptr, HOW: tl.constexpr):
    if HOW == "locked":
        while tl.atomic_cas(lock_ptr, 0, 1) == 1:
            pass
        tl.store(total_ptr, tl.load(total_ptr) + 1)
        tl.atomic_xchg(lock_ptr, 0)
    else:
        if tl.program_id(0) == 0:
            tl.store(total_ptr, 0)
        tl.atomic_add(total_ptr, 1)


@pytest.mark.parametrize(("how", "rules"), [("locked", []), ("cleared by one", ["store-race"])])
def test_only_a_lock_makes_shared_stores_safe(how, rules, hazards):
    total = torch.zeros(1)
    add_up[(3,)](total, torch.zeros(1, dtype=torch.int32), how)
    assert total.item() == 3
    assert [finding.rule for finding in hazards] == rules


@triton.jit
def filled(x_ptr, out_ptr, USE: tl.constexpr, OTHER: tl.constexpr):
    i = tl.arange(0, 8)
    x = tl.load(x_ptr + i, mask=i < 5, other=OTHER)
    if USE == "max":
        tl.store(out_ptr, tl.max(x.to(tl.float16)))
    if USE == "argmax":
        tl.store(out_ptr, tl.argmax(x, 0))
    if USE == "softmax":
        tl.store(out_ptr, tl.sum(tl.exp(x + 1), 0))
    if USE == "variance":
        centred = x - tl.sum(x) / 5
        tl.store(out_ptr, tl.sum(centred * centred))
    if USE == "where":
        tl.store(out_ptr, tl.sum(tl.where(i < 5, x + 1, 0.0)))
    if USE == "accumulator":
        tl.store(out_ptr, tl.sum(tl.load(x_ptr + i) + x))


@pytest.mark.parametrize("use", ["max", "argmax", "softmax", "variance"])
def test_a_fill_that_changes_a_reduction_is_reported_at_its_load(use, hazards):
    filled[(1,)](-1 - torch.rand(8), torch.zeros(1), use, 0.0)
    assert summary(hazards) == [("mask-wrong-other", "warning", line_of(filled, "x = tl.load"))]


@pytest.mark.parametrize(
    ("use", "other"),
    [
        ("max", -9.0),
        ("softmax", -float("inf")),
        ("softmax", -50.0),
        ("where", 0),
        ("accumulator", 0),
    ],
)
def test_a_fill_that_changes_nothing_is_no_hazard(use, other, hazards):
    filled[(1,)](-1 - torch.rand(8), torch.zeros(1), use, other)
    assert hazards == []


@triton.jit
def surprising(out_ptr, USE: tl.constexpr):
    i = tl.arange(0, 4)
    if USE == "count":
        tl.store(out_ptr, tl.sum(i > 0))
    if USE == "tickets":
        tl.store(out_ptr + 4 + i, tl.atomic_add(out_ptr + i // 2, 1))
    if USE == "slice":
        tl.store(out_ptr + i, tl.extract_slice(i, (1,), (4,), (1,)))
    if USE == "int8":
        tl.store(out_ptr, tl.sum((i + 100).to(tl.int8)))
    index = i % 2 - 1
    if USE == "gather":
        tl.load(out_ptr + index, mask=index >= 0, other=0)
    if USE == "safe gather":
        tl.load(out_ptr + tl.where(index >= 0, index, 0), mask=index >= 0, other=0)
    if USE == "any":
        tl.store(out_ptr, tl.sum(i > 1) > 0)
    if USE == "histogram":
        tl.atomic_add(out_ptr + i // 2, 2)
    if USE == "masked slice":
        tl.store(out_ptr + i, tl.extract_slice(i, (2,), (4,), (1,)), mask=i < 2)


@pytest.mark.parametrize(
    ("use", "rule", "text"),
    [
        ("count", "narrow-sum", "tl.sum(i > 0)"),
        ("int8", "narrow-sum", "tl.int8"),
        ("gather", "mask-lower-bound", "out_ptr + index,"),
        ("tickets", "atomic-return", "4 + i"),
        ("slice", "out-of-bounds", "(1,), (4,)"),
    ],
)
def test_a_result_that_cannot_be_trusted_is_reported(use, rule, text, hazards):
    surprising[(1,)](torch.zeros(8, dtype=torch.int32), use)
    assert summary(hazards) == [(rule, "warning", line_of(surprising, text))]


@pytest.mark.parametrize(
    ("use", "wanted"),
    [("safe gather", [0, 0]), ("any", [1, 0]), ("histogram", [4, 4]), ("masked slice", [2, 3])],
)
def test_its_innocent_twin_is_not(use, wanted, hazards):
    surprising[(1,)](out := torch.zeros(2, dtype=torch.int32), use)
    assert (out.tolist(), hazards) == (wanted, [])


def test_a_tensor_left_on_the_cpu_is_named(hazards):
    filled[(1,)](torch.rand(8, device="npu"), torch.zeros(1), "max", 0.0)
    (finding,) = hazards
    assert finding.rule == "host-tensor" and "out_ptr" in finding.message
