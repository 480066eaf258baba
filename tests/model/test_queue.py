"""The chip's one queue, for blocks and for signals from cube cores."""

import pytest
import torch

from model import kernels
from model.kernels import attention_of, estimate, launch_of
from npulab.chips import find_chip
from npulab.diagnose import diagnose
from npulab.figures import wording
from npulab.results import Trace

X = torch.empty(4096 * 64)


def message(profile, rule):
    return next(f.message for f in diagnose(Trace((profile,))).findings if f.rule == rule)


def test_small_tiles_are_held_up_by_their_handovers_however_many_cores_there_are():
    launch = attention_of(2048, 16)
    twenty, more = (estimate(launch, find_chip(name)) for name in ("910B3", "910B2"))
    assert twenty.queue_us == pytest.approx(twenty.duration_us, rel=0.1)
    assert more.duration_us == pytest.approx(twenty.duration_us, rel=0.05)
    assert twenty.calibrated and "does not document" in message(twenty, "too-many-handovers")
    # The wait is nobody's busy time.
    assert max(pipe.ratio for pipe in twenty.pipes.values()) < 0.7


def test_a_mix_kernel_with_few_handovers_is_told_that_nothing_like_it_was_fitted():
    usual, unlike = estimate(attention_of(2048, 16)), estimate(attention_of(64, 1))
    assert not unlike.calibrated and "hand-overs" in wording.wider_band(unlike)
    assert unlike.band_us[1] / unlike.cold_us > usual.band_us[1] / usual.cold_us


def test_the_order_of_arguments_changes_the_band_and_not_the_time():
    tidy = estimate(launch_of(kernels.pointers_first, (4096,), X, X, 2.0, 3.0))
    padded = estimate(launch_of(kernels.pointers_between, (4096,), 2.0, X, 3.0, X))
    assert padded.duration_us == pytest.approx(tidy.duration_us, rel=0.001)
    assert (tidy.caveats, padded.caveats) == ((), ("padded-arguments",))
    assert padded.band_us[1] >= 2 * tidy.duration_us


def test_the_finding_says_where_long_arguments_double_the_cost_of_a_block():
    short = estimate(launch_of(kernels.pointers_first, (4096,), X, X, 2.0, 3.0))
    long = estimate(launch_of(kernels.many_arguments, (4096,), X, X, 2.0, 3.0, 4.0, 5.0))
    assert long.duration_us > 1.5 * short.duration_us
    assert "68 bytes" in message(long, "too-many-blocks")
    assert "bytes" not in message(short, "too-many-blocks")
