import hypothesis
import pytest
import torch
import triton
import triton.language as tl
from hypothesis import strategies as st
from triton.language.extra.ascend import libdevice


@triton.jit
def apply(x_ptr, out_ptr, F: tl.constexpr, ROWS: tl.constexpr, COLS: tl.constexpr):
    cell = tl.arange(0, ROWS)[:, None] * COLS + tl.arange(0, COLS)[None, :]
    tl.store(out_ptr + cell, F(tl.load(x_ptr + cell)))


def through(function, x, dtype=None):
    """Twice, so that both the first run of each operation and its replay are checked."""
    outs = [torch.zeros_like(x, dtype=dtype) for _ in range(2)]
    for out in outs:
        apply[(1,)](x, out, function, *x.shape)
    torch.testing.assert_close(*outs, atol=0, rtol=0, equal_nan=True)
    return outs[1]


@triton.jit
def same(x):
    return x


@triton.jit
def larger(a, b):
    return a if a > b else b


@triton.jit
def later(a, b):
    return b


@triton.jit
def tile_operation(x, NAME: tl.constexpr):
    if NAME == "max":
        y = x - tl.max(x, 1)[:, None]
    if NAME == "sum":
        y = x + tl.sum(x, 0, keep_dims=True) + tl.sum(x)
    if NAME == "argmin":
        y = x + tl.argmin(x, 1)[:, None]
    if NAME == "cumsum":
        y = tl.cumsum(x, 1, reverse=True)
    if NAME == "branching combiner":
        y = tl.associative_scan(x, 1, larger)
    if NAME == "ordered combiner":
        y = x + tl.reduce(x, 0, later)[None, :]
    if NAME == "flip":
        y = tl.flip(x, 0)
    if NAME == "sort":
        y = tl.sort(x, 1, descending=True)
    if NAME == "slices":
        row = tl.extract_slice(x, (2, 0), (1, 7), (1, 1))
        y = tl.insert_slice(x, row, (0, 0), (1, 7), (1, 1)) + tl.get_element(x, (4, 6))
    if NAME == "gather":
        y = tl.gather(x, tl.full((5, 7), 3, tl.int32), 1)
    if NAME == "dot":
        y = tl.dot(tl.dot(x, x.T), x)
    if NAME == "libdevice":
        y = libdevice.tanh(x) + libdevice.log1p(tl.abs(x)) + tl.erf(x) + libdevice.cosh(x)
    if NAME == "boolean":
        y = tl.where(not (x > 1 or x < -1), min(x, 0.5), max(x, 0.0))
    return y


@triton.jit
def by_name(x_ptr, out_ptr, NAME: tl.constexpr):
    cell = tl.arange(0, 5)[:, None] * 7 + tl.arange(0, 7)[None, :]
    x = tl.load(x_ptr + tl.program_id(0) * 35 + cell)
    tl.compile_hint(x, "a hint that changes no value")
    tl.store(out_ptr + tl.program_id(0) * 35 + cell, tile_operation(x, NAME))


EXPECTED = {
    "max": lambda x: x - x.amax(1, keepdim=True),
    "sum": lambda x: x + x.sum(0) + x.sum(),
    "argmin": lambda x: x + x.argmin(1, keepdim=True),
    "cumsum": lambda x: x.flip(1).cumsum(1).flip(1),
    "branching combiner": lambda x: x.cummax(1).values,
    "ordered combiner": lambda x: x + x[-1],
    "flip": lambda x: x.flip(0),
    "sort": lambda x: x.sort(1, descending=True).values,
    "slices": lambda x: torch.cat([x[2:3], x[1:]]) + x[4, 6],
    "gather": lambda x: x[:, 3:4].expand(5, 7),
    "dot": lambda x: x @ x.T @ x,
    "libdevice": lambda x: x.tanh() + x.abs().log1p() + x.erf() + x.cosh(),
    "boolean": lambda x: torch.where(x.abs() <= 1, x.clamp(max=0.5), x.clamp(min=0)),
}


