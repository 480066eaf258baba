"""`npulab check [LAB]`: checks saved notebooks, or shows progress."""

import argparse
import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path

from npulab.commands.options import add_cann
from npulab.course import workspace
from npulab.course.labs import catalogue, marking, progress, work
from npulab.course.labs.catalogue import Exercise
from npulab.course.labs.progress import Standing
from npulab.course.labs.verdicts import PASSING, Result, failure
from npulab.course.labs.work import Found, Work
from npulab.errors import InputError, SetupError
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
    folder = progress.find_workspace(given.parent) if given.is_file() else workspace.require(near)
    if folder:
        workspace.speak_its_language(folder, args.lang)
    saved = work.in_folder(folder) if folder else None
    if folder and saved and (not args.lab or given.resolve() == folder):
        return _show_progress(folder, saved, args)
    chosen = _chosen(given, folder, saved)
    if folder:
        progress.read(folder)  # One that is damaged or newer is refused before the work is done.

    results = []
    for found in chosen:
        with _session(args):
            if found.to_check:
                result, each = marking.check_all(found)
                if folder and saved:
                    warning = progress.record(folder, saved[found.exercise], each)
                    result = marking.noted(result, warning)
            else:
                result = _nothing_to_check(found, folder, alone=len(chosen) == 1)
        results.append(result)
        if not args.json:
            print(f"{result}\n", flush=True)
    passed = all(result.passed for result in results)
    if args.json:
        print_json({"passed": passed, "exercises": [result.to_json() for result in results]})
    elif not passed:
        stuck = next(result.exercise for result in results if not result.passed)
        print(_('Next: work on {name}. In its notebook, npulab.hint("{name}") helps.', name=stuck))
    elif folder and saved:
        entries = progress.read(folder)
        others = _after([found.exercise for found in chosen])
        print(_next_step({e: progress.standing(saved[e], entries.get(e.name, {})) for e in others}))
    return 0 if passed else 1


@contextlib.contextmanager
def _session(args: argparse.Namespace) -> Iterator[None]:
    from npulab.targets.support import resolver

    # What the learner's code prints must not mix with the JSON.
    output = contextlib.redirect_stdout(sys.stderr if args.json else sys.stdout)
    with output, resolver.started(args.target, args.chip, cann=args.cann):
        yield


def _chosen(given: Path, folder: Path | None, saved: Work | None) -> list[Found]:
    if given.is_file():
        top = folder or given.parent.resolve()
        return _in_file(top, (given.parent.resolve() / given.name).relative_to(top).as_posix())
    assert folder and saved
    by_name = [path for path in sorted(saved.files) if f"/{path}".endswith(f"/{given.as_posix()}")]
    if by_name and not any(path == e.notebook for path in by_name for e in catalogue.exercises()):
        return _in_file(folder, by_name[0])
    name = given.resolve().name if given.is_dir() else str(given)
    return [saved[exercise] for exercise in catalogue.select(name)]


def _in_file(folder: Path, path: str) -> list[Found]:
    alone = work.in_folder(folder, only=[path])
    for unreadable in alone.unreadable:
        raise InputError(str(unreadable), unreadable.fix)
    chosen = [found for found in alone if found.to_check]
    if not chosen:
        raise InputError(
            _("{path} holds no answer to an exercise.", path=folder / path),
            _("Name a notebook or a .py file that defines an exercise's function."),
        )
    return chosen


def _nothing_to_check(found: Found, folder: Path | None, alone: bool) -> Result:
    from npulab.course.labs.check import current_session

    exercise = found.exercise
    path = Path(folder or "", next((one.path for one in found.unreadable), exercise.notebook))
    error = InputError(_("{path} is missing.", path=path), _("`npulab init` writes a fresh one."))
    if found.unreadable:
        error = InputError(str(found.unreadable[0]), found.unreadable[0].fix)
    if alone:
        raise error
    now, verdicts = current_session().target, {"compile": failure(str(error), "unreadable")}
    return Result(exercise.name, exercise.lab, str(path), now.name, now.chip.name, verdicts)


def _after(checked: list[Exercise]) -> list[Exercise]:
    """The other exercises: the rest of this lab, then later labs, then earlier ones."""
    every, last = list(catalogue.exercises()), checked[-1]
    at = every.index(last)
    onward = [exercise for exercise in every[at:] + every[:at] if exercise not in checked]
    return sorted(onward, key=lambda exercise: exercise.lab != last.lab)


def _upcoming(standings: dict[Exercise, Standing]) -> Exercise | None:
    return next((e for e, now in standings.items() if now.status not in PASSING), None)


def _next_step(standings: dict[Exercise, Standing]) -> str:
    exercise = _upcoming(standings)
    if exercise is None:
        return _("Every exercise passes. `npulab pack` makes the file to hand in.")
    return _(
        "Next: open {path}, then run `npulab check {name}`.",
        path=standings[exercise].path,
        name=exercise.name,
    )


def _settled(folder: Path, found: Found, args: argparse.Namespace) -> Standing:
    """A pass from before an upgrade is checked again, once, where it is in doubt."""
    entry = progress.read(folder).get(found.exercise.name, {})
    if progress.standing(found, entry).doubtful:
        said = _("Checking {name} again after the upgrade…", name=found.exercise.name)
        print(said, file=sys.stderr)
        try:
            with _session(args):
                _result, each = marking.check_all(found)
            entry = progress.with_results(found, entry, each)
            warning = progress.record(folder, found, each)
        except SetupError as error:
            warning = str(error)
        if warning:
            print(warning, file=sys.stderr)
    return progress.standing(found, entry)


def _show_progress(folder: Path, saved: Work, args: argparse.Namespace) -> int:
    standings = {found.exercise: _settled(folder, found, args) for found in saved}
    if args.json:
        upcoming = _upcoming(standings)
        rows = [
            {"exercise": e.name, "lab": e.lab, "file": str(folder / now.path), "status": now.status}
            | ({"earlier": now.earlier} if now.earlier else {})
            for e, now in standings.items()
        ]
        unreadable = [str(folder / one.path) for one in saved.unreadable]
        print_json(
            {"exercises": rows, "next": upcoming and upcoming.name, "unreadable": unreadable}
        )
        return 0
    for lab in catalogue.labs():
        print(f"{lab.name}  {lab.title}")
        for exercise in lab.exercises:
            described = progress.described(saved[exercise], standings[exercise])
            print(f"  {padded(exercise.name, 25)} {described}")
    passed = sum(now.status in PASSING for now in standings.values())
    print("\n" + _("{passed} of {total} passed.", passed=passed, total=len(standings)))
    for one in saved.unreadable:
        print(InputError(str(one), one.fix))
    print(_next_step(standings))
    return 0
