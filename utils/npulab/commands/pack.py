"""`npulab pack`: the file that a learner hands in."""

import argparse
import getpass
import os
import re
import sys
import textwrap
from pathlib import Path

from npulab.course import workspace
from npulab.course.grading import names, packing
from npulab.course.labs import progress, work
from npulab.course.labs.folders import Folder
from npulab.course.labs.verdicts import PASSING
from npulab.course.labs.work import Work
from npulab.errors import InputError, SetupError
from npulab.figures import wording
from npulab.language import _, sentences
from npulab.system.text import padded

MOST_LISTED = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--name", help=_("your name in the gradebook; by default your login"))
    parser.add_argument(
        "--nickname",
        metavar="TEXT",
        help=_("your name on the class's leaderboard; it is remembered"),
    )
    parser.add_argument("-o", "--output", type=Path, metavar="ZIP", help=_("the file to write"))


def run(args: argparse.Namespace) -> int:
    folder = workspace.require(Path.cwd())
    workspace.speak_its_language(folder, args.lang)
    name = (args.name or "").strip() or os.environ.get("JUPYTERHUB_USER") or getpass.getuser()
    stem = re.sub(r"\W+", "_", name).strip("_")[:50] or "submission"
    destination = args.output or folder / f"{stem}.zip"
    if destination.suffix.lower() != ".zip":
        raise InputError(
            _("{path} is not the name of a zip file.", path=destination), _("End it with .zip.")
        )
    nickname = workspace.nickname(folder) if args.nickname is None else args.nickname.strip()
    if not workspace.is_nickname(nickname):
        raise InputError(
            _(
                "A nickname is one line of at most {limit} printable characters.",
                limit=workspace.LONGEST_NICKNAME,
            ),
            _("Choose another. Nothing was packed."),
        )
    files, saved = Folder(folder), work.in_folder(folder)
    try:
        packing.pack(files, saved, name, nickname, destination)
    except OSError as error:
        raise SetupError(
            _("{path} cannot be written ({cause}).", path=destination, cause=error.strerror),
            _("Free some space, or name another place with -o."),
        ) from None
    if args.nickname is not None:
        try:
            workspace.choose_nickname(folder, nickname)
        except OSError as error:
            print(_("The nickname was not remembered: {cause}", cause=error.strerror))
    _list_work(folder, saved)
    behind = packing.left_out(files, saved, workspace.manifest(folder)["files"])
    _list_left_out([path for path in behind if folder / path != destination.resolve()], saved)
    if nickname:
        print(_("The class's leaderboard will show you as: {nickname}", nickname=nickname))
    else:
        print(_("The class's leaderboard will show no name of yours. --nickname chooses one."))
    print(
        _(
            "Packed {count} exercises of {name}, as last saved, into {path}.",
            count=sum(bool(found.attempts) for found in saved),
            name=name,
            path=destination,
        )
    )
    if names.is_a_shared_login(name):
        print(_("Many people have the login {name}. Pack again with --name.", name=name))
    return 0


def _list_work(folder: Path, saved: Work) -> None:
    try:
        entries = progress.read(folder)
    except InputError as error:
        print(error, file=sys.stderr)
        entries = {}
    solved: list[str] = []
    changed: list[str] = []
    for found in saved:
        if found.attempts:
            now = progress.standing(found, entries.get(found.exercise.name, {}))
            lines = solved if now.status in PASSING else changed
            lines.append(f"{padded(found.exercise.name, 25)} {progress.described(found, now)}")
            if len(found.attempts) > 1:
                answers = wording.enumerated(map(str, found.attempts))
                lines.append("  " + _("The best of these counts: {answers}.", answers=answers))
    untouched = [f.exercise.name for f in saved if not (f.attempts or f.unreadable)]
    _section(_("Solved:"), solved)
    _section(_("Changed, and not passed yet:"), changed)
    _section(_("Untouched:"), textwrap.wrap(", ".join(untouched), 96))
    _section(_("Cannot be graded:"), [sentences(str(u), u.fix) for u in saved.unreadable])


def _list_left_out(paths: list[str], saved: Work) -> None:
    """A large folder stands for its files."""
    named = {one.path for one in saved.unreadable}
    by_folder: dict[str, list[str]] = {}
    for path in (path for path in paths if path not in named):
        by_folder.setdefault(path.partition("/")[0], []).append(path)
    lines = []
    for top, inside in by_folder.items():
        whole = len(inside) > MOST_LISTED and top != "labs"
        lines += [_("{path}/ ({count} files)", path=top, count=len(inside))] if whole else inside
    _section(_("Left out, as no answer uses them:"), [_("the chapters' notebooks"), *lines])


def _section(heading: str, lines: list[str]) -> None:
    if lines:
        print("\n  ".join([heading, *lines]))
