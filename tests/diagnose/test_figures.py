"""The report, the views and the JSON tell of one Profile in the same figures."""

import pytest
from hypothesis import given, settings, strategies as st

from npulab import report, storage, views
from npulab.diagnose import diagnose
from npulab.figures import wording
from npulab.results import Pipe, Profile, TensorUse

MIB = 2**20


def measured(duration_us=123.456, ratios=None, **fields):
    pipes = {name: Pipe(ratio=ratio) for name, ratio in (ratios or {}).items()}
    moved = {"bytes_read": 64 * MIB, "bytes_written": 16 * MIB} | fields
    return Profile("some", "measured", "Ascend910B3", duration_us, 40, pipes=pipes, **moved)


@pytest.mark.parametrize(
    ("duration_us", "written", "factor"),
    [(123.456, "123 µs", "2.4×"), (64.04, "64.0 µs", "1.25×"), (2.5e6, "2.50 s", "48828×")],
)
def test_one_floor_and_one_written_time(duration_us, written, factor):
    profile = measured(duration_us)
    (saved,) = storage.to_document(profile)["profiles"]
    assert saved["transfer_floor_us"] == profile.floor_us == pytest.approx(51.2)
    assert wording.time(saved["duration_us"]) == written
    for shown in (report.text(profile), report.html(profile), views.floor(profile).html):
        assert written in shown and "51.2 µs" in shown and factor in shown
    assert written in views.summary(profile).html and factor in views.summary(profile).html


def test_bandwidth_is_a_share_of_a_named_peak_whatever_the_floor():
    profile = measured(102.4, transfer_floor_us=20.0)
    assert "819 GB/s" in report.text(profile)
    assert "50% of HBM's peak, 1638 GB/s" in report.text(profile)
    assert "200% of HBM's peak, 1638 GB/s; L2 serves" in report.text(measured(25.6))


def test_the_ideal_time_is_told_from_the_floor_where_bytes_are_moved_again():
    def tensors(mib):
        return (TensorUse("x", (1,), "int8", mib * MIB, "both"),)

    again, once = measured(tensors=tensors(16)), measured(tensors=tensors(40))
    assert "Ideal time" in report.text(again) and "20.5 µs" in report.text(again)
    assert "ideal time of 20.5 µs (estimated)" in views.floor(again).alt
    assert "deal time" not in report.text(once) + views.floor(once).alt


def test_a_floor_chart_names_the_source_of_each_time_and_only_its_extremes_in_the_caption():
    view = views.floor({"middle": measured(102.4), "far": measured(512.0), "near": measured(64.0)})
    assert "near, at 1.25× (measured)" in view.alt and "far, at 10.0× (measured)" in view.alt
    assert "middle" not in view.alt and len(view.details) == 3
    assert repr(view).count("µs") == repr(view).count("µs (") == 6
    assert view.html.count(">The floor is 51.2 µs (estimated)") == 3


@settings(max_examples=300)
@given(
    ratios=st.fixed_dictionaries(
        {pipe: st.floats(0, 1) for pipe in ("scalar", "mte2", "vector", "mte3")}
    ),
    duration_us=st.sampled_from([1.6, 52.0, 900.0]),
)
def test_a_verdict_agrees_with_the_bars(ratios, duration_us):
    verdict = diagnose(measured(duration_us, ratios)).verdict
    moving, computing = max(ratios["mte2"], ratios["mte3"]), ratios["vector"]
    if verdict == "latency":
        assert max(moving, computing) < max(0.6, min(ratios["scalar"], 0.9))
    elif verdict == "compute":
        assert computing >= max(moving, 0.6)
    else:
        assert moving >= computing and ratios["mte2"] + ratios["mte3"] >= 0.6
