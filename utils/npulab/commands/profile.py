"""`npulab profile SCRIPT`"""

from __future__ import annotations

import argparse
import contextlib
import dataclasses
import json
import sys

from npulab import storage, targets
from npulab.api import scripts, session
from npulab.api.recording import Recording
from npulab.diagnose import diagnose, report
from npulab.errors import InputError, NpulabError
from npulab.language import _
from npulab.results import Trace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("script", metavar="SCRIPT", help=_("its own arguments go after --"))
    add("--kernel", metavar="NAME", help=_("profile only the kernel of this name"))
    add("--target", default="auto", choices=("auto", *targets.TARGETS))
    add("--chip", help=_("the chip to compile for (default: the board's, or Ascend910B3)"))
    add("--json", action="store_true", help=_("print JSON, which `npulab report` reads back"))
    add("--no-values", action="store_true", help=_("time the kernels without running them"))
    add("--whole", action="store_true", help=_("on a board: time torch's operators too"))
    add("--device", type=int, default=0, metavar="N", help=_("which board or GPU"))
    add("--core-id", type=int, metavar="N", help=_("on npu-sim: the core to report"))
    add("--timeout", type=float, metavar="SECONDS", help=_("the time limit for msprof"))


def run(args: argparse.Namespace) -> int:
    with scripts.stdout_to_stderr() if args.json else contextlib.nullcontext():
        try:
            trace, failure = _profile(args)
        except NpulabError as error:
            trace, failure = Trace(()), error
    if args.json:
        document = storage.to_document(trace)
        if failure:
            document["error"] = _as_json(failure)
        print(json.dumps(document))
    elif trace.profiles:
        print(report.text(trace))
    if failure:
        raise failure
    return 0


def _profile(args: argparse.Namespace) -> tuple[Trace, NpulabError | None]:
    """The profiles, and what stopped the script: launches before a failure are not lost."""
    script = scripts.find_script(args.script)
    now = session.start(args.target, args.chip, args.device)
    print(now.describe(), file=sys.stderr)
    settings = dataclasses.replace(now.settings(), timeout_s=args.timeout, core_id=args.core_id)
    if args.whole:
        if now.target != "npu":
            raise InputError(
                _("--whole runs msprof on the whole program, which needs a board."),
                _("Leave it out to profile the Triton kernels."),
            )
        whole = targets.load("npu").trace_script(script, args.script_arguments, settings)
        return diagnose(whole), None

    recording = Recording(now.target, settings, values=not args.no_values, only=args.kernel)
    try:
        with scripts.errors_worded(), recording.watching():
            scripts.run_script(script, args.script_arguments)
    except NpulabError as failure:
        with contextlib.suppress(NpulabError):
            return recording.finish(), failure
        raise
    if not recording.kernels:
        raise scripts.no_launch_in(script)
    if args.kernel and args.kernel not in recording.kernels:
        ran = ", ".join(f"{name} ({where})" for name, where in recording.kernels.items())
        raise InputError(
            _("No kernel called {name} was launched.", name=args.kernel),
            _("Choose one of: {names}.", names=ran),
        )
    return recording.finish(), None


def _as_json(error: NpulabError) -> dict[str, object]:
    where = {"file": error.location.file, "line": error.location.line} if error.location else {}
    return {"message": error.message, "fix": error.fix, "fault": error.fault, **where}
