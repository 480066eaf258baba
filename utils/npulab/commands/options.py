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


def add_target(parser: argparse.ArgumentParser) -> None:
    from npulab import targets

    add = parser.add_argument
    add("--target", default="auto", choices=("auto", *targets.names()))
    add("--chip", help=_("the chip to compile for (default: the board's, or Ascend910B3)"))
    add_cann(parser)


def add_script(parser: argparse.ArgumentParser, keep_going: bool = True) -> None:
    add = parser.add_argument
    add("script", metavar="SCRIPT", help=_("its own arguments go after --"))
    add("-m", dest="module", action="store_true", help=_("SCRIPT is a module, as for python -m"))
    if not keep_going:
        return
    add(
        "--keep-going",
        dest="strays",
        action="store_const",
        const="go on",
        default="rows",
        help=_("report an access outside a tensor as a finding, and go on"),
    )


def add_fail_on(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--fail-on",
        choices=("error", "warning"),
        help=_("exit with status 1 on a finding this grave, unless its line accepts it"),
    )


def add_short(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--short",
        action="store_true",
        help=_("print JSON with the figures and findings, and no timeline or other detail"),
    )
