"""`npulab run SCRIPT`"""

import argparse

from npulab.api import scripts
from npulab.api.checking import Checking
from npulab.api.gate import Gate
from npulab.commands import options
from npulab.language import _
from npulab.targets.support import resolver


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_script(parser)
    parser.add_argument("--chip", help=_("the chip to compile for (default: Ascend910B3)"))
    options.add_cann(parser)
    options.add_fail_on(parser)


def run(args: argparse.Namespace) -> int:
    script = scripts.find(args.script, args.module)
    checking = Checking(Gate(args.fail_on), args.strays)
    with (
        resolver.started("cpu", args.chip, cann=args.cann),
        scripts.errors_worded(),
        checking.watching(),
    ):
        script.run(args.script_arguments)
    checking.gate.close()
    return 0
