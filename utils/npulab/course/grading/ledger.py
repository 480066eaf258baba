"""The class's marks over all runs, so that a run on a part of it loses none of the others."""

import contextlib
import csv
import dataclasses
import io
import re
from collections.abc import Iterator
from pathlib import Path

from npulab.course import records
from npulab.course.grading.marks import MACHINE, Graded, Mark
from npulab.course.grading.submissions import Submission
from npulab.course.labs import catalogue
from npulab.course.labs.verdicts import PASSING
from npulab.errors import InputError
from npulab.figures import wording
from npulab.language import _
from npulab.report import spreadsheet
from npulab.system.text import decode

# In the output folder.
MARKS, LEDGER = "marks", "marks/ledger.json"
_FIELDS = {one.name for one in dataclasses.fields(Submission)}
_STATUSES = (*PASSING, "fail", "not-started", "error")


def read(output: Path) -> list[Graded]:
    path = output / LEDGER
    if not path.exists():
        return _from_the_gradebook(output)
    try:
        return [
            Graded(
                Submission(**{k: v for k, v in row["submission"].items() if k in _FIELDS}),
                {name: Mark.from_json(mark) for name, mark in row["marks"].items()},
            )
            for row in records.read(path, rows=list)["rows"]
        ]
    except (records.Damaged, KeyError, TypeError, AttributeError):
        raise InputError(
            _("{path} is damaged.", path=path),
            _("Delete it, and grade without --lab. The answers are not checked again."),
        ) from None


def write(output: Path, everyone: list[Graded]) -> None:
    rows = [
        {
            "submission": vars(learner.submission),
            "marks": {name: vars(mark) for name, mark in learner.marks.items() if _is_one(mark)},
        }
        for learner in everyone
    ]
    records.write(output / LEDGER, {"rows": rows})


def _is_one(mark: Mark) -> bool:
    return mark.status != "ungraded" and mark.obstacle != MACHINE


def merged(earlier: list[Graded], fresh: list[Graded]) -> list[Graded]:
    """The fresh rows, filled in from the earlier ones; then those that have left the folder."""
    present = {learner.submission.name for learner in fresh}
    before = {learner.submission.name: learner for learner in earlier}
    gone = [one for name, one in before.items() if name not in present]
    rows = []
    for learner in fresh:
        then = before.get(learner.submission.name)
        renamed = [one for one in gone if one.submission.digest == learner.submission.digest != ""]
        if not then and renamed:
            gone.remove(then := renamed[0])
        marks = {
            name: _kept(then.marks.get(name) if then else None, mark)
            for name, mark in learner.marks.items()
        }
        rows.append(Graded(learner.submission, marks))
    blank = dict.fromkeys((e.name for e in catalogue.exercises()), Mark("ungraded"))
    marked = (one for one in gone if any(m.result or m.passed for m in one.marks.values()))
    return rows + [Graded(one.submission, blank | one.marks, is_present=False) for one in marked]


def _kept(then: Mark | None, now: Mark) -> Mark:
    if then is None:
        return now
    if not _is_one(now):
        return then
    stricter = then.passed and then.revision < now.revision
    return dataclasses.replace(now, earlier=then.status if stricter else then.earlier)


def warnings(fresh: list[Graded], everyone: list[Graded]) -> Iterator[str]:
    """Of the marks that were kept from earlier runs."""
    stale = sum(
        kept.marks[name].digest not in ("", mark.digest)
        for now, kept in zip(fresh, everyone, strict=False)
        for name, mark in now.marks.items()
    )
    if stale:
        yield _(
            "{count} marks from earlier runs are of work that has changed since. Grade without "
            "--lab to renew them.",
            count=stale,
        )
    results = (mark.result for one in everyone for mark in one.marks.values() if mark.result)
    machines = sorted({f"{result['chip']} ({result['target']})" for result in results})
    if len(machines) > 1:
        yield _("The gradebook mixes marks made for {names}.", names=wording.enumerated(machines))


def _from_the_gradebook(output: Path) -> list[Graded]:
    """The first release kept no ledger. The feedback tells which saved mark is whose."""
    if not (output / MARKS).is_dir() or not (output / "gradebook.csv").is_file():
        return []
    text = decode((output / "gradebook.csv").read_bytes()).removeprefix(spreadsheet.BYTE_ORDER_MARK)
    # A spreadsheet may have saved it again, with its own separator.
    header = re.search(r'(?m)^"?learner"?([,;\t])"?file\b.*', text)
    if not header:
        raise _edited(output)
    rows = csv.DictReader(io.StringIO(text[header.start() :], newline=""), delimiter=header[1])
    table = [row for row in rows if row.get("file")]
    if "_ratio" not in header[0]:
        raise _edited(output)
    saved = []
    for path in (output / MARKS).glob("*.json"):
        with contextlib.suppress(InputError, TypeError):
            saved.append(Mark.from_json(records.read(path, mark=dict)["mark"]))
    return [_row(output, row, saved) for row in table]


def _edited(output: Path) -> InputError:
    return InputError(
        _(
            "{path} has been edited, and its earlier marks cannot be read.",
            path=output / "gradebook.csv",
        ),
        _("Move it elsewhere, and grade without --lab."),
    )


def _row(output: Path, row: dict[str, str], saved: list[Mark]) -> Graded:
    def unquoted(cell: str) -> str:
        return cell[1:] if spreadsheet.safe_cell(cell[1:]) == cell else cell

    name, marks = unquoted(row["file"]), {}
    # With that column it is a later release's, whose ledger was deleted.
    revisions = {e.name: e.revision for e in catalogue.exercises() if "notes" in row}
    path = output / "feedback" / f"{Path(name).name}.txt"
    feedback = decode(path.read_bytes()) if path.is_file() else ""
    for exercise in (key[: -len("_ratio")] for key in row if key and key.endswith("_ratio")):
        status = row.get(exercise)
        if status not in ("", *_STATUSES):
            raise _edited(output)
        if status:
            theirs = (m for m in saved if m.result.get("exercise") == exercise)
            alike = (m for m in theirs if m.status == status and f"{m.feedback}\n" in feedback)
            # Two learners with the very same verdicts may differ in their report.
            whole = (
                m for m in alike if all(t in feedback for t in m.result.get("report", {}).values())
            )
            mark = next(whole, Mark(status))
            marks[exercise] = dataclasses.replace(mark, revision=revisions.get(exercise, 1))
    lang = "zh" if "已通过" in feedback else "en"
    return Graded(Submission(name, unquoted(row["learner"]), lang), marks)
