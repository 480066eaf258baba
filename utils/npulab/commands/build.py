"""`npulab build`: the site, with every cell run."""

import argparse
import importlib.util
from pathlib import Path

from npulab.errors import SetupError
from npulab.language import _


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path("_build/html"),
        metavar="DIR",
        help=_("the site's folder (default: _build/html)"),
    )
    parser.add_argument("--no-solutions", action="store_true", help=_("leave the solutions out"))
    parser.add_argument(
        "--only", metavar="NAME", help=_("build one page, such as 04_sigmoid or labs/04_sigmoid")
    )


def run(args: argparse.Namespace) -> int:
    for module in ("jupyter_book", "latex2mathml", "ziamath"):
        if importlib.util.find_spec(module) is None:
            raise SetupError(
                _("Building the site needs {module}.", module=module),
                _("Install npulab with its `book` extra, or run `./course build` in a checkout."),
            )
    from npulab.course.site.builder import build

    page = build(args.output, solutions=not args.no_solutions, only=args.only)
    print(_("The site is ready. Open {page}", page=page))
    return 0
