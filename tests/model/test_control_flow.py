import pytest
import torch

from model import kernels
from model.kernels import CHIP, estimate, exponential_of, launch_of, line_with
from npulab import compiler, model
from npulab.errors import KernelError

TILE_BYTES = 4 * 256


def ragged(lengths, how):
    x, out = torch.zeros(500, 256), torch.empty(len(lengths), 256)
    lengths = torch.tensor(lengths, dtype=torch.int32)
    return estimate(launch_of(kernels.ragged_sum, (len(lengths),), x, lengths, out, how, 256))


def read_from_x(profile):
    return sum(t.total_bytes for t in profile.transfers if t.argument == "x_ptr")


def test_one_long_row_among_many_short_ones_is_found():
    short, with_long = ragged([2] * 300, "own"), ragged([2] * 111 + [500] + [2] * 188, "own")
    assert read_from_x(with_long) == (2 * 299 + 500) * TILE_BYTES
    assert with_long.duration_us > 2 * short.duration_us
    assert with_long.unknown_trip_counts == ()


def test_a_bound_that_the_vector_unit_computes_is_followed():
    profile = ragged([3, 1, 4, 1, 5, 9, 2, 6], "longest")
    assert read_from_x(profile) == 8 * 9 * TILE_BYTES
    assert profile.unknown_trip_counts == ()


def test_a_long_loop_after_such_a_bound_is_still_exact():
    x, out = torch.empty(50_000, 256), torch.empty(8, 256)
    lengths = torch.arange(49_993, 50_001, dtype=torch.int32)
    profile = estimate(launch_of(kernels.ragged_sum, (8,), x, lengths, out, "longest", 256))
    assert read_from_x(profile) == 8 * 50_000 * TILE_BYTES
    assert profile.unknown_trip_counts == ()


def test_a_bound_that_cannot_be_followed_is_named():
    profile = ragged([1] * 8, "argmax")
    (loop,) = profile.unknown_trip_counts
    assert loop.line == line_with(profile, "range(length)") and "range(length)" in loop.text


def counting(stop, step):
    return launch_of(kernels.counting, (1,), torch.empty(256), stop, step, 256)


@pytest.mark.parametrize("trips", [0, 1, 2, 7, 1_000_001])
def test_a_while_loop_makes_its_exact_number_of_trips(trips):
    assert estimate(counting(3 * trips, 3)).bytes_read == trips * TILE_BYTES


@pytest.mark.parametrize(("stop", "step"), [(10, 0), (11, 2)])
def test_an_endless_loop_is_refused_with_its_line(stop, step):
    with pytest.raises(KernelError, match="while counter != stop") as refusal:
        estimate(counting(stop, step))
    assert refusal.value.fault == "endless-loop"


def test_an_unknown_operation_is_named_and_not_free():
    launch = exponential_of(10**5, 1)
    program = compiler.compile_launch(launch, CHIP).program.replace("vexp_1d", "vnovel_1d")
    arguments = launch.runtime_arguments
    profile = model.estimate(
        program, launch.grid, list(arguments.values()), CHIP, names=list(arguments), files=()
    )
    assert profile.unknown_operations == ("vnovel_1d_float",)
    assert profile.pipes["vector"].time_us > 0


def masked_count(blocks):
    """Five rows of 64 are live, and the compiled load reads the rest from past the tensor."""
    ids = torch.tensor([[0, 1], [2, -1], [3, 3], [-1, -1], [1, 0]], dtype=torch.int32)
    counts = torch.zeros(4, dtype=torch.int32)
    profile = estimate(launch_of(kernels.count_live, (blocks,), ids, counts, 5, 64))
    return profile, sum(t.count for t in profile.transfers if t.argument == "counts_ptr")


def test_lanes_that_a_mask_turns_off_need_not_be_known():
    profile, atomics = masked_count(1)
    assert (atomics, profile.unknown_trip_counts, profile.unknown_values) == (7, (), ())


def test_a_mask_with_too_much_data_counts_every_lane_and_is_no_trip_count():
    profile, atomics = masked_count(1000)
    assert (atomics, profile.unknown_trip_counts) == (128 * 1000, ())
    assert [at.line for at in profile.unknown_values] == [line_with(profile, "atomic_add")]
    assert "guessed" in profile.caveats
