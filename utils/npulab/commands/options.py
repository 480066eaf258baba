"""Flags that several commands share."""

import argparse

from npulab.bootstrap.stacks import COMPILERS
from npulab.language import _


def add_cann(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--cann",
        metavar="|".join(COMPILERS),
        help=_("compile with this release's compiler (default: this machine's, or the book's)"),
    )
