"""The npu target's path through a check, on the make-believe board of tests/board."""

import pytest

from board.conftest import bare, cache, machine, toolkit  # noqa: F401 (fixtures)
from npulab.course.labs import catalogue
from npulab.course.labs.check import check, solution_of, starter_of
from npulab.targets.support import resolver


@pytest.fixture
def board(request):
    found = request.getfixturevalue("machine")
    resolver.start("npu")
    return found


def test_answer_and_solution_are_both_measured(board):
    exercise = catalogue.find("scale")
    result = check(exercise, solution_of(exercise), seed=1)
    assert (result.target, result.timing.provenance, result.passed) == ("npu", "measured", True)
    assert len(board.calls) == 1


def test_an_overrun_is_found_in_the_compiled_code(board):
    exercise = catalogue.find("add_tail")
    result = check(exercise, starter_of(exercise), seed=1)
    assert "compiled code" in result.verdicts["bounds"].message
    assert board.calls == []
