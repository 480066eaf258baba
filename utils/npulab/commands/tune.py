"""`npulab tune SCRIPT`"""

import argparse
import contextlib
import sys

from npulab.api import scripts, tuning
from npulab.commands import options
from npulab.errors import KernelError
from npulab.language import _
from npulab.report import terminal
from npulab.report.tuning import outline
from npulab.system.text import print_json
from npulab.targets.support import resolver
from npulab.tuning.outcome import Tuning, to_document


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    options.add_script(parser, keep_going=False)
    add("--kernel", metavar="NAME", help=_("tune only the kernel of this name"))
    options.add_target(parser)
    add("--json", action="store_true", help=_("print JSON"))
    add("--no-values", action="store_true", help=_("leave the script's own launches unrun"))
    add(
        "--time-limit",
        type=float,
        default=tuning.SECONDS,
        metavar="SECONDS",
        help=_("for the search, all kernels together (default: %(default).0f)"),
    )


def run(args: argparse.Namespace) -> int:
    with scripts.stdout_to_stderr() if args.json else contextlib.nullcontext():
        found = _tune(args)
    if args.json:
        print_json(to_document(found))
    else:
        print(terminal.render(outline(found)))
    return 0


def _tune(args: argparse.Namespace) -> Tuning:
    seconds = tuning.check_time_limit(args.time_limit)
    script, launches = scripts.find(args.script, args.module), tuning.Launches(args.kernel)
    with resolver.started(args.target, args.chip, cann=args.cann) as now:
        print(now.target.describe(), file=sys.stderr)
        try:
            with scripts.errors_worded(), now.target.turn(), launches.watching(not args.no_values):
                script.run(args.script_arguments)
        except KernelError as failure:
            # With its outputs unset, a script's own check of them has to fail.
            if not (args.no_values and launches.kept):
                raise
            said = _("The script stopped early, perhaps for want of values: {why}", why=failure)
            print(said, file=sys.stderr)
        if args.kernel and launches.names and args.kernel not in launches.names:
            raise scripts.no_such_kernel(args.kernel, ", ".join(launches.names))
        if not launches.kept:
            raise scripts.no_launch_in(script.path)
        return launches.tuned(now.target, seconds)