@pytest.mark.parametrize("name", EXPECTED)
def test_tile_operations_match_torch_in_every_program(name, hazards):
    x = torch.randn(3, 5, 7)
    out = torch.empty_like(x)
    by_name[(3,)](x, out, name)
    torch.testing.assert_close(out, torch.stack([EXPECTED[name](tile) for tile in x]))
    assert hazards == []


@hypothesis.given(st.lists(st.floats(width=32), min_size=8, max_size=8))
def test_a_cast_to_bf16_rounds_as_torch_does(numbers):
    x = torch.tensor([[*numbers, 1.00390625, 1.01171875]])
    out = through(same, x, torch.bfloat16)
    torch.testing.assert_close(out, x.bfloat16(), atol=0, rtol=0, equal_nan=True)


@triton.jit
def chain(x):
    return x * x + x


def test_bf16_arithmetic_is_rounded_once_as_in_the_compiled_kernel():
    x = torch.randn(4, 64).bfloat16()
    assert torch.equal(through(chain, x), (x.float() * x.float() + x.float()).bfloat16())


def test_large_fp16_tiles_round_at_every_step():
    x = torch.randn(64, 128).half()
    assert torch.equal(through(chain, x), x * x + x)


@triton.jit
def toward_zero(x):
    return x.to(tl.bfloat16, fp_downcast_rounding="rtz")


@triton.jit
def saturated(x):
    return tl.cast(x, tl.int8, overflow_mode="saturate")


@triton.jit
def unsigned_half(x):
    return x.to(tl.uint8) // 2


@triton.jit
def negated(x):
    return ~x


def test_casts_honour_their_modes_and_signs():
    assert through(toward_zero, torch.tensor([[1.007, -1.015]])).tolist() == [[1, -1.0078125]]
    integers = torch.tensor([[300, -300, -2]], dtype=torch.int32)
    assert through(saturated, integers).tolist() == [[127, -128, -2]]
    assert through(unsigned_half, integers).tolist() == [[22, 106, 127]]
    assert through(negated, torch.tensor([[True, False]])).tolist() == [[False, True]]


@triton.jit
def square_then_product(x_ptr, out_ptr):
    i = tl.arange(0, 3)
    x = tl.load(x_ptr + i)
    tl.store(out_ptr + i, (x * x) * (x + 1))


def test_an_operation_first_seen_with_equal_operands_is_not_replayed_for_others():
    x, out = torch.tensor([1, 2, 3], dtype=torch.int16), torch.zeros(3, dtype=torch.int16)
    square_then_product[(1,)](x, out)
    assert out.tolist() == [2, 12, 36]


@triton.jit
def triangle(out_ptr, n):
    total = 0
    for i in tl.parallel(tl.program_id(0), n):
        total += i
    while total > 10:
        total -= 10
    tl.store(out_ptr + tl.program_id(0), total)


def test_loops_take_bounds_known_only_at_run_time():
    out = torch.zeros(4, dtype=torch.int32)
    triangle[(4,)](out, 6)
    assert out.tolist() == [5, 5, 4, 2]


@triton.jit
def tally(bins_ptr, counts_ptr, tickets_ptr):
    i = tl.program_id(0) * 16 + tl.arange(0, 16)
    tl.store(tickets_ptr + i, tl.atomic_add(counts_ptr + tl.load(bins_ptr + i), 1))


@pytest.mark.parametrize("dtype", [torch.int32, torch.float16, torch.bfloat16])
def test_atomics_count_every_lane_even_at_one_address(dtype, hazards):
    bins, counts = torch.randint(3, (32,)), torch.zeros(3, dtype=dtype)
    tickets = torch.zeros(32, dtype=dtype)
    tally[(2,)](bins, counts, tickets)
    assert counts.tolist() == bins.bincount().tolist()
    assert tickets[bins == 0].tolist() == list(range(int(counts[0])))
    assert [finding.rule for finding in hazards] == ["atomic-return"]


