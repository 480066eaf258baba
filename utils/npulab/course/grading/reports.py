"""What grading leaves behind: the gradebook, each learner's feedback, and the class's page."""

import collections
from dataclasses import dataclass
from pathlib import Path

import jinja2

from npulab import language
from npulab.course.grading.marks import Graded, Mark
from npulab.course.labs.catalogue import Exercise
from npulab.course.labs.verdicts import status_label
from npulab.language import _
from npulab.report import spreadsheet
from npulab.results import provenance_label
from npulab.system.files import write_atomically


def write_all(folder: Path, everyone: list[Graded], exercises: list[Exercise]) -> None:
    gradebook = _gradebook(everyone, exercises).encode(errors="replace")
    write_atomically(folder / "gradebook.csv", gradebook)
    page = _class_page(everyone, exercises).encode(errors="replace")
    write_atomically(folder / "class.html", page)
    for learner in everyone:
        with language.speaking(learner.submission.lang or language.current()):
            text = _feedback(learner, exercises).encode(errors="replace")
        # By the file's name, which is unique; two learners' names may not be.
        write_atomically(folder / "feedback" / f"{learner.submission.path.name}.txt", text)


def passed(learner: Graded) -> int:
    return sum(mark.passed for mark in learner.marks.values())


def _gradebook(everyone: list[Graded], exercises: list[Exercise]) -> str:
    names = [exercise.name for exercise in exercises]
    ratio_columns = [f"{name}_ratio" for name in names]
    rows: list[list[object]] = [
        ["learner", "file", "passed", "of", "problem", *names, "provenance", *ratio_columns]
    ]
    for learner in everyone:
        submission, marks = learner.submission, [learner.marks[name] for name in names]
        timings = [mark.result.get("timing") for mark in marks]
        row: list[object] = [submission.learner, submission.path.name, passed(learner), len(names)]
        row += [submission.problem, *(mark.status for mark in marks)]
        row.append(" + ".join(sorted({timing["provenance"] for timing in timings if timing})))
        row += [round(timing["ratio"], 2) if timing else "" for timing in timings]
        rows.append(row)
    return spreadsheet.to_csv(rows)


def _feedback(learner: Graded, exercises: list[Exercise]) -> str:
    submission = learner.submission
    total = _("{passed} of {total} passed.", passed=passed(learner), total=len(exercises))
    parts = [f"{submission.learner} ({submission.path.name})\n{total}"]
    if submission.problem:
        return f"{parts[0]}\n\n{submission.problem}\n"
    for exercise in exercises:
        mark = learner.marks[exercise.name]
        lines = [f"== {exercise.prose.title}: {status_label(mark.status)}", mark.feedback]
        lines += [f"  [{key}] {text}" for key, text in mark.result.get("report", {}).items()]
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
        if mark.obstacle:
            obstacles[mark.obstacle].append(learner.submission.learner)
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
    return f"{middle['ratio']:.2f}× ({provenance_label(middle['provenance'])})"


def _class_page(everyone: list[Graded], exercises: list[Exercise]) -> str:
    readable = [learner for learner in everyone if not learner.submission.problem]
    rows = [_row(exercise, readable) for exercise in exercises]
    template = (Path(__file__).parent / "class.html").read_text("utf-8")
    page = jinja2.Template(template, autoescape=True, trim_blocks=True)
    words = {
        "title": _("Where the class is stuck"),
        "summary": _(
            "{count} submissions. Stuck means tried and not yet passed.", count=len(everyone)
        ),
        "worst": _("Start here"),
        "all": _("Every exercise"),
        "unreadable": _("Submissions that could not be read"),
        "exercise": _("Exercise"),
        "bar": _("Passed / stuck / not started"),
        "speed": _("Median speed against ours"),
        "obstacles": _("What fails first"),
    }
    return page.render(
        lang=language.current(),
        words=words,
        rows=rows,
        worst=sorted((row for row in rows if row.stuck), key=lambda row: -row.stuck)[:3],
        unreadable=[learner.submission for learner in everyone if learner.submission.problem],
    )
