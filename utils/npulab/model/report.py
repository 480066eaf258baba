"""An estimate as a Profile."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from npulab.chips import Chip
from npulab.model import accuracy, bands
from npulab.model.activity import Activity
from npulab.model.ir import Place
from npulab.model.memrefs import WORKSPACE
from npulab.model.steps import Move, Unit
from npulab.model.timing import LaunchTiming
from npulab.model.workload import VECTOR_CORES_PER_CUBE, Workload
from npulab.results import Location, Overrun, Profile, ScalarLoop, Transfer


def describe(
    workload: Workload, timing: LaunchTiming, cold_us: float, chip: Chip, names: Sequence[str]
) -> Profile:
    """`names` are those of the arguments, and are only copied into the result."""
    activity, steps = Activity(workload, timing), workload.steps
    kind = workload.kind
    transfers = _transfers(workload, {**dict(enumerate(names)), WORKSPACE: "workspace"})
    cube_cycles = sum(step.cycles * times for step, times in steps.items() if step.unit == Unit.M)
    floors = [timing.us(max(timing.costs.shared(steps))), timing.us(cube_cycles / chip.cube_cores)]
    vector_cycles = sum(step.cycles * times for step, times in steps.items() if step.unit == Unit.V)
    vector_cycles *= timing.costs.parameters.vector_slowdown
    caveats = bands.caveats(workload, timing)
    factor = bands.factor(accuracy.load().kinds[kind].band_factor, caveats)
    return Profile(
        kernel="",
        provenance="estimated",
        chip=chip.name,
        duration_us=timing.duration_us,
        block_dim=workload.blocks.total(),
        pipes=activity.pipes(),
        kind=kind,
        core_time_us=activity.core_time_us,
        clock_mhz=chip.clock_mhz,
        bytes_read=sum(t.total_bytes for t in transfers if t.direction == "read"),
        bytes_written=sum(t.total_bytes for t in transfers if t.direction == "write"),
        transfer_floor_us=floors[0],
        cube_floor_us=floors[1] or None,
        vector_floor_us=timing.us(vector_cycles / chip.vector_cores) or None,
        cube_flops=sum(step.flops * times for step, times in steps.items()) or None,
        cores=activity.cores(),
        timeline=activity.timeline(),
        lines=activity.lines(),
        transfers=transfers,
        scalar_loops=_scalar_loops(workload, timing),
        overruns=tuple(
            Overrun(
                stray.direction,
                names[stray.argument],
                stray.first,
                stray.last,
                workload.tensors.arguments[stray.argument].numel(),
                stray.block,
                *(stray.place or (None, None)),
            )
            for stray in workload.tensors.strays.values()
        ),
        l2="warm",
        cold_us=cold_us,
        band_us=(max(cold_us / factor, *floors), cold_us * factor),
        calibrated=bands.is_calibrated(caveats),
        caveats=caveats,
        argument_bytes=workload.argument_bytes,
        handovers=workload.handovers or None,
        queue_us=timing.us(timing.queued),
        steered_by=tuple(names[position] for position in sorted(workload.tensors.consulted)),
        unknown_operations=tuple(sorted(workload.unknown_operations)),
        unknown_trip_counts=_locations(workload.guessed),
        unknown_values=_locations(workload.unfollowed),
    )


def _locations(places: frozenset[Place | None]) -> tuple[Location, ...]:
    return tuple(Location(*place) for place in sorted(place or ("", 0) for place in places))


def _transfers(workload: Workload, names: dict[int, str]) -> tuple[Transfer, ...]:
    groups: defaultdict[Any, Counter[Move]] = defaultdict(Counter)
    for step, times in workload.steps.items():
        if move := step.move:
            groups[step.site.place or ("", 0), move.direction, move.argument][move] += times
    transfers = []
    for (place, direction, argument), moves in groups.items():
        typical = max(moves, key=lambda move: move.bytes * moves[move])
        transfers.append(
            Transfer(
                direction,
                moves.total(),
                sum(move.bytes * times for move, times in moves.items()),
                typical.row_bytes,
                typical.element_bytes,
                typical.aligned,
                typical.elementwise,
                names.get(argument),
                *(place if place[0] else (None, None)),
            )
        )
    return tuple(transfers)


def _scalar_loops(workload: Workload, timing: LaunchTiming) -> tuple[ScalarLoop, ...]:
    """Figures are the mean over the cores that run the loop."""
    cores = timing.dealt.cores * (VECTOR_CORES_PER_CUBE if len(workload.on_cube) > 1 else 1)
    totals: defaultdict[Any, list[float]] = defaultdict(lambda: [0, 0])
    for step, times in workload.steps.items():
        if step.fallback:
            total = totals[step.fallback, step.site.place]
            total[0] += step.elements * times / cores
            total[1] += (timing.costs.scalar(step) + sum(timing.costs.pipe(step))) * times / cores
    loops = []
    for ((operation, dtype), place), (elements, cycles) in totals.items():
        file, line = place or (None, None)
        count = max(1, round(elements))
        loops.append(ScalarLoop(operation, dtype, count, timing.us(cycles), file, line))
    return tuple(sorted(loops, key=lambda loop: -loop.time_us))
