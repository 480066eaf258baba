import json

import pytest

from npulab.errors import InputError
from npulab.model import accuracy, parameters
from npulab.model.timing import time_launch


def test_the_held_out_error_meets_its_goals():
    result = accuracy.load()
    assert result.held_out.median_error <= 0.2 < result.roofline.median_error
    assert result.held_out.share_within_2x >= 0.9
    assert result.held_out.pairs_in_order == result.held_out.pairs > 0
    assert result.busiest_pipe_right == result.busiest_pipe_published > 0


def test_the_band_holds_nineteen_in_twenty_held_out_cases():
    result = accuracy.load()
    ratios = [case.held_out_us / case.published_us for case in result.cases]
    inside = [max(ratio, 1 / ratio) <= result.band_factor + 0.005 for ratio in ratios]
    assert 0.95 <= sum(inside) / len(inside) < 1


def test_a_newer_format_is_refused(monkeypatch, tmp_path):
    (tmp_path / "newer.json").write_text(json.dumps({"format": accuracy.FORMAT + 1}))
    monkeypatch.setattr(accuracy, "FILE", tmp_path / "newer.json")
    with pytest.raises(InputError, match="newer npulab"):
        accuracy.load.__wrapped__()


@pytest.mark.parametrize(
    "name", ["akg-amax-large-52x256", "akg-mean-002-128x103", "kw-elu-loop1", "ta-cmp-int"]
)
def test_the_model_still_gives_what_was_recorded(name, root, monkeypatch):
    """If this fails after a change to the model, run benchmarks/calibration/fit.py --write."""
    monkeypatch.syspath_prepend(root / "benchmarks" / "calibration")
    import cases

    case = cases.build(next(row for row in cases.published() if row["id"] == name))
    timing = time_launch(case.workload, case.chip, parameters.fitted())
    recorded = next(each for each in accuracy.load().cases if each.id == name)
    assert timing.duration_us == pytest.approx(recorded.fitted_us, rel=0.005)
    assert timing.us(max(timing.costs.shared(case.workload.steps))) < case.published_us
