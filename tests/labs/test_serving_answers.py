"""The serving lab's inputs catch the answers that its explanations call tempting."""

import pytest

from labs.test_other_answers import checked

TEMPTING = [
    ("smooth_quant", {"tl.maximum(tl.max(peaks, 0), 1e-6)": "tl.max(peaks, 0)"}, "wrong-values"),
    ("smooth_quant", {".to(tl.float32)": ""}, "wrong-values"),
    ("biased_gating", {"keys = tl.where(chosen,": "keys = tl.where(keys == best,"}, "wrong-values"),
    ("biased_gating", {'float("-inf")': "0.0"}, "wrong-values"),
    ("paged_window", {"range(begin // PAGE": "range(0"}, "out-of-bounds"),
    (
        "paged_window",
        {"v_ptr + offsets, mask=lanes[:, None] < end, other=0.0": "v_ptr + offsets"},
        "not-finite",
    ),
]


@pytest.mark.parametrize(("name", "edits", "reason"), TEMPTING)
def test_a_tempting_answer_fails(name, edits, reason, tmp_path):
    result = checked(name, "solution", edits, tmp_path)
    assert reason in [found for verdict in result.verdicts.values() for found in verdict.reasons]
