"""`npulab selftest`: every course kernel on a board, measured beside estimated."""

import argparse
import sys
import time
from pathlib import Path

from npulab.course import content, notebooks, selftest
from npulab.errors import InputError, KernelError
from npulab.language import _
from npulab.targets.support.board import require_board


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "chapters", nargs="*", metavar="CHAPTER", help=_("such as 04_sigmoid; all by default")
    )
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help=_("the file to write"))


def run(args: argparse.Namespace) -> int:
    board = require_board()
    chapters = [content.find_page(name) for name in args.chapters] or notebooks.chapters()
    output = args.output or Path(time.strftime("npulab-selftest-%Y%m%d-%H%M%S.json"))
    if output.exists():
        raise InputError(
            _("{path} exists, and may hold an earlier self-test.", path=output),
            _("Name another file with -o."),
        )
    record = selftest.Record(output, board.chip_name)
    try:
        selftest.run(chapters, record)
    except KeyboardInterrupt:
        print(_("The results so far are in {path}.", path=output), file=sys.stderr)
        raise
    print(record.summary())
    return KernelError.exit_status if record.problems() else 0
