"""`npulab pack`: the file that a learner hands in."""

import argparse
import getpass
import os
import re
from pathlib import Path

from npulab.course import workspace
from npulab.course.grading import submissions
from npulab.errors import InputError
from npulab.language import _


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--name", help=_("your name in the gradebook; by default your login"))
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
    packed = submissions.pack(folder, name, destination)
    print(
        _(
            "Packed {count} exercises of {name}, as last saved, into {path}.",
            count=len(packed),
            name=name,
            path=destination,
        )
    )
    return 0
