"""What grading leaves behind: the gradebook, each learner's feedback, and the class's pages."""

import collections
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2

from npulab import language
from npulab.course.grading import leaderboard, reasons
from npulab.course.grading.arrivals import Skipped
from npulab.course.grading.marks import MACHINE, Graded, Mark
from npulab.course.labs import catalogue, statements
from npulab.course.labs.catalogue import Exercise
from npulab.course.labs.verdicts import status_label
from npulab.figures import wording
from npulab.language import _, sentences
from npulab.report import spreadsheet
from npulab.results import provenance_label
from npulab.system.files import write_atomically

# Well under the 255 that a file's name may have.
LONGEST_NAME_BYTES = 200


def write_all(folder: Path, everyone: list[Graded], skipped: list[Skipped]) -> None:
    """For each exercise that any run has graded."""
    exercises = [
        exercise
        for exercise in catalogue.exercises()
        if any(learner.marks[exercise.name].status != "ungraded" for learner in everyone)
    ]
    gradebook = _gradebook(everyone, exercises).encode(errors="replace")
    write_atomically(folder / "gradebook.csv", gradebook)
    boards = [board for exercise in exercises for board in _boards(exercise, everyone)]
    _write_page(folder / "class.html", _class_page(everyone, exercises, skipped, boards))
    _write_page(folder / "leaderboard.html", _public_page(boards))
    for learner in everyone:
        with language.speaking(learner.submission.lang):
            text = _feedback(learner, exercises, boards).encode(errors="replace")
        write_atomically(folder / "feedback" / _feedback_name(learner.submission.name), text)


def withdraw_feedback(folder: Path, earlier: list[Graded], everyone: list[Graded]) -> None:
    """That of a hand-in which has no row now, such as one that was renamed, would go stale."""
    then, now = ({one.submission.name for one in rows} for rows in (earlier, everyone))
    for name in then - now:
        (folder / "feedback" / _feedback_name(name)).unlink(missing_ok=True)


def _write_page(path: Path, values: dict[str, Any]) -> None:
    loader = jinja2.FileSystemLoader(Path(__file__).parent / "templates")
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    page = environment.get_template(path.name).render(
        lang=language.current(), wording=wording, **values
    )
    write_atomically(path, page.encode(errors="replace"))


def _entry(learner: Graded, exercise: Exercise) -> leaderboard.Entry | None:
    result, submission = learner.marks[exercise.name].result, learner.submission
    if "timing" not in result or not leaderboard.is_ranked(exercise):
        return None
    return leaderboard.Entry(submission.learner, submission.nickname, result)


def _boards(exercise: Exercise, everyone: list[Graded]) -> list[leaderboard.Board]:
    """To take a hand-in out of the folder takes it off the boards, with its nickname."""
    entries = (_entry(learner, exercise) for learner in everyone if learner.is_present)
    return leaderboard.boards(exercise, filter(None, entries))


def _feedback_name(name: str) -> str:
    """By the hand-in's name, which is unique; two learners' names may not be."""
    plain = "".join(c if c.isprintable() and c != "/" else "_" for c in name)
    plain = plain.encode()[-LONGEST_NAME_BYTES:].decode(errors="ignore").lstrip(".")
    plain = os.fsdecode(plain.encode(sys.getfilesystemencoding(), errors="replace"))
    return f"{plain}.txt" if plain == name else f"{plain}-{statements.hashed(name)[:6]}.txt"


def passed(learner: Graded, exercises: list[Exercise]) -> int:
    return sum(learner.marks[exercise.name].passed for exercise in exercises)


def notes(learner: Graded, everyone: list[Graded]) -> list[str]:
    """What the instructor should look at before trusting the row."""
    submission, said = learner.submission, list(learner.submission.notes)
    if not learner.is_present:
        said.append(_("It is no longer in the folder. These marks are from an earlier run."))
    namesakes = [
        other.submission.name
        for other in everyone
        if other is not learner and other.submission.learner == submission.learner
    ]
    if namesakes:
        said.append(_("The same name is on: {names}.", names=wording.enumerated(namesakes[:5])))
    for name, mark in learner.marks.items():
        if mark.earlier and not mark.passed:
            said.append(wording.labelled(name, _earlier(mark)))
    return said


def remarks(everyone: list[Graded], skipped: list[Skipped]) -> list[str]:
    """A line for each thing that was not simply graded."""
    lines = [
        (one.submission.name, sentences(one.submission.problem, *notes(one, everyone)))
        for one in everyone
    ]
    lines += [(thing.name, sentences(_("Not graded."), thing.reason)) for thing in skipped]
    return [wording.labelled(name, text) for name, text in lines if text]


def _earlier(mark: Mark) -> str:
    return _(
        "The grade before this check became stricter was: {grade}.",
        grade=status_label(mark.earlier),
    )


def _status(mark: Mark) -> str:
    return "ungraded" if mark.obstacle == MACHINE else mark.status


