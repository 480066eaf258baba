"""`npulab doctor`: checks this machine."""

import argparse

from npulab.doctor import Check, examine
from npulab.errors import SetupError
from npulab.language import _
from npulab.storage import plain
from npulab.system.text import print_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help=_("print the checks as JSON"))


def run(args: argparse.Namespace) -> int:
    checks = []
    for check in examine():
        checks.append(check)
        if not args.json:
            print(_text(check), flush=True)
    failures = sum(check.status == "failure" for check in checks)
    if args.json:
        print_json({"ok": not failures, "checks": plain(checks)})
    elif failures:
        print("\n" + _("Checks that failed: {count}. Fix the first one first.", count=failures))
    else:
        print("\n" + _("This machine is ready."))
    return SetupError.exit_status if failures else 0


def _text(check: Check) -> str:
    marks = {"ok": "✓", "note": "·", "warning": "!", "failure": "✗"}
    lines = check.message.splitlines()
    if check.fix:
        lines.append(_("Fix: {fix}", fix=check.fix))
    return f"{marks[check.status]} {check.name:16}" + f"\n{'':18}".join(lines)
