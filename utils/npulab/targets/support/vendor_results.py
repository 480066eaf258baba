"""Joins what the vendor's tools report to the Launch that caused it. For `npu` and `npu-sim`."""

import contextlib
import dataclasses
import itertools
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from npulab import faults
from npulab.chips import Chip, match_chip
from npulab.compiler import Compiled, compile_launch, diagnostics
from npulab.compiler.steering import floats_steer
from npulab.errors import CompileError, KernelError, MemoryOverflow, NpulabError, SetupError
from npulab.language import _
from npulab.launching.launch import Launch
from npulab.launching.tensors import is_tensor, storage_id
from npulab.msprof.running import operators
from npulab.results import Profile
from npulab.system import cann
from npulab.system.process import complaint_in
from npulab.targets.support import checks
from npulab.targets.support.protocol import Outcome

# Smaller tensors are copied without asking whether they steer.
SMALL_BYTES = 2**16


def kept(launch: Launch, chip: Chip) -> Launch:
    """Only what steers the kernel is copied. An NPU takes as long over any other values."""
    blank, needed = set[int](), set[int]()
    for tensor in filter(is_tensor, launch.arguments.values()):
        is_bulk = tensor.is_floating_point() and tensor.untyped_storage().nbytes() > SMALL_BYTES
        (blank if is_bulk else needed).add(storage_id(tensor))
    try:
        if blank and floats_steer(launch, chip):
            blank.clear()
    except NpulabError:
        blank.clear()  # With no engine there is no telling.
    return launch.copied_to("cpu", blank - needed)


def compiled_if_possible(launch: Launch, chip: Chip | None) -> Compiled | None:
    """By this machine's own compiler. A measurement stands without it."""
    with contextlib.suppress(NpulabError):
        return compile_launch(launch, chip) if chip else None
    return None


def measure(
    launches: Sequence[Launch], mode: operators.Mode, timeout_s: float | None, chip: Chip
) -> list[Profile | operators.Failure | None]:
    """None for an empty grid. A driver either aborts on one or skips it, which would put the
    results out of step, so it is never sent."""
    sent = [kept(launch, chip) for launch in launches if min(launch.grid) > 0]
    # What `of_launch` will ask the compiler gets into the cache while msprof is at work.
    meanwhile = ThreadPoolExecutor(1)
    try:
        meanwhile.map(compiled_if_possible, sent, itertools.repeat(chip))
        results = iter(operators.measure(sent, mode, timeout_s))
    finally:
        meanwhile.shutdown(cancel_futures=True)
    return [next(results) if min(launch.grid) > 0 else None for launch in launches]


def outcomes(
    launches: Sequence[Launch], results: list[Profile | operators.Failure | None], **labels: Any
) -> list[Outcome]:
    """`labels` are the target, the provenance and the chip."""

    def outcome(launch: Launch, result: Profile | operators.Failure | None) -> Outcome:
        if result is None:
            return checks.empty_grid(launch)
        if isinstance(result, Profile):
            return of_launch(labelled([result], **labels)[0], launch)
        if result.compiled:
            return run_error(launch, result.log, result.where_log_is)
        return compile_error(launch, result.log, match_chip(labels["chip"]))

    return [outcome(*pair) for pair in zip(launches, results, strict=True)]


def labelled(profiles: Iterable[Profile], **labels: Any) -> list[Profile]:
    tools = cann.tool_versions()
    return [dataclasses.replace(p, tools={**p.tools, **tools}, **labels) for p in profiles]


def of_launch(profile: Profile, launch: Launch) -> Profile:
    """Adds what no profiler knows: the source, the constants, and UB use from the compiler."""
    fields = {"block_dim": profile.block_dim or launch.blocks, **launch.profile_fields()}
    if compiled := compiled_if_possible(launch, match_chip(profile.chip)):
        fields |= {
            "kind": profile.kind or compiled.kind,
            "ub_bytes": compiled.ub_bytes,
            "buffers": compiled.buffers,
            "double_buffering": compiled.double_buffering,
            "tensors": launch.tensors(compiled.access),
            "tools": {**profile.tools, "bishengir-compile": compiled.version},
        }
    return dataclasses.replace(profile, **fields)


def compile_error(launch: Launch, log: str, chip: Chip | None) -> CompileError:
    """The board's refusal. Compiling again adds the line and the buffers, where it agrees."""
    from_board = diagnostics.from_log(launch, log)
    try:
        if chip:
            checks.checked_compile(launch, chip, None)
    except CompileError as again:
        return again if _required(again) == _required(from_board) else from_board
    except NpulabError:
        return from_board
    if chip and from_board.fault in ("compile-error", "compiler-crash") and "loc(" not in log:
        raise SetupError(
            _(
                "The board's tools fail on a kernel that its compiler accepts: {said}",
                said=from_board.compiler_message,
            ),
            _("Run `npulab doctor`."),
            log=log,
        )
    return from_board


def _required(error: CompileError) -> int | None:
    return error.required_bytes if isinstance(error, MemoryOverflow) else None


def run_error(launch: Launch, log: str, where_log_is: str = "") -> KernelError:
    # After a crash the log is msprof's, which then complains of missing data too.
    known = next((fault for fault in faults.recognise(log) if fault.area != "profiler"), None)
    said = known.seen if known else complaint_in(log)
    if known and known.area == "environment":
        raise faults.machines_error(known, log)
    heading = _("{kernel} failed when it ran.", kernel=launch.name)
    unknown = _("`npulab run` checks every load and store, and names the line.")
    return KernelError(
        "\n".join(filter(None, [heading, said, known.cause if known else "", where_log_is])),
        known.full_fix if known else unknown,
        location=launch.call_site or launch.source[0],
        fault=known.id if known else None,
        log=log,
    )
