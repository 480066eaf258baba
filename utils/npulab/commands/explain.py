"""`npulab explain LOG`"""

import argparse
import sys
from pathlib import Path

from npulab.errors import InputError
from npulab.explain import explain
from npulab.explain.log_lines import LIMIT_MIB, read_log
from npulab.language import _
from npulab.system.text import print_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    wanted = _("a text file of up to {limit} MiB, or - for standard input", limit=LIMIT_MIB)
    parser.add_argument("log", metavar="LOG", help=wanted)
    parser.add_argument("--json", action="store_true", help=_("print JSON"))


def run(args: argparse.Namespace) -> int:
    if args.log != "-" and (not Path(args.log).exists() or Path(args.log).is_dir()):
        raise InputError(
            _("There is no file {path}.", path=args.log),
            _("Save the error with `python script.py > error.log 2>&1`, and pass that file."),
        )
    with sys.stdin.buffer if args.log == "-" else open(args.log, "rb") as stream:
        log = read_log(stream)
    explanations = explain(log)
    if args.json:
        print_json({"faults": [e.as_json() for e in explanations]})
    elif explanations:
        print("\n\n".join(e.as_text() for e in explanations))
    if not explanations:
        raise InputError(
            _("No known fault shows in this log.") if log.strip() else _("The log is empty."),
            _("Pass the whole output, stderr included, or try the script with `npulab run`."),
        )
    return 0
