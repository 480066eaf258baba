"""The `npulab` command. Each sub-command is a module of `npulab.commands` with two functions:
`add_arguments(parser)` and `run(args) -> exit status`. Only the chosen one is imported.
"""

import argparse
import importlib
import os
import sys

from npulab import __version__, language
from npulab.errors import NpulabError, our_work
from npulab.language import _
from npulab.system.text import suit_the_terminal

INTERRUPTED = 130


def summaries() -> dict[str, str]:
    return {
        "setup": _("install the engine and the compiler, where this Python lacks them"),
        "doctor": _("check this machine; each failure names its fix"),
        "profile": _("run a triton-ascend script and profile its launches"),
        "run": _("run a triton-ascend script for its values, with no NPU"),
        "tune": _("search a script's kernels for faster tile sizes and launch options"),
        "report": _("read and diagnose profiler output or a saved profile"),
        "explain": _("name the cause and the fix of an error log"),
        "init": _("write a learner's workspace of notebooks"),
        "check": _("check a lab, or show progress"),
        "pack": _("pack a workspace's lab work as a submission"),
        "grade": _("grade a class's submissions"),
        "build": _("build the site"),
        "selftest": _("on a board: measure every course kernel beside its estimate"),
    }


def build_parser(wanted: list[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="npulab", allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"npulab {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in summaries().items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        command.add_argument("--lang", choices=language.LANGUAGES, help=_("English or Chinese"))
        if name in wanted:
            module = importlib.import_module(f"npulab.commands.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser


def main(argv: list[str] | None = None) -> int:
    argv = list(sys.argv[1:] if argv is None else argv)
    split = argv.index("--") if "--" in argv else len(argv)
    suit_the_terminal()
    with language.speaking(None):
        return _run(argv[:split], argv[split + 1 :])


def _run(argv: list[str], script_arguments: list[str]) -> int:
    try:
        with our_work():
            args = build_parser(argv[:1]).parse_args(argv)
            args.script_arguments = script_arguments
            language.use(args.lang or language.current())
            status = int(args.run(args))
            sys.stdout.flush()
    except NpulabError as error:
        print(f"npulab: {error}", file=sys.stderr)
        return error.exit_status
    except KeyboardInterrupt:
        print(f"npulab: {_('interrupted')}", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    return status
