"""`npulab init DIR`: a learner's workspace."""

import argparse
import shlex
from pathlib import Path

from npulab.course import updates, workspace
from npulab.language import _


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help=_("a new folder, or a workspace"))
    parser.add_argument(
        "--take-updates",
        action="store_true",
        help=_("update the notebooks that you have edited too, and keep your answers"),
    )


def run(args: argparse.Namespace) -> int:
    workspace.speak_its_language(args.folder, args.lang)
    changes = workspace.write(args.folder, args.take_updates)
    quoted = shlex.quote(str(args.folder))
    print(
        _(
            "{path}: {added} files added, {updated} updated, {kept} kept as you edited them.",
            path=args.folder,
            added=len(changes.added),
            updated=len(changes.updated) + len(changes.taken),
            kept=len(changes.kept),
        )
    )
    for name, holder in changes.taken.items():
        if holder == name:
            print("  " + _("{path}: updated around your cells", path=name))
        else:
            print("  " + _("{path}: yours is now {other}", path=name, other=holder))
    if any(holder == name for name, holder in changes.taken.items()):
        print(
            _(
                "The notebooks as they were are in {path}. If one is open in Jupyter, reload it "
                "from disk before you save.",
                path=args.folder / updates.REPLACED,
            )
        )
    if changes.superseded:
        offered = args.folder / updates.OFFERED
        print(_("The course's own version of these is in {path}:", path=offered))
        print("\n".join(f"  {name}" for name in changes.superseded))
        print(
            _("To take them and keep your answers: npulab init {path} --take-updates", path=quoted)
        )
    print(_("Next: cd {path} && jupyter lab", path=quoted))
    return 0
