import pytest
import torch

from model import kernels
from model.kernels import attention_of, estimate, launch_of
from npulab.model import cache, estimator


@pytest.fixture
def traced(monkeypatch, tmp_path):
    """Counts the estimates that were worked out afresh, into an empty cache."""
    calls, trace_launch = [], estimator.trace_launch
    monkeypatch.setenv("NPULAB_CACHE", str(tmp_path))
    monkeypatch.setattr(estimator, "trace_launch", lambda *a: calls.append(a) or trace_launch(*a))
    return calls


def test_a_remembered_estimate_is_the_same_profile(traced):
    launch = attention_of(128, 2)
    assert estimate(launch) == estimate(launch)
    assert len(traced) == 1


def test_only_values_that_were_read_matter(traced):
    x, lengths = torch.zeros(9, 256), torch.ones(4, dtype=torch.int32)
    launch = launch_of(kernels.ragged_sum, (4,), x, lengths, torch.empty(4, 256), "own", 256)
    first = estimate(launch)
    x += 1
    assert estimate(launch) == first and len(traced) == 1
    lengths[2] = 9
    assert estimate(launch).bytes_read == first.bytes_read + 8 * 1024


def test_a_change_to_the_model_is_a_miss(traced, monkeypatch):
    estimate(attention_of(128, 2))
    monkeypatch.setattr(cache, "_model_digest", lambda: "another")
    estimate(attention_of(128, 2))
    assert len(traced) == 2


@pytest.mark.parametrize("damage", [slice(0), slice(-9), slice(1, None)])
def test_a_damaged_entry_is_made_again(traced, tmp_path, damage):
    launch = attention_of(128, 2)
    first = estimate(launch)
    (entry,) = tmp_path.glob("estimates/*")
    entry.write_bytes(entry.read_bytes()[damage])
    assert estimate(launch) == first
