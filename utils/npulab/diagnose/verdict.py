"""Memory-, compute- or latency-bound, and why."""

from dataclasses import dataclass

from npulab.diagnose.case import Case
from npulab.figures.derived import hbm_share
from npulab.figures.pipes import COMPUTE_PIPES, SCALAR_PIPES, TRANSFER_PIPES, pipe_label
from npulab.figures.wording import bandwidth_use, share, timed
from npulab.language import _, sentences
from npulab.results import Evidence, Verdict

# Shares of a core's time, as the bars show them. A full pipe counts whatever the scalar unit does.
KEPT_BUSY, FULL = 0.6, 0.9
LOW_USE = 0.3
NEAR_FLOOR = 0.7
_CUBE_CORE_PIPES = ("cube_mte2", "mte1", "cube", "fixpipe")


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    reason: str
    evidence: tuple[Evidence, ...]


def judge(case: Case) -> Judgement | None:
    """None when the source shows too little, as a table of durations alone does."""
    if case.profile.on_gpu or case.core_us <= 0:
        return None
    pipes = case.profile.pipes
    if any(p in pipes for p in COMPUTE_PIPES) and any(p in pipes for p in TRANSFER_PIPES):
        return _by_pipes(case)
    return _by_floor(case)


def _by_floor(case: Case) -> Judgement | None:
    if not case.floor_us or not case.duration_us or case.floor_us < NEAR_FLOOR * case.duration_us:
        return None
    reason = _floor_reason(case)
    verdict: Verdict = "memory" if case.floor_us == case.transfer_floor_us else "compute"
    return Judgement(verdict, reason, (case.cite_duration(), *case.cite_bytes()))


def _floor_reason(case: Case) -> str:
    return _(
        "The kernel takes {duration}, and its own work cannot take less than {floor}.",
        duration=case.time(case.duration_us),
        floor=timed(case.floor_us or 0.0, _("estimated")),
    )


def _at_transfer_floor(case: Case) -> bool:
    """The model's own floor: one worked out from a profiler's bytes knows nothing of L2."""
    return (case.profile.transfer_floor_us or 0.0) >= FULL * case.duration_us > 0


def busiest_worker(case: Case) -> str:
    """Of the pipes that move data or compute, as against the scalar units that feed them."""
    return max((*TRANSFER_PIPES, *COMPUTE_PIPES), key=case.ratio)


def scalar_in_the_way(case: Case) -> str | None:
    """The scalar unit that holds the kernel up, if one does.

    No tensor work falls back to a cube core's scalar unit. It only issues to that core's pipes,
    so beside one that is kept busy its bar is no fault of its own until it is full.
    """
    control, worker = max(SCALAR_PIPES, key=case.ratio), busiest_worker(case)
    if case.ratio(control) < KEPT_BUSY or case.ratio(control) <= case.ratio(worker):
        return None
    on_cube_core = case.profile.kind == "cube" or (
        control == "cube_scalar" and worker in _CUBE_CORE_PIPES
    )
    feeds = on_cube_core and case.ratio(worker) >= KEPT_BUSY and case.ratio(control) < FULL
    return None if feeds else control


def _by_pipes(case: Case) -> Judgement:
    """The longest bar decides, if it is long."""
    worker = busiest_worker(case)
    control = max(SCALAR_PIPES, key=case.ratio)
    verdict: Verdict = "compute" if worker in COMPUTE_PIPES else "memory"
    # Loads and stores share GM's bandwidth, so their time adds up.
    moving = min(case.ratio("mte2") + case.ratio("mte3"), 1.0)
    if case.ratio(worker) < FULL and scalar_in_the_way(case):
        verdict, reason = "latency", _busy(case, control)
    elif verdict == "compute" and case.ratio(worker) < FULL and _at_transfer_floor(case):
        verdict, reason = "memory", _floor_reason(case)
    elif case.ratio(worker) >= KEPT_BUSY:
        longer = case.ratio(control) > case.ratio(worker)
        reason = sentences(_busy(case, worker), _busy(case, control) if longer else "")
    elif worker in ("mte2", "mte3") and moving >= max(KEPT_BUSY, case.ratio(control)):
        reason = _(
            "Loads and stores together take {share} of a core's time ({source}).",
            share=share(moving),
            source=case.source,
        )
    else:
        longest = max(worker, control, key=case.ratio)
        verdict, reason = "latency", sentences(_("No pipe is kept busy."), _busy(case, longest))
    evidence = case.cite_pipes(*dict.fromkeys((worker, "mte2", "mte3", *COMPUTE_PIPES, control)))
    return Judgement(verdict, sentences(reason, _but(case, verdict)), evidence)


def _busy(case: Case, pipe: str) -> str:
    return _(
        "{pipe} is busy for {share} of a core's time ({source}).",
        pipe=pipe_label(pipe),
        share=share(case.ratio(pipe)),
        source=case.source,
    )


def _but(case: Case, verdict: Verdict) -> str:
    """What the bars do not show."""
    if 0 < case.duration_us < 2 * case.launch_us:
        time = case.time(case.duration_us)
        return _("At {time}, most of the duration is the cost of any launch.", time=time)
    if case.dispatch_us >= NEAR_FLOOR * case.duration_us > max(case.compute_us, case.floor_us or 0):
        blocks = case.profile.block_dim
        return _("Starting {blocks} blocks is enough to explain the duration.", blocks=blocks)
    if verdict == "memory" and (hbm_share(case.profile) or 1) < LOW_USE:
        use = bandwidth_use(case.profile)
        return _("Busy is not efficient: the transfers reach only {use}.", use=use)
    return ""
