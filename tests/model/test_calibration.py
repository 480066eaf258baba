import json
import os
from pathlib import Path

import pytest

from npulab.errors import InputError
from npulab.model import accuracy, parameters


def test_the_held_out_error_meets_its_goals():
    result = accuracy.load()
    for name, goal in {"vector": 0.12, "cube": 0.2, "mix": 0.2}.items():
        kind = result.kinds[name]
        assert kind.held_out.median_error <= min(goal, kind.roofline.median_error)
        assert kind.held_out.share_within_1_6x >= 0.9
        assert kind.in_band >= 0.9 * kind.held_out.cases
    assert result.held_out.pairs_in_order == result.held_out.pairs > 0
    assert result.busiest_pipe_right == result.busiest_pipe_published > 0


def test_the_released_trust_page_still_has_a_marker_for_each_source():
    assert len(accuracy.load().held_out_by_source) == 5


def test_a_newer_format_is_refused(monkeypatch, tmp_path):
    (tmp_path / "newer.json").write_text(json.dumps({"format": accuracy.FORMAT + 1}))
    monkeypatch.setattr(accuracy, "FILE", tmp_path / "newer.json")
    with pytest.raises(InputError, match="newer npulab"):
        accuracy.load.__wrapped__()


@pytest.mark.parametrize(
    "name",
    [
        *("akg-amax-large-52x256", "akg-mean-002-128x103", "kw-elu-loop1", "ta-cmp-int"),
        *("gqa-4x256x64-2terms", "gdn-wy-fast-bt128-l4096-h16", "mojo-conv1d-1x2048x5000"),
    ],
)
def test_the_model_still_gives_what_was_recorded(name, root, monkeypatch):
    """If this fails after a change to the model, run benchmarks/calibration/fit.py --write."""
    monkeypatch.syspath_prepend(root / "benchmarks" / "calibration")
    import cases
    import solver

    folder = os.environ.get("NPULAB_CHECKOUTS")
    row = next(row for row in cases.published() if row["id"] == name)
    try:
        case = cases.build(row, Path(folder) if folder else None)
    except cases.NoCheckout as error:
        pytest.skip(f"{error}, in the folder that NPULAB_CHECKOUTS names")
    recorded = next(each for each in accuracy.load().cases if each.id == name)
    estimated_us = solver.predict(case, parameters.fitted())[0]
    assert estimated_us == pytest.approx(recorded.fitted_us, rel=0.005)
