"""Grades hand-ins. Each answer's mark is saved as it is made, so a run can resume."""

import contextlib
import dataclasses
import functools
import json
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

from npulab import language
from npulab.chips import Chip
from npulab.compiler import choice
from npulab.course import content, records
from npulab.course.grading import pool, submissions
from npulab.course.grading.arrivals import HandIn
from npulab.course.grading.submissions import Candidate, Inventory, Submission
from npulab.course.labs import catalogue, marking, stamps, statements, work
from npulab.course.labs.catalogue import Exercise
from npulab.course.labs.verdicts import PASSING
from npulab.errors import InputError, SetupError, our_work
from npulab.language import _
from npulab.system import cache
from npulab.targets import Target
from npulab.targets.support import resolver

# The obstacle where the board or a tool failed. Such a mark is not saved, so it is tried again.
MACHINE = "machine"
# For reading one hand-in, which runs none of its code.
READING = pool.Limits(seconds=120, memory_mib=4096)


@dataclass(frozen=True)
class Mark:
    # A check's grade, "not-started", "error", or "ungraded" where no run has asked for it.
    status: str
    # In the learner's language.
    feedback: str = ""
    # What failed first, as in "speed: scalar-fallback".
    obstacle: str = ""
    # As `check --json` gives it, with its `timing`.
    result: dict[str, Any] = field(default_factory=dict)
    # Of the exercise's check.
    revision: int = 1
    # Of the answers that were handed in for it.
    digest: str = ""
    # The grade that passed before the check became stricter.
    earlier: str = ""

    @property
    def passed(self) -> bool:
        return self.status in PASSING

    @property
    def outcome(self) -> tuple[str, float | None]:
        return self.status, self.result.get("timing", {}).get("ratio")

    @staticmethod
    def from_json(data: dict[str, Any]) -> "Mark":
        known = {one.name for one in dataclasses.fields(Mark)}
        return Mark(**{key: value for key, value in data.items() if key in known})


@dataclass(frozen=True)
class Graded:
    submission: Submission
    # For every exercise of the course.
    marks: dict[str, Mark] = field(default_factory=dict)
    # False for one that an earlier run graded, and that has left the folder since.
    is_present: bool = True


@dataclass(frozen=True)
class Conditions:
    target: type[Target]
    chip: Chip | None
    cann: str | None
    limits: pool.Limits


@dataclass(frozen=True)
class _Step:
    submission: Submission
    exercise: Exercise
    # Among the exercise's attempts.
    number: int
    saved: Path


def grade(
    hand_ins: list[HandIn],
    exercises: list[Exercise],
    conditions: Conditions,
    folders: tuple[Path, Path],
    processes: int,
    show_progress: Callable[[int, int], None],
) -> list[Graded]:
    """`folders` are the one that keeps the marks, and a scratch one."""
    saved_in, scratch = folders
    # Fetched here if need be, where it counts against no learner's time.
    choice.find(conditions.cann)
    inventories = _inventories(hand_ins, scratch, processes)
    plans = [
        {e: _steps(inventory, e, conditions, saved_in) for e in exercises}
        for inventory in inventories
    ]
    steps = (step for plan in plans for some in plan.values() for step in some)
    made = {step.saved: mark for step in steps if (mark := _saved(step))}
    jobs = []
    for number, (hand_in, plan) in enumerate(zip(hand_ins, plans, strict=True)):
        waiting = tuple(step for some in plan.values() for step in some if step.saved not in made)
        folder = scratch / f"running-{number}"
        folder.mkdir()
        once = functools.cache(functools.partial(submissions.work_of, hand_in))
        jobs.append(pool.Job(waiting, functools.partial(_mark, conditions, once), folder))
    total = sum(len(job.steps) for job in jobs)
    # Once for all the children, unless there is a board: its runtime does not survive a fork.
    shared = _started(conditions) if conditions.target.estimates else contextlib.nullcontext()
    with shared, contextlib.closing(pool.run(jobs, conditions.limits, processes)) as finished:
        for done, (step, answer) in enumerate(finished, 1):
            mark = made[step.saved] = _as_mark(answer, step, conditions.limits)
            if mark.obstacle != MACHINE:
                records.write(step.saved, {"mark": vars(mark)})
            show_progress(done, total)
    return [
        Graded(
            inventory.submission,
            {
                e.name: _counted(
                    inventory, e, [made[s.saved] for s in plan[e]] if e in plan else None
                )
                for e in catalogue.exercises()
            },
        )
        for inventory, plan in zip(inventories, plans, strict=True)
    ]


