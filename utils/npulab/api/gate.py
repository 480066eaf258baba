"""What fails a run in CI: a finding that is grave enough and not accepted, or a slowdown."""

import dataclasses
import sys
from collections.abc import Iterable, Sequence

from npulab.diagnose.engine import SEVERITIES
from npulab.errors import InputError, KernelError
from npulab.language import _
from npulab.launching.accepted import is_accepted
from npulab.results import Finding, Location, Trace, provenance_label


class Gate:
    """Findings as grave as `level` fail it. With None, nothing does."""

    def __init__(self, level: str | None) -> None:
        self._failing = SEVERITIES[: SEVERITIES.index(level) + 1] if level else ()
        self._found: dict[tuple[str, Location | None], Finding] = {}
        self._accepted: set[tuple[str, Location | None]] = set()

    def see(self, findings: Iterable[Finding], source: Sequence[Location]) -> None:
        for finding in (f for f in findings if f.severity in self._failing):
            at = Location(finding.file or "", finding.line) if finding.line else None
            key = finding.rule, at or (dataclasses.replace(source[0], text="") if source else None)
            if is_accepted(finding, source):
                self._accepted.add(key)
            else:
                self._found.setdefault(key, finding)

    def see_trace(self, trace: Trace) -> None:
        for profile in trace:
            self.see(profile.findings, profile.source)
        # A finding about the whole run can be accepted at any of its kernels.
        sources = {profile.source[0]: profile.source for profile in trace if profile.source}
        unaccepted = (
            finding
            for finding in trace.run_findings
            if not any(is_accepted(finding, source) for source in sources.values())
        )
        self.see(unaccepted, ())

    def close(self) -> None:
        """Raises if it has failed."""
        if self._accepted:
            print(_("Findings accepted in the source: {n}", n=len(self._accepted)), file=sys.stderr)
        if not self._found:
            return
        lines = [
            f"  {f'{at}: ' if at else ''}{finding.severity} [{rule}] {finding.message}"
            for (rule, at), finding in self._found.items()
        ]
        raise KernelError(
            "\n".join([_("Findings that fail this run: {n}", n=len(lines)), *lines]),
            _("Fix each, or accept it with the comment `# npulab: accept RULE` on its line."),
        )


def check_slowdown(after: Trace, before: Trace, most: float) -> None:
    """Of the total device time. Times that cannot be compared must not pass."""
    if not after.duration_us or not before.duration_us:
        raise InputError(
            _("One of the two profiles holds no time, so they cannot be compared."),
            _("Profile both again, and see that each run ends without an error."),
        )
    sources = [
        {(profile.provenance, profile.on_gpu) for profile in trace} for trace in (after, before)
    ]
    if sources[0] != sources[1]:
        raise InputError(
            _(
                "These times are {after} and the earlier ones {before}, or from another kind of "
                "device, so their ratio says nothing of the kernel.",
                after=provenance_label(after.provenance),
                before=provenance_label(before.provenance),
            ),
            _("Profile both on the same target."),
        )
    if (ratio := after.duration_us / before.duration_us) > most:
        raise KernelError(
            _(
                "The kernels take {ratio:.3f} times as long as before ({provenance}), and the "
                "limit is {most:g}.",
                ratio=ratio,
                provenance=provenance_label(after.provenance, after[0].target),
                most=most,
            )
        )
