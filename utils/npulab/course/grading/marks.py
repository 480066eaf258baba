"""Grades a folder of submissions. Each mark is saved as it is made, so a run can resume."""

import contextlib
import functools
import hashlib
import json
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

from npulab import __version__, language
from npulab.chips import Chip
from npulab.compiler import choice
from npulab.course import records
from npulab.course.grading import pool, submissions
from npulab.course.grading.submissions import Submission
from npulab.course.labs import answers, notebook
from npulab.course.labs.catalogue import Exercise
from npulab.course.labs.check import check
from npulab.course.labs.verdicts import PASSING
from npulab.errors import InputError, SetupError, our_work
from npulab.language import _
from npulab.targets import Target
from npulab.targets.support import resolver

# The obstacle where the board or a tool failed. Such a mark is not saved, so it is tried again.
MACHINE = "machine"


@dataclass(frozen=True)
class Mark:
    # A check's grade, "not-started" or "error".
    status: str
    # In the learner's language.
    feedback: str = ""
    # What failed first, as in "speed: scalar-fallback".
    obstacle: str = ""
    result: dict[str, Any] = field(default_factory=dict)

    @property
    def passed(self) -> bool:
        return self.status in PASSING


@dataclass(frozen=True)
class Graded:
    submission: Submission
    marks: dict[str, Mark] = field(default_factory=dict)


@dataclass(frozen=True)
class Conditions:
    target: type[Target]
    chip: Chip | None
    cann: str | None
    limits: pool.Limits


@dataclass(frozen=True)
class _Step:
    learner: Graded
    exercise: Exercise
    saved: Path


def grade(
    paths: list[Path],
    exercises: list[Exercise],
    conditions: Conditions,
    saved_in: Path,
    processes: int,
    show_progress: Callable[[int, int], None],
) -> list[Graded]:
    # Fetched here if need be, where it counts against no learner's time.
    choice.find(conditions.cann)
    # Once for all the children, unless there is a board: its runtime does not survive a fork.
    shared = _started(conditions) if conditions.target.estimates else contextlib.nullcontext()
    work = functools.partial(_mark, conditions)
    with shared, tempfile.TemporaryDirectory(prefix="npulab-grade-") as scratch:
        everyone, jobs = [], []
        for number, path in enumerate(paths):
            learner = Graded(submissions.unpack(path, Path(scratch) / str(number)))
            steps = (_plan(learner, exercise, conditions, saved_in) for exercise in exercises)
            jobs.append(pool.Job(tuple(filter(None, steps)), work, learner.submission.folder))
            everyone.append(learner)
        total = sum(len(job.steps) for job in jobs)
        with contextlib.closing(pool.run(jobs, conditions.limits, processes)) as finished:
            for done, (step, answer) in enumerate(finished, 1):
                mark = _as_mark(answer, step, conditions.limits)
                step.learner.marks[step.exercise.name] = mark
                if mark.obstacle != MACHINE:
                    records.write(step.saved, {"mark": vars(mark)})
                show_progress(done, total)
    return everyone


def _started(conditions: Conditions) -> contextlib.AbstractContextManager[object]:
    return resolver.started(conditions.target.name, conditions.chip, cann=conditions.cann)


def _plan(
    learner: Graded, exercise: Exercise, conditions: Conditions, saved_in: Path
) -> _Step | None:
    """Fills in the mark where that needs none of the learner's code; else gives the step."""
    submission = learner.submission
    if submission.problem:
        learner.marks[exercise.name] = Mark("error", obstacle="unreadable")
        return None
    if exercise.notebook not in submission.digests:
        learner.marks[exercise.name] = Mark("not-started")
        return None
    modules = {name: digest for name, digest in submission.digests.items() if name.endswith(".py")}
    decides_the_mark = [
        (submission.path.name, submission.digests[exercise.notebook], modules, submission.lang),
        (exercise.marked, exercise.spec_file.read_text("utf-8"), repr(conditions), __version__),
    ]
    saved = saved_in / f"{hashlib.sha256(json.dumps(decides_the_mark).encode()).hexdigest()}.json"
    with contextlib.suppress(FileNotFoundError, InputError, TypeError):
        learner.marks[exercise.name] = Mark(**records.read(saved, mark=dict)["mark"])
        return None
    return _Step(learner, exercise, saved)


def _mark(conditions: Conditions, step: _Step) -> dict[str, Any]:
    """Runs in the submission's own process, whose working folder is the submission."""
    torch.set_num_threads(1)
    language.use(step.learner.submission.lang or language.current())
    try:
        answer = answers.read(Path(step.exercise.notebook))
        if notebook.is_untouched(step.exercise, answer):
            return vars(Mark("not-started"))
        with our_work(), _started(conditions):
            result = check(step.exercise, answer)
    except InputError as error:
        return vars(Mark("error", error.message, "unreadable"))
    except SetupError as error:
        return vars(Mark("error", str(error), MACHINE))
    failed = (f"{name}: {v.reasons[0]}" for name, v in result.verdicts.items() if v.reasons)
    return vars(Mark(result.grade, repr(result), next(failed, ""), result.to_json()))


def _as_mark(answer: Any, step: _Step, limits: pool.Limits) -> Mark:
    if not isinstance(answer, pool.Stopped):
        return Mark(**answer)
    with language.speaking(step.learner.submission.lang or language.current()):
        causes = {
            "time": _("It was stopped after {seconds:g} s.", seconds=limits.seconds),
            "memory": _("It was stopped at {size} MiB of memory.", size=limits.memory_mib),
            "crash": _("It crashed or ended the Python process."),
        }
    return Mark("error", causes[answer.cause], answer.cause)
