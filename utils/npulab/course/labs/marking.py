"""Checks what `work.py` has found, and says how the answer was chosen."""

import dataclasses

from npulab.course.labs import work
from npulab.course.labs.catalogue import Exercise
from npulab.course.labs.verdicts import Result
from npulab.course.labs.work import Attempt, Found


def noted(result: Result, *notes: str | None) -> Result:
    return dataclasses.replace(result, notes=(*result.notes, *filter(None, notes)))


def outcome_of(result: Result) -> tuple[str, float | None]:
    return result.grade, result.timing.ratio if result.timing else None


def check_one(exercise: Exercise, attempt: Attempt) -> Result:
    from npulab.course.labs.check import check

    with attempt.answer.at_home():
        return check(exercise, attempt.answer)


def check_all(found: Found) -> tuple[Result, dict[str, Result]]:
    """The result that counts, and each answer's by its digest. There must be one to check."""
    results = {one.digest: check_one(found.exercise, one) for one in found.to_check}
    taken = work.best(found.to_check, lambda one: outcome_of(results[one.digest]))
    result = results[taken.digest]
    return noted(result, *found.notes(taken, result.passed)), results
