"""The swap is checked through autograd: faults of the wiring fail, though every kernel is right."""

import pytest

from npulab.course.labs import catalogue, starters
from npulab.course.labs.answers import Answer
from npulab.course.labs.check import check


@pytest.mark.parametrize(
    ("right", "wrong", "reason"),
    [
        ("save_for_backward(y)", "save_for_backward(x)", "wrong-values"),
        ("old.weight, old.eps", "old.weight, 1e-6", "wrong-values"),
        ("old.weight, old.eps", "nn.Parameter(old.weight), old.eps", "exception"),
        ("SoftCapFunction.apply(", "soft_cap_fwd(", "exception"),
        ("list(model.modules())", "[model]", "calls-torch"),
    ],
)
def test_a_fault_of_the_wiring_fails(tmp_path, right, wrong, reason):
    exercise, file = catalogue.find("swap_modules"), tmp_path / "answer.py"
    source = starters.solution_of(exercise.marked).replace(right, wrong)
    result = check(exercise, Answer(file, {str(file): source}), seed=1)
    assert reason in result.verdicts["values"].reasons
