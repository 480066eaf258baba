"""Memory-, compute- or latency-bound, and why."""

from __future__ import annotations

from dataclasses import dataclass

from npulab.diagnose.case import COMPUTE_PIPES, LAUNCH_US, SCALAR_PIPES, TRANSFER_PIPES, Case
from npulab.diagnose.pipes import pipe_label
from npulab.diagnose.wording import percent, sentences, timed
from npulab.language import _
from npulab.results import Evidence, Verdict

# A resource binds a kernel when it is in use for this share of the duration.
BINDING = 0.5
LOW_USE = 0.3
NEAR_FLOOR = 0.7


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    reason: str
    evidence: tuple[Evidence, ...]


def verdict_label(verdict: Verdict) -> str:
    return {
        "memory": _("memory-bound"),
        "compute": _("compute-bound"),
        "latency": _("latency-bound"),
    }[verdict]


def judge(case: Case) -> Judgement | None:
    """None when the source shows too little, as a table of durations alone does."""
    if case.profile.target == "cuda" or case.core_us <= 0:
        return None
    pipes = case.profile.pipes
    if any(p in pipes for p in COMPUTE_PIPES) and any(p in pipes for p in TRANSFER_PIPES):
        return _by_pipes(case)
    return _by_floor(case)


def _by_floor(case: Case) -> Judgement | None:
    if not case.floor_us or not case.duration_us or case.floor_us < NEAR_FLOOR * case.duration_us:
        return None
    reason = _(
        "The kernel takes {duration}, and this work cannot take less than {floor}.",
        duration=case.time(case.duration_us),
        floor=timed(case.floor_us, _("estimated")),
    )
    verdict: Verdict = "memory" if case.floor_us == case.transfer_floor_us else "compute"
    return Judgement(verdict, reason, (case.cite_duration(), *case.cite_bytes()))


def _ratios_differ(case: Case) -> str:
    if case.core_us >= 0.98 * case.duration_us:
        return ""
    return _("Its ratio is higher, being a share of the core's time, without the launch.")


def _by_pipes(case: Case) -> Judgement:
    whole = case.duration_us or case.core_us
    unit = max(COMPUTE_PIPES, key=case.busy_us)
    mover = max(TRANSFER_PIPES, key=case.busy_us)
    control = max(SCALAR_PIPES, key=case.busy_us)
    compute, transfer = case.compute_us / whole, case.transfer_us / whole
    scalar = case.busy_us(control) / whole
    bandwidth = case.transfer_floor_us / whole if case.transfer_floor_us else None

    if (bandwidth or 0.0) > compute and (at_floor := _by_floor(case)):
        return at_floor
    if case.dispatch_us >= NEAR_FLOOR * whole > max(case.compute_us, case.floor_us or 0.0):
        reason = _(
            "Starting {blocks} blocks is enough to explain the duration.",
            blocks=case.profile.block_dim,
        )
        return Judgement("latency", reason, (case.cite_blocks(), case.cite_duration()))
    if scalar >= BINDING and scalar > max(compute, transfer):
        reason = _(
            "The scalar unit leads, busy for {share} of the duration ({source}).",
            share=percent(scalar),
            source=case.source,
        )
        return Judgement(
            "latency",
            sentences(reason, _ratios_differ(case)),
            case.cite_pipes(control, unit, mover),
        )
    # Loads and stores may overlap each other, so arithmetic is held against the busier one.
    if compute >= BINDING and case.compute_us >= case.busy_us(mover):
        reason = _(
            "The {pipe} pipe is busy for {share} of the duration ({source}).",
            pipe=pipe_label(unit),
            share=percent(compute),
            source=case.source,
        )
        return Judgement(
            "compute", sentences(reason, _ratios_differ(case)), case.cite_pipes(unit, mover)
        )
    evidence = case.cite_pipes(*dict.fromkeys((mover, "mte2", "mte3", unit)))
    if transfer >= BINDING and (bandwidth is None or bandwidth >= LOW_USE or compute >= BINDING):
        reason = _(
            "Data is moving for {share} of the duration ({source}).",
            share=percent(transfer),
            source=case.source,
        )
        return Judgement("memory", reason, evidence)
    if 0 < case.duration_us < 2 * LAUNCH_US:
        reason = _(
            "At {time}, most of the duration is the cost of any launch.", time=case.time(whole)
        )
    elif transfer >= BINDING and bandwidth is not None:
        reason = _(
            "The transfer pipes are busy, but use only {share} of the bandwidth ({source}).",
            share=percent(bandwidth),
            source=case.source,
        )
    else:
        reason = _(
            "No pipe is kept busy: transfers take {transfer} of the time, arithmetic {compute} "
            "({source}).",
            transfer=percent(transfer),
            compute=percent(compute),
            source=case.source,
        )
    return Judgement("latency", reason, evidence)
