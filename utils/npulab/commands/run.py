"""`npulab run SCRIPT`"""

import argparse

from npulab.api import scripts
from npulab.commands.options import add_cann
from npulab.diagnose import diagnose
from npulab.errors import KernelError
from npulab.language import _
from npulab.launching import capture
from npulab.launching.launch import Launch
from npulab.results import Finding, Trace
from npulab.targets.support import checks, resolver

# What only the compiled code shows, and right values on the CPU would hide.
_WORTH_A_WARNING = ("compiled-overrun", "double-buffering-lost", "scalar-fallback")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("script", metavar="SCRIPT", help=_("its own arguments go after --"))
    parser.add_argument("--chip", help=_("the chip to compile for (default: Ascend910B3)"))
    add_cann(parser)


def run(args: argparse.Namespace) -> int:
    script = scripts.find_script(args.script)
    checked: set[object] = set()
    warned: set[tuple[str, str | None, int | None]] = set()

    def warn_once(launch: Launch, findings: list[Finding]) -> None:
        for finding in findings:
            key = (finding.rule, finding.file, finding.line)
            if key not in warned and finding.severity != "hint":
                warned.add(key)
                checks.warn(launch, finding)

    def check(launch: Launch) -> None:
        target = resolver.current().target
        if (key := (target, launch.fingerprint())) in checked:
            return
        target.check(launch)
        checked.add(key)
        (outcome,) = target.profile([launch])
        if not isinstance(outcome, KernelError):
            findings = diagnose(Trace((outcome,))).findings
            pending.extend(f for f in findings if f.rule in _WORTH_A_WARNING)

    def after(launch: Launch, hazards: list[Finding]) -> None:
        warn_once(launch, [*hazards, *pending])
        pending.clear()

    # Held until the values have run, since a fault there is the better explanation.
    pending: list[Finding] = []
    watcher = capture.Watcher(check, after)
    with (
        resolver.started("cpu", args.chip, cann=args.cann),
        scripts.errors_worded(),
        capture.watching(watcher),
    ):
        scripts.run_script(script, args.script_arguments)
    return 0
