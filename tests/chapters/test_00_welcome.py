"""What the landing page's first taste claims."""

import pytest
import torch

import npulab
from npulab.course import notebooks


@pytest.fixture(scope="module")
def square():
    npulab.setup("cpu")
    return notebooks.definitions("00_welcome")["square"]


def profile(square, **settings):
    return npulab.profile(square, torch.empty(2_000_000, device="npu"), values=False, **settings)


def test_the_first_draft_is_right_but_spends_its_time_on_bookkeeping(square):
    x = torch.randn(1301, device="npu")
    assert torch.equal(square(x), x * x)
    slow = profile(square)
    assert slow.pipes["scalar"].ratio > 0.5
    assert slow.duration_us > 10 * slow.floor_us
    assert slow.findings[0].rule == "too-many-blocks"


def test_one_number_gains_ten_times(square):
    assert profile(square).duration_us > 10 * profile(square, BLOCK_SIZE=32768).duration_us


def test_the_sliders_last_stop_is_refused(square):
    with pytest.raises(npulab.MemoryOverflow) as refusal:
        profile(square, BLOCK_SIZE=65536)
    assert refusal.value.required_bytes == 256 * 1024
