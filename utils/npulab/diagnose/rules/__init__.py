"""Every rule, by its id. Ids are stored in profiles and used by labs: never rename one."""

from collections.abc import Callable, Iterator

from npulab.diagnose.activity import Run
from npulab.diagnose.case import Case
from npulab.diagnose.rules import (
    blocks,
    buffers,
    handovers,
    lines,
    padding,
    recompilation,
    run,
    scalar,
    soundness,
    stores,
    transfers,
    utilisation,
)
from npulab.results import Finding

SPEED_RULES: dict[str, Callable[[Case], Iterator[Finding]]] = {
    "one-row-tile": lines.one_row_tile,
    "scalar-fallback": scalar.scalar_fallback,
    "elementwise-access": transfers.elementwise_access,
    "too-many-blocks": blocks.too_many_blocks,
    "too-few-blocks": blocks.too_few_blocks,
    "uneven-cores": blocks.uneven_cores,
    "too-many-handovers": handovers.too_many_handovers,
    "double-buffering-lost": buffers.double_buffering_lost,
    "padded-tile": padding.padded_tile,
    "unaligned-transfers": transfers.unaligned_transfers,
    "cube-idle": utilisation.cube_idle,
    "strided-transfers": transfers.strided_transfers,
    "small-transfers": transfers.small_transfers,
    "repeated-stores": stores.repeated_stores,
    "scalar-bound": scalar.scalar_bound,
    "no-overlap": utilisation.no_overlap,
    "bank-conflicts": utilisation.bank_conflicts,
    "low-l2-hits": transfers.low_l2_hits,
    "ub-nearly-full": buffers.ub_nearly_full,
    "ub-barely-used": buffers.ub_barely_used,
    "far-from-floor": utilisation.far_from_floor,
    "costly-line": lines.costly_line,
}
SOUNDNESS_RULES: dict[str, Callable[[Case], Iterator[Finding]]] = {
    "compiled-overrun": soundness.compiled_overrun,
    "impossible-counter": soundness.impossible_counter,
    "unknown-operations": soundness.unknown_operations,
    "unknown-trip-count": soundness.unknown_trip_count,
    "unknown-values": soundness.unknown_values,
}
RUN_RULES: dict[str, Callable[[Run], Iterator[Finding]]] = {
    "gaps": run.gaps,
    "format-casts": run.format_casts,
    "first-launch-slow": run.first_launch_slow,
    "recompile": recompilation.recompile,
}
RULE_IDS = frozenset({*SPEED_RULES, *SOUNDNESS_RULES, *RUN_RULES})

_PER_ELEMENT = ("one-row-tile", "scalar-fallback", "elementwise-access")
_LAYOUT = ("unaligned-transfers", "strided-transfers")
_GRID = ("too-many-blocks", "too-few-blocks", "uneven-cores")

# A symptom, and the causes that explain it. A cause comes before its symptoms in SPEED_RULES.
EXPLAINED_BY: dict[str, tuple[str, ...]] = {
    "uneven-cores": ("too-many-blocks", "too-few-blocks"),
    "elementwise-access": ("one-row-tile",),
    "small-transfers": ("too-many-blocks", "cube-idle", "one-row-tile", *_LAYOUT),
    "repeated-stores": (*_PER_ELEMENT, "too-many-blocks"),
    "scalar-bound": (*_PER_ELEMENT, "too-many-blocks", "small-transfers", *_LAYOUT),
    "no-overlap": (
        *_PER_ELEMENT,
        "too-many-blocks",
        "double-buffering-lost",
        "small-transfers",
        "padded-tile",
    ),
    "cube-idle": (*_PER_ELEMENT, "too-many-blocks", "unaligned-transfers"),
    "ub-nearly-full": ("double-buffering-lost", "padded-tile"),
    "ub-barely-used": (*_PER_ELEMENT, "too-many-blocks", "small-transfers", *_LAYOUT),
    "far-from-floor": (
        *_PER_ELEMENT,
        *_GRID,
        *_LAYOUT,
        "double-buffering-lost",
        "small-transfers",
        "scalar-bound",
        "no-overlap",
        "cube-idle",
        "bank-conflicts",
        "padded-tile",
        "too-many-handovers",
    ),
}


def explains(cause: Finding, symptom: Finding) -> bool:
    """A costly line needs no finding of its own where another is at that line."""
    if symptom.rule == "costly-line":
        return (cause.file, cause.line) == (
            symptom.file,
            symptom.line,
        ) and cause.rule != "ub-nearly-full"
    return cause.rule in EXPLAINED_BY.get(symptom.rule, ())
