"""`npulab init DIR`: a learner's workspace."""

import argparse
import shlex
from pathlib import Path

from npulab.course import workspace
from npulab.language import _


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help=_("a new folder, or a workspace"))


def run(args: argparse.Namespace) -> int:
    workspace.speak_its_language(args.folder, args.lang)
    changes = workspace.write(args.folder)
    print(
        _(
            "{path}: {added} files added, {updated} updated, {kept} kept as you edited them.",
            path=args.folder,
            added=len(changes.added),
            updated=len(changes.updated),
            kept=len(changes.kept),
        )
    )
    if changes.superseded:
        updates = args.folder / workspace.UPDATES
        print(_("The course's own version of these is in {path}:", path=updates))
        print("\n".join(f"  {name}" for name in changes.superseded))
    print(_("Next: cd {path} && jupyter lab", path=shlex.quote(str(args.folder))))
    return 0
