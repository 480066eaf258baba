"""`npulab grade DIR`: a class's submissions to a gradebook, feedback and an overview."""

import argparse
import math
import os
import sys
import tempfile
from pathlib import Path

from npulab.commands.options import add_cann
from npulab.course.grading import arrivals, pool
from npulab.course.grading.submissions import printable
from npulab.course.labs import catalogue
from npulab.errors import InputError, SetupError
from npulab.language import _
from npulab.system.text import print_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", metavar="DIR", type=Path, help=_("a folder of submissions"))
    add("-o", "--output", metavar="DIR", type=Path, help=_("where to write; by default DIR/grades"))
    add("--lab", action="append", help=_("grade only this lab or exercise; may be repeated"))
    add("--jobs", type=int, help=_("submissions at once; by default one a CPU core"))
    add("--timeout", type=float, default=120, metavar="S", help=_("seconds for one exercise"))
    add("--memory", type=int, default=4096, metavar="MIB", help=_("MiB for one submission"))
    add("--target", choices=("auto", "cpu", "npu"), default="auto")
    add("--chip", help=_("the chip to check for, without a board"))
    add_cann(parser)
    add("--json", action="store_true", help=_("print the result as JSON"))


def run(args: argparse.Namespace) -> int:
    for flag in ("jobs", "timeout", "memory"):
        if getattr(args, flag) is not None and not 0 < getattr(args, flag) < math.inf:
            raise InputError(_("--{flag} must be a number above zero.", flag=flag))
    chosen = [exercise for name in args.lab or () for exercise in catalogue.select(name)]
    exercises = [exercise for exercise in catalogue.exercises() if exercise in chosen or not chosen]
    beside = args.folder.parent if args.folder.is_file() else args.folder
    output = (args.output or beside / "grades").resolve()
    with tempfile.TemporaryDirectory(prefix="npulab-grade-", ignore_cleanup_errors=True) as scratch:
        hand_ins, skipped = arrivals.sort(args.folder, Path(scratch), output)

        from npulab.course.grading import ledger, marks, reports
        from npulab.course.labs.check import require_labs
        from npulab.targets.support import resolver

        target, chip = resolver.choose(args.target, args.chip)
        require_labs(target)
        # On a board, time spent queueing for it would count against a learner's limit.
        processes = args.jobs or (len(os.sched_getaffinity(0)) if target.estimates else 1)
        cann = resolver.choose_cann(args.cann)
        conditions = marks.Conditions(target, chip, cann, pool.Limits(args.timeout, args.memory))
        earlier, folders = ledger.read(output), (output / ledger.MARKS, Path(scratch))
        fresh = marks.grade(hand_ins, exercises, conditions, folders, processes, _show_progress)
    everyone = ledger.merged(earlier, fresh)
    ledger.write(output, everyone)
    reports.withdraw_feedback(output, earlier, everyone)
    reports.write_all(output, everyone, skipped)

    if args.json:
        rows = [
            {
                "learner": learner.submission.learner,
                "file": learner.submission.name,
                "passed": reports.passed(learner, exercises),
                "problem": learner.submission.problem or None,
                "exercises": {e.name: learner.marks[e.name].status for e in exercises},
                "notes": reports.notes(learner, everyone),
            }
            for learner in everyone
            if learner.is_present
        ]
        others = [{"file": thing.name, "reason": thing.reason} for thing in skipped]
        print_json({"target": target.name, "learners": rows, "skipped": others})
    else:
        print(
            _(
                "Graded {count} submissions on the {target} target ({broken} unreadable). "
                "In {path}: gradebook.csv, class.html, leaderboard.html and feedback/.",
                count=len(fresh),
                target=target.name,
                broken=sum(bool(learner.submission.problem) for learner in fresh),
                path=output,
            )
        )
        for line in reports.remarks(everyone, skipped):
            print(f"  {printable(line)}")
    for warning in ledger.warnings(fresh, everyone):
        print(warning, file=sys.stderr)
    unmarked = [m for one in fresh for m in one.marks.values() if m.obstacle == marks.MACHINE]
    if unmarked:
        raise SetupError(
            _(
                "{count} exercises have no mark, because this machine failed: {error}",
                count=len(unmarked),
                error=unmarked[0].feedback,
            ),
            _("Repair it and run the same command again. Only those are graded again."),
        )
    return 0


def _show_progress(done: int, total: int) -> None:
    if sys.stderr.isatty() or done == total or done % 50 == 0:
        ending = "\r" if sys.stderr.isatty() and done < total else "\n"
        print(_("Checked {done} of {total}", done=done, total=total), end=ending, file=sys.stderr)
