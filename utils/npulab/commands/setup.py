"""`npulab setup`: the engine and a compiler, beside the user's own Python."""

import argparse

from npulab import engine
from npulab.bootstrap import engine as installed, machine, stacks
from npulab.compiler import choice, stages
from npulab.engine import worker
from npulab.errors import SetupError
from npulab.language import _


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--cann",
        action="append",
        metavar="|".join(stacks.COMPILERS),
        help=_("also fetch this release's compiler now; may be repeated"),
    )


def run(args: argparse.Namespace) -> int:
    wanted = [None, *map(choice.series_of, args.cann or ())]
    with engine.installing():
        machine.require_supported_system()
        if not engine.is_host():
            installed.install(again=bool(installed.python()) and not _front_end_works())
    place = _("in this Python") if engine.is_host() else str(installed.packages().parent)
    print(_("The engine is ready: {place}", place=place))
    for series in wanted:
        tools = choice.find(series)
        stages.require_working_tools(tools)
        print(_("Compiler {version} is ready: {path}", version=tools.version, path=tools.compiler))
    return 0


def _front_end_works() -> bool:
    try:
        stages.require_working_tools(None)
    except SetupError:
        worker.stop_all()
        return False
    return True
