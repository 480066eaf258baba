"""`npulab profile SCRIPT`"""

import argparse
import contextlib
import sys
from typing import NoReturn

from npulab import report, storage
from npulab.api import scripts, watching
from npulab.api.gate import Gate
from npulab.api.recording import Recording
from npulab.commands import options
from npulab.compiler import choice, stages
from npulab.diagnose import diagnose
from npulab.errors import InputError, NpulabError
from npulab.language import _
from npulab.model import accuracy
from npulab.results import Trace
from npulab.system.text import print_json
from npulab.targets.support import board, resolver


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    options.add_script(parser)
    add("--kernel", metavar="NAME", help=_("profile only the kernel of this name"))
    options.add_target(parser)
    add("--json", action="store_true", help=_("print JSON, which `npulab report` reads back"))
    options.add_short(parser)
    options.add_fail_on(parser)
    add("--watch", action="store_true", help=_("profile again at each save, until Ctrl-C"))
    add("--no-values", action="store_true", help=_("time the kernels without running them"))
    add("--whole", action="store_true", help=_("on a board: time torch's operators too"))
    add("--device", type=int, default=0, metavar="N", help=_("which board or GPU"))
    add("--core-id", type=int, metavar="N", help=_("on npu-sim: the core to report"))
    add("--timeout", type=float, metavar="SECONDS", help=_("the time limit for msprof"))


def run(args: argparse.Namespace) -> int:
    return _watch(args) if args.watch else _once(args)


def _watch(args: argparse.Namespace) -> NoReturn:
    script = scripts.find(args.script, args.module)
    # A process that has touched a device cannot be forked.
    offline = resolver.choose(args.target)[0].estimates and not board.visible_device_files()
    if offline:
        resolver.start(args.target, args.chip, cann=args.cann)

    def warm() -> None:
        if offline:
            stages.require_working_tools(choice.find(resolver.choose_cann(args.cann)))
            accuracy.load()

    watching.at_each_save(lambda: _once(args), warm, [str(script.path)], preload=offline)


def _once(args: argparse.Namespace) -> int:
    as_json = args.json or args.short
    with scripts.stdout_to_stderr() if as_json else contextlib.nullcontext():
        try:
            trace, failure = _profile(args)
        except NpulabError as error:
            trace, failure = Trace(()), error
    if as_json:
        document = storage.to_short_document(trace) if args.short else storage.to_document(trace)
        if failure:
            document["error"] = _as_json(failure)
        print_json(document)
    elif trace.profiles:
        print(report.text(trace))
    if failure:
        raise failure
    gate = Gate(args.fail_on)
    gate.see_trace(trace)
    gate.close()
    return 0


def _profile(args: argparse.Namespace) -> tuple[Trace, NpulabError | None]:
    """The profiles, and what stopped the script: launches before a failure are not lost."""
    script = scripts.find(args.script, args.module)
    if args.whole and (script.module or script.tests or script.path.is_dir()):
        raise InputError(_("--whole takes a plain script."), _("Give a Python script."))
    # Device 0 is also what is meant by saying nothing, which leaves the choice to the script.
    settings = {"device": args.device or None, "timeout_s": args.timeout, "core_id": args.core_id}
    with resolver.started(args.target, args.chip, cann=args.cann, **settings) as now:
        print(now.target.describe(), file=sys.stderr)
        if args.whole:
            return diagnose(now.target.trace_script(script.path, args.script_arguments)), None
        return _launches(script, args)


def _launches(script: scripts.Script, args: argparse.Namespace) -> tuple[Trace, NpulabError | None]:
    recording = Recording(
        values=not args.no_values, only=args.kernel, strays=args.strays, tries=not args.watch
    )
    try:
        with scripts.errors_worded(), recording.watching():
            script.run(args.script_arguments)
    except NpulabError as failure:
        with contextlib.suppress(NpulabError):
            return recording.finish(), failure
        raise
    if not recording.kernels:
        raise scripts.no_launch_in(script.path)
    if args.kernel and args.kernel not in recording.kernels:
        ran = ", ".join(f"{name} ({where})" for name, where in recording.kernels.items())
        raise scripts.no_such_kernel(args.kernel, ran)
    return recording.finish(), None


def _as_json(error: NpulabError) -> dict[str, object]:
    where = {"file": error.location.file, "line": error.location.line} if error.location else {}
    return {"message": error.message, "fix": error.fix, "fault": error.fault, **where}