@triton.jit
def padded_copy(x_ptr, out_ptr, DESCRIPTOR: tl.constexpr):
    if DESCRIPTOR:
        tile = tl.make_tensor_descriptor(x_ptr, [3, 4], [4, 1], [4, 4]).load([-1, 0])
    else:
        window = tl.make_block_ptr(x_ptr, (3, 4), (4, 1), (0, 0), (4, 4), (1, 0))
        tile = tl.load(tl.advance(window, (-1, 0)), boundary_check=(0,))
    tl.store(out_ptr + tl.arange(0, 16), tl.reshape(tile, 16))


@pytest.mark.parametrize("descriptor", [False, True])
def test_windows_are_padded_outside_their_shape(descriptor):
    x, out = torch.rand(3, 4), torch.ones(4, 4)
    padded_copy[(1,)](x, out, descriptor)
    assert torch.equal(out, torch.cat([torch.zeros(1, 4), x]))


@triton.jit
def indirect(table_ptr, a_ptr, b_ptr, out_ptr):
    i = tl.arange(0, 4)
    listed = tl.load(table_ptr).to(tl.pointer_type(tl.float32))
    tl.store(out_ptr + i, tl.load(listed + i) + tl.load(tl.where(i < 2, a_ptr, b_ptr) + i))


def test_pointers_may_come_from_a_table_or_from_either_of_two_tensors():
    listed, a, b, out = (torch.rand(4) for _ in range(4))
    indirect[(1,)](torch.tensor([listed.data_ptr()]), a, b, out)
    assert torch.equal(out, listed + torch.cat([a[:2], b[2:]]))


@triton.jit
def optional(out_ptr, bias_ptr):
    tl.store(out_ptr, tl.load(bias_ptr) if bias_ptr else -1.0)


@pytest.mark.parametrize(("bias", "expected"), [(torch.ones(1), 1), (None, -1)])
def test_a_pointer_is_true_unless_it_is_none(bias, expected):
    out = torch.zeros(1)
    optional[(1,)](out, bias)
    assert out.item() == expected


@triton.jit
def talk(N: tl.constexpr):
    tl.static_print(f"N is {N}")
    print("id", tl.program_id(0) + tl.arange(0, N))


def test_printing(capsys):
    talk[(2,)](2)
    lines = capsys.readouterr().out.splitlines()
    assert lines == ["N is 2", "(0, 0, 0) id: [0 1]", "(1, 0, 0) id: [1 2]"]


def test_a_launch_changes_neither_the_kernels_globals_nor_the_language():
    before = dict(globals()), dict(vars(tl)), dict(vars(tl.tensor))
    through(chain, torch.rand(2, 2))
    assert before == (globals(), vars(tl), vars(tl.tensor))


@triton.jit
def recurring(x, out):
    total = tl.zeros((4, 4), tl.float32)
    for turn in range(3):
        at = (tl.program_id(0) % 2 + turn) * 16 + tl.arange(0, 4)[:, None] * 4 + tl.arange(0, 4)
        total += tl.load(x + at)
        tl.store(out + tl.program_id(0) * 16 + at % 16, total)
        total += tl.load(out + tl.program_id(0) * 16 + at % 16)


@pytest.mark.parametrize("room", [0, 5000, 2**20])
def test_offsets_that_recur_give_the_same_values_however_many_are_kept(monkeypatch, room):
    monkeypatch.setattr("npulab.emulator.indices._ROOM_BYTES", room)
    x, out = torch.randn(4, 16), torch.zeros(4, 16)
    recurring[(4,)](x, out)
    torch.testing.assert_close(out, (4 * x[:2] + 2 * x[1:3] + x[2:]).repeat(2, 1))
