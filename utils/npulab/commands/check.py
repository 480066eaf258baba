"""`npulab check [LAB]`: checks saved notebooks, or shows progress."""

import argparse
import contextlib
import sys
from pathlib import Path

from npulab.commands.options import add_cann
from npulab.course import workspace
from npulab.course.labs import answers, catalogue, progress
from npulab.course.labs.catalogue import Exercise
from npulab.course.labs.verdicts import PASSING, Result, failure, status_label
from npulab.errors import InputError
from npulab.language import _
from npulab.system.text import padded, print_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "lab", metavar="LAB", nargs="?", help=_("a lab, an exercise or its file; none: progress")
    )
    parser.add_argument("--target", choices=("auto", "cpu", "npu"), default="auto")
    parser.add_argument("--chip", help=_("the chip to check for, without a board"))
    add_cann(parser)
    parser.add_argument("--json", action="store_true", help=_("print the result as JSON"))


def run(args: argparse.Namespace) -> int:
    given = Path(args.lab or ".")
    near = given if given.exists() else Path.cwd()
    folder = progress.find_workspace(near) if given.is_file() else workspace.require(near)
    if folder:
        workspace.speak_its_language(folder, args.lang)
    if folder and (not args.lab or given.resolve() == folder):
        return _show_progress(folder, args.json)
    if given.is_file():
        files = {catalogue.find(args.lab): given}
    else:
        assert folder
        name = given.resolve().name if given.is_dir() else args.lab
        files = {exercise: folder / exercise.notebook for exercise in catalogue.select(name)}

    from npulab.targets.support import resolver

    results = []
    for exercise, path in files.items():
        # What the learner's code prints must not mix with the JSON.
        output = contextlib.redirect_stdout(sys.stderr if args.json else sys.stdout)
        with output, resolver.started(args.target, args.chip, cann=args.cann):
            results.append(_check(exercise, path, folder, alone=len(files) == 1))
        if not args.json:
            print(f"{results[-1]}\n", flush=True)
    passed = all(result.passed for result in results)
    if args.json:
        print_json({"passed": passed, "exercises": [result.to_json() for result in results]})
    elif not passed:
        stuck = next(result.exercise for result in results if not result.passed)
        print(_('Next: work on {name}. In its notebook, npulab.hint("{name}") helps.', name=stuck))
    elif folder:
        print(_next_step(_statuses(folder)))
    return 0 if passed else 1


def _check(exercise: Exercise, path: Path, folder: Path | None, alone: bool) -> Result:
    from npulab.course.labs.check import check, current_session

    try:
        answer = answers.read(path)
    except InputError as error:
        if alone:
            raise
        now, verdicts = current_session().target, {"compile": failure(str(error), "unreadable")}
        return Result(exercise.name, exercise.lab, str(path), now.name, now.chip.name, verdicts)
    result = check(exercise, answer)
    if folder and path.resolve() == folder / exercise.notebook:
        progress.update(folder, exercise, grade=result.grade, digest=answer.digest)
    return result


def _statuses(folder: Path) -> dict[Exercise, str]:
    entries = progress.read(folder)
    return {e: progress.status(folder, e, entries.get(e.name, {})) for e in catalogue.exercises()}


def _upcoming(statuses: dict[Exercise, str]) -> Exercise | None:
    return next((exercise for exercise, s in statuses.items() if s not in PASSING), None)


def _next_step(statuses: dict[Exercise, str]) -> str:
    exercise = _upcoming(statuses)
    if exercise is None:
        return _("Every exercise passes. `npulab pack` makes the file to hand in.")
    return _(
        "Next: open {path}, then run `npulab check {name}`.",
        path=exercise.notebook,
        name=exercise.name,
    )


def _show_progress(folder: Path, as_json: bool) -> int:
    statuses = _statuses(folder)
    if as_json:
        upcoming = _upcoming(statuses)
        rows = [
            {"exercise": e.name, "lab": e.lab, "file": str(folder / e.notebook), "status": status}
            for e, status in statuses.items()
        ]
        print_json({"exercises": rows, "next": upcoming and upcoming.name})
        return 0
    for lab in catalogue.labs():
        print(f"{lab.name}  {lab.title}")
        for exercise in lab.exercises:
            print(f"  {padded(exercise.name, 25)} {status_label(statuses[exercise])}")
    passed = sum(status in PASSING for status in statuses.values())
    print("\n" + _("{passed} of {total} passed.", passed=passed, total=len(statuses)))
    print(_next_step(statuses))
    return 0
