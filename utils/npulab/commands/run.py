"""`npulab run SCRIPT`"""

from __future__ import annotations

import argparse

from npulab import capture, targets
from npulab.api import checks, scripts, session
from npulab.diagnose import diagnose
from npulab.errors import KernelError
from npulab.language import _
from npulab.launch import Launch
from npulab.results import Finding, Trace

# What only the compiled code shows, and right values on the CPU would hide.
_WORTH_A_WARNING = ("compiled-overrun", "double-buffering-lost", "scalar-fallback")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("script", metavar="SCRIPT", help=_("its own arguments go after --"))
    parser.add_argument("--chip", help=_("the chip to compile for (default: Ascend910B3)"))


def run(args: argparse.Namespace) -> int:
    script = scripts.find_script(args.script)
    settings = session.start("cpu", args.chip).settings()
    checked: set[str] = set()
    warned: set[tuple[str, str | None, int | None]] = set()

    def warn_once(launch: Launch, findings: list[Finding]) -> None:
        for finding in findings:
            key = (finding.rule, finding.file, finding.line)
            if key not in warned and finding.severity != "hint":
                warned.add(key)
                checks.warn(launch, finding)

    def check(launch: Launch) -> None:
        checks.check_grid(launch)
        if (fingerprint := launch.fingerprint()) in checked:
            return
        checks.checked_compile(launch, settings.chip)
        checked.add(fingerprint)
        (outcome,) = targets.load("cpu").profile([launch], settings)
        if not isinstance(outcome, KernelError):
            findings = diagnose(Trace((outcome,))).findings
            pending.extend(f for f in findings if f.rule in _WORTH_A_WARNING)

    def after(launch: Launch, hazards: list[Finding]) -> None:
        warn_once(launch, [*hazards, *pending])
        pending.clear()

    # Held until the values have run, since a fault there is the better explanation.
    pending: list[Finding] = []
    with scripts.errors_worded(), capture.watching(capture.Watcher(check, after)):
        scripts.run_script(script, args.script_arguments)
    return 0