def _inventories(hand_ins: list[HandIn], scratch: Path, processes: int) -> list[Inventory]:
    """In processes of their own, as even reading a notebook may take without end."""
    for exercise in catalogue.exercises():
        stamps.starter_digest(exercise)  # Once, for all the children.

    def read(number: int) -> dict[str, Any]:
        try:
            return dataclasses.asdict(submissions.inventory(hand_ins[number]))
        except OSError as error:
            return {MACHINE: str(error)}

    shares = (tuple(range(first, len(hand_ins), processes)) for first in range(processes))
    answers = dict(pool.run([pool.Job(one, read, scratch) for one in shares], READING, processes))
    inventories = []
    for number, hand_in in enumerate(hand_ins):
        if isinstance(answer := answers[number], pool.Stopped):
            problem = _("It could not be read.") + " " + _cause(answer, READING)
            inventories.append(submissions.refused(hand_in, problem))
        elif MACHINE in answer:
            raise OSError(answer[MACHINE])
        else:
            inventories.append(Inventory.from_json(answer))
    return inventories


def _started(conditions: Conditions) -> contextlib.AbstractContextManager[object]:
    return resolver.started(conditions.target.name, conditions.chip, cann=conditions.cann)


@functools.cache
def _texts(exercise: Exercise) -> str:
    return statements.hashed(exercise.marked + exercise.spec_file.read_text("utf-8"))


@functools.cache
def _our_code() -> str:
    """A checkout's checks and model change with each pull, under one release's number."""
    files = (path for kind in ("py", "json", "yml") for path in content.PACKAGE.rglob(f"*.{kind}"))
    return cache.code_digest(sorted(files))


def _candidates(inventory: Inventory, exercise: Exercise) -> list[Candidate]:
    return inventory.candidates.get(exercise.name, [])


def _steps(
    inventory: Inventory, exercise: Exercise, conditions: Conditions, saved_in: Path
) -> list[_Step]:
    submission, steps = inventory.submission, []
    for number, candidate in enumerate(_candidates(inventory, exercise)):
        decides_the_mark = [
            (submission.name, submission.lang or language.current(), candidate.text_digest),
            (_texts(exercise), exercise.revision, repr(conditions), _our_code()),
        ]
        saved = saved_in / f"{statements.hashed(json.dumps(decides_the_mark))}.json"
        steps.append(_Step(submission, exercise, number, saved))
    return steps


def _saved(step: _Step) -> Mark | None:
    with contextlib.suppress(FileNotFoundError, InputError, TypeError):
        return Mark.from_json(records.read(step.saved, mark=dict)["mark"])
    return None


def _mark(conditions: Conditions, saved: Callable[[], work.Work], step: _Step) -> dict[str, Any]:
    """Runs in the submission's own process."""
    torch.set_num_threads(1)
    language.use(step.submission.lang or language.current())
    try:
        with our_work(), _started(conditions):
            result = marking.check_one(step.exercise, saved()[step.exercise].attempts[step.number])
    except (InputError, SetupError) as error:  # What the learner's code raises is a verdict.
        return vars(Mark("error", str(error), MACHINE))
    failed = (f"{name}: {v.reasons[0]}" for name, v in result.verdicts.items() if v.reasons)
    return vars(Mark(result.grade, repr(result), next(failed, ""), result.to_json()))


def _as_mark(answer: Any, step: _Step, limits: pool.Limits) -> Mark:
    if not isinstance(answer, pool.Stopped):
        return Mark.from_json(answer)
    with language.speaking(step.submission.lang):
        return Mark("error", _cause(answer, limits), answer.cause)


def _cause(stopped: pool.Stopped, limits: pool.Limits) -> str:
    return {
        "time": _("It was stopped after {seconds:g} s.", seconds=limits.seconds),
        "memory": _("It was stopped at {size} MiB of memory.", size=limits.memory_mib),
        "crash": _("It crashed or ended the Python process."),
    }[stopped.cause]


def _counted(inventory: Inventory, exercise: Exercise, marks: list[Mark] | None) -> Mark:
    """The exercise's mark, from those of its answers. None: this run did not ask for it."""
    candidates = _candidates(inventory, exercise)
    digest = statements.hashed(repr([one.text_digest for one in candidates]))
    unreadable = inventory.unreadable.get(exercise.name, "")
    if marks is None:
        mark = Mark("ungraded")
    elif inventory.submission.problem or (unreadable and not marks):
        mark = Mark("error", unreadable, "unreadable")
    elif not marks:
        mark = Mark("not-started")
    elif unmarked := [one for one in marks if one.obstacle == MACHINE]:
        mark = unmarked[0]
    else:
        mark, taken = work.best(list(zip(marks, candidates, strict=True)), lambda m: m[0].outcome)
        notes = taken.notes_if_passed if mark.passed else taken.notes_if_failed
        feedback = "\n".join([mark.feedback, *(textwrap.indent(note, "  ") for note in notes)])
        result = mark.result | ({"notes": notes} if notes and mark.result else {})
        mark = dataclasses.replace(mark, feedback=feedback, result=result)
    return dataclasses.replace(mark, revision=exercise.revision, digest=digest)
