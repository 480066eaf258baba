"""Compiles and diagnoses each new launch as it comes, for `npulab run` and for pytest."""

import contextlib
from collections.abc import Iterator

from npulab.api.gate import Gate
from npulab.diagnose import diagnose
from npulab.errors import KernelError
from npulab.launching import capture, fresh
from npulab.launching.accepted import is_accepted
from npulab.launching.launch import Launch
from npulab.results import Finding, Location, Trace
from npulab.targets.support import checks, resolver

# What only the compiled code shows, and right values on the CPU would hide.
_WORTH_A_WARNING = ("compiled-overrun", "double-buffering-lost", "scalar-fallback")


class Checking:
    def __init__(self, gate: Gate, strays: capture.Strays = "rows") -> None:
        self.gate = gate
        self._watcher = capture.Watcher(self._before, self._after, strays=strays)
        self._checked: set[object] = set()
        self._warned: set[tuple[str, str | None, int | None]] = set()
        # Held until the values have run, since a fault there is the better explanation.
        self._pending: tuple[Finding, ...] = ()
        self._outputs = fresh.Outputs[tuple[Location, ...]]()

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        try:
            with capture.watching(self._watcher), self._outputs.run():
                yield
        finally:
            for source, findings in self._outputs.findings().items():
                self.gate.see(findings, source)
                self._warn(findings, source)

    def _before(self, launch: Launch) -> None:
        target, self._pending = resolver.current().target, ()
        if (key := (target, launch.likeness)) in self._checked:
            return
        target.check(launch)
        self._checked.add(key)
        (outcome,) = target.profile([launch])
        if not isinstance(outcome, KernelError):
            self._pending = diagnose(Trace((outcome,)))[0].findings

    def _after(self, launch: Launch, hazards: list[Finding]) -> None:
        self._outputs.after(launch, launch.source)
        if not (hazards or self._pending):
            return
        self.gate.see([*hazards, *self._pending], launch.source)
        worth_it = (finding for finding in self._pending if finding.rule in _WORTH_A_WARNING)
        self._warn([*hazards, *worth_it], launch.source)

    def _warn(self, findings: list[Finding], source: tuple[Location, ...]) -> None:
        for finding in findings:
            key = (finding.rule, finding.file, finding.line)
            is_new = key not in self._warned and finding.severity != "hint"
            if is_new and not is_accepted(finding, source):
                self._warned.add(key)
                checks.warn(source, finding)
