"""`npulab tune` against an exhaustive search, on the labs' kernels and on production ones.

    python benchmarks/calibration/tune_quality.py --checkouts DIR [--again] [NAME ...]

Each kernel is tuned from poor tiles, with an empty cache.
Then every combination of its tiles' values is
estimated under each of its option sets, and the fastest that gives the same values is the best.
A combination is left out where smaller tiles have overflowed already, and a mix kernel's own
options are tried on its eight fastest. A run resumes; `--again` tunes afresh.
"""

from __future__ import annotations

import argparse
import contextlib
import io
import itertools
import json
import math
import os
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import cases
import torch
from checkouts import NoCheckout
from rule_rates import solution_launches

from npulab.api.tuning import SECONDS
from npulab.errors import MemoryOverflow
from npulab.launching import grids
from npulab.launching.launch import Launch
from npulab.launching.tensors import is_tensor
from npulab.results import Profile
from npulab.targets.cpu import Cpu
from npulab.targets.support import resolver
from npulab.targets.support.trials import Reference
from npulab.tuning.search import Candidate, Search
from npulab.tuning.space import option_sets, tiles_of
from npulab.tuning.tuner import other_grid, tune_launch

MIX_POINTS = 8
WITHIN, MEDIAN_SECONDS = 1.05, 30
# Published rows, with sizes cut down to what the emulator gets through in seconds.
PRODUCTION = {
    "mojo-gelu": {"tensors": [[512, 2048]]},
    "mojo-silu": {"tensors": [[512, 2048]]},
    "mojo-swiglu": {"tensors": [[512, 2048], [512, 2048]]},
    "mojo-rmsnorm-bfloat16": {"tensors": [[512, 2048], [2048]]},
    "mojo-conv1d-3x256x1446": {},
    "va-rms-896": {},
    "va-swiglustep-65536": {"rows": 512},
    "fg-mean-1048576": {},
    "gdn-kkt-bt64-l4096-h16": {"sequences": 1, "length": 512},
    "gdn-wy-fast-bt64-l4096-h16": {"sequences": 1, "length": 256},
}


def production_launches(checkouts: Path | None) -> Iterator[tuple[str, Launch, Cpu]]:
    rows = {row["id"]: row for row in cases.published()}
    for name, sizes in PRODUCTION.items():
        row = rows[name] | {"settings": rows[name]["settings"] | sizes}
        try:
            launch = cases.launches(row, checkouts)[0]
        except NoCheckout as missing:
            print(f"{name}: {missing}")
            continue
        for tensor in filter(is_tensor, launch.arguments.values()):
            if tensor.is_floating_point():
                tensor.copy_(torch.randn(tensor.shape))
        yield name, launch, Cpu(cases.chip_of(row))


def exhaustive(launch: Launch, target: Cpu) -> tuple[float, int]:
    """The best time, and how many settings were compiled."""
    search = Search(launch, target, Reference(launch), math.inf)
    names = [tile.name for tile in search.tiles]
    points = sorted(itertools.product(*(tile.values for tile in search.tiles)), key=math.prod)
    found: list[Candidate] = [search.start]
    for number, options in enumerate(option_sets(launch, search.start.profile.kind)):
        if number == 2:
            sound = (c for c in sorted(found, key=lambda c: c.us) if c.profile and search.agrees(c))
            points = sorted({tuple(c.tiles.values()) for c in itertools.islice(sound, MIX_POINTS)})
        overflowed: list[tuple[int, ...]] = []
        for at in range(0, len(points), 2):
            fitting = (
                point
                for point in points[at : at + 2]
                if not any(all(a >= b for a, b in zip(point, o, strict=True)) for o in overflowed)
            )
            tried = search.evaluate((dict(zip(names, p, strict=True)), options) for p in fitting)
            found += tried
            overflowed += (
                tuple(c.tiles.values()) for c in tried if isinstance(c.error, MemoryOverflow)
            )
    best = next(c for c in sorted(found, key=lambda c: c.us) if search.agrees(c))
    return best.us, len(found)


def detuned(launch: Launch, target: Cpu) -> Launch:
    """These kernels come tuned. Each tile is cut to an eighth, where the values allow it."""
    launch = other_grid(launch, target) if grids.inferred_rule(launch) else launch
    reference = Reference(launch)
    for tile in tiles_of(launch, target.chip):
        size = max(tile.ladder[0], launch.constexprs[tile.name] // 8)
        smaller = launch.with_settings({tile.name: min(n for n in tile.ladder if n >= size)})
        is_new = smaller.constants != launch.constants
        if (
            is_new
            and isinstance(target.profile([smaller])[0], Profile)
            and reference.agrees(smaller)
        ):
            launch = smaller
    return launch


def tuned(launch: Launch, target: Cpu) -> dict[str, float]:
    began, spent = time.monotonic(), sum(os.times()[:4])
    result = tune_launch(launch, target, SECONDS, lambda tried, best: None)
    times = [choice.duration_us for choice in (result.best, *result.regridded) if choice]
    return {
        "before": result.before_us or math.inf,
        "after": min(times),
        "tried": result.tried,
        "seconds": time.monotonic() - began,
        "processor": sum(os.times()[:4]) - spent,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--checkouts", type=Path, default=os.environ.get("NPULAB_CHECKOUTS"))
    parser.add_argument("--results", type=Path, default=Path("_build/tune.json"))
    parser.add_argument("--again", action="store_true")
    args = parser.parse_args()
    args.results.parent.mkdir(parents=True, exist_ok=True)
    saved = json.loads(args.results.read_text()) if args.results.exists() else {}
    resolver.start("cpu")
    rows = []
    print(f"{'kernel':44} before   tuned    best (µs, estimated)  tries  of   seconds")
    for name, launch, target in itertools.chain(
        solution_launches(), production_launches(args.checkouts)
    ):
        if args.names and not any(part in name for part in args.names):
            continue
        with (
            tempfile.TemporaryDirectory() as cache,
            mock.patch.dict(os.environ, NPULAB_CACHE=cache),
            resolver.overriding("cpu", target.chip.name),
            contextlib.redirect_stderr(io.StringIO()),
        ):
            row = saved.get(name, {})
            if args.again or not row:
                row |= tuned(detuned(launch, target), target)
            if "best" not in row:
                widest = other_grid(launch, target) or launch
                row["best"], row["space"] = exhaustive(widest, target)
        rows.append(row)
        saved[name] = row
        args.results.write_text(json.dumps(saved, indent=1))
        times = "".join(f"{row[key]:8.1f}" for key in ("before", "after", "best"))
        effort = f"{row['tried']:14} {row['space']:5} {row['seconds']:6.1f}"
        print(f"{name:43}{times} {row['after'] / row['best']:5.2f}×{effort}", flush=True)
    near = sum(row["after"] <= WITHIN * row["best"] for row in rows)
    median = statistics.median(row["seconds"] for row in rows)
    print(f"{near} of {len(rows)} within 5% of the best", end="; ")
    print(f"median {median:.1f} s (goal: {MEDIAN_SECONDS} s)")
    return 0 if near == len(rows) and median < MEDIAN_SECONDS else 1


if __name__ == "__main__":
    raise SystemExit(main())