def _gradebook(everyone: list[Graded], exercises: list[Exercise]) -> str:
    names = [exercise.name for exercise in exercises]
    ratios = [f"{name}_ratio" for name in names]
    rows: list[list[object]] = [
        ["learner", "file", "passed", "of", "problem", *names, "provenance", *ratios, "notes"]
    ]
    for learner in everyone:
        submission, marks = learner.submission, [learner.marks[name] for name in names]
        timings = [mark.result.get("timing") for mark in marks]
        row: list[object] = [submission.learner, submission.name, passed(learner, exercises)]
        row += [len(names), submission.problem]
        row += ["" if _status(mark) == "ungraded" else mark.status for mark in marks]
        row.append(" + ".join(sorted({timing["provenance"] for timing in timings if timing})))
        row += [round(timing["ratio"], 2) if timing else "" for timing in timings]
        rows.append([*row, sentences(*notes(learner, everyone))])
    return spreadsheet.to_csv(rows)


def _feedback(learner: Graded, exercises: list[Exercise], boards: list[leaderboard.Board]) -> str:
    submission = learner.submission
    total = _(
        "{passed} of {total} passed.", passed=passed(learner, exercises), total=len(exercises)
    )
    parts = [f"{submission.learner} ({submission.name})\n{total}"]
    if submission.problem:
        return f"{parts[0]}\n\n{submission.problem}\n"
    for exercise in exercises:
        mark = learner.marks[exercise.name]
        status = status_label(_status(mark))
        lines = [f"== {wording.labelled(exercise.prose.title, status)}", mark.feedback]
        lines += [f"  {_earlier(mark)}"] if mark.earlier and not mark.passed else []
        lines += [f"  [{key}] {text}" for key, text in mark.result.get("report", {}).items()]
        if entry := _entry(learner, exercise):
            own = (board for board in boards if board.exercise is exercise)
            lines += [f"  {line}" for line in leaderboard.feedback(entry, own)]
        parts.append("\n".join(filter(None, lines)))
    return "\n\n".join(parts) + "\n"


@dataclass(frozen=True)
class _Row:
    exercise: Exercise
    passed: int
    # Each obstacle with the learners who are at it, the commonest first.
    obstacles: list[tuple[str, list[str]]]
    not_started: int
    speed: str

    @property
    def stuck(self) -> int:
        return sum(len(names) for _obstacle, names in self.obstacles)


def _row(exercise: Exercise, everyone: list[Graded]) -> _Row:
    marks = [learner.marks[exercise.name] for learner in everyone]
    obstacles = collections.defaultdict(list)
    for learner, mark in zip(everyone, marks, strict=True):
        if mark.obstacle and mark.obstacle != MACHINE:
            obstacles[reasons.in_words(mark.obstacle)].append(learner.submission.learner)
    return _Row(
        exercise,
        sum(mark.passed for mark in marks),
        sorted(obstacles.items(), key=lambda item: -len(item[1])),
        sum(mark.status == "not-started" for mark in marks),
        _median_speed(marks),
    )


def _median_speed(marks: list[Mark]) -> str:
    timings = sorted(
        (mark.result["timing"] for mark in marks if "timing" in mark.result),
        key=lambda timing: timing["ratio"],
    )
    if not timings:
        return ""
    middle = timings[len(timings) // 2]
    return wording.marked(wording.factor(middle["ratio"]), provenance_label(middle["provenance"]))


def _class_page(
    everyone: list[Graded],
    exercises: list[Exercise],
    skipped: list[Skipped],
    boards: list[leaderboard.Board],
) -> dict[str, Any]:
    readable = [learner for learner in everyone if not learner.submission.problem]
    rows = [_row(exercise, readable) for exercise in exercises]
    words = {
        "title": _("Where the class is stuck"),
        "summary": _(
            "{count} submissions. Stuck means tried and not yet passed.", count=len(everyone)
        ),
        "worst": _("Start here"),
        "all": _("Every exercise"),
        "unreadable": _("Submissions that could not be read"),
        "noted": _("Submissions to look at"),
        "skipped": _("Not graded"),
        "exercise": _("Exercise"),
        "bar": _("Passed / stuck / not started"),
        "speed": _("Median speed against ours"),
        "obstacles": _("What fails first"),
        "leaderboards": _("Leaderboards"),
        "public_copy": _(
            "This page holds real names. Show the class leaderboard.html, which holds only the "
            "nicknames that are in brackets here."
        ),
    }
    return {
        "words": words,
        "rows": rows,
        "worst": sorted((row for row in rows if row.stuck), key=lambda row: -row.stuck)[:3],
        "unreadable": [learner.submission for learner in everyone if learner.submission.problem],
        "noted": [
            (one.submission, sentences(*said)) for one in everyone if (said := notes(one, everyone))
        ],
        "skipped": skipped,
        "boards": [board.table(leaderboard.full_name) for board in boards],
    }


def _public_page(boards: list[leaderboard.Board]) -> dict[str, Any]:
    summary = _(
        "Each answer that passes is ranked. Choose the name that stands here with "
        "npulab pack --nickname."
    )
    return {
        "words": {"title": _("Leaderboards"), "summary": summary},
        "boards": [board.table(leaderboard.public_name) for board in boards],
    }
