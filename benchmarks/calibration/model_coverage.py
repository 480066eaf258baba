"""Counts the launches that get an estimate with no unknown operation.

    python benchmarks/calibration/model_coverage.py SAVED_LAUNCH_OR_SCRIPT ...

As a pytest plugin, this module saves a sample of each test file's launches into $LAUNCHES.
"""

from __future__ import annotations

import contextlib
import io
import os
import runpy
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import pytest

from npulab.chips import DEFAULT_CHIP, find_chip
from npulab.errors import KernelError
from npulab.launching import capture
from npulab.launching.launch import Launch
from npulab.launching.tensors import is_tensor
from npulab.targets.cpu import Cpu
from npulab.targets.support import resolver

GOAL = 0.95
MOST_A_FILE, MOST_BYTES = 3, 4e6


@pytest.fixture(scope="module", autouse=True)
def save_launches(request: pytest.FixtureRequest) -> Iterator[None]:
    seen = set()

    def save(launch: Launch) -> None:
        size = sum(v.untyped_storage().nbytes() for v in launch.arguments.values() if is_tensor(v))
        kind = (launch.name, *launch.signature.values())
        if len(seen) < MOST_A_FILE and size <= MOST_BYTES and kind not in seen:
            launch.save(Path(os.environ["LAUNCHES"]) / f"{request.path.stem}-{len(seen)}.pt")
            seen.add(kind)

    with capture.watching(capture.Watcher(save)):
        yield


def launches_in(path: Path) -> list[Launch]:
    """A script runs without values, so it stops at its first check of them."""
    if path.suffix != ".py":
        return [Launch.load(path)]

    def run() -> None:
        with contextlib.suppress(AssertionError), contextlib.redirect_stdout(io.StringIO()):
            runpy.run_path(str(path), run_name="__main__")

    return list({launch.fingerprint(): launch for launch in capture.launches_of(run)}.values())


def main() -> None:
    target = Cpu(find_chip(DEFAULT_CHIP))
    resolver.start("cpu")
    counts = Counter[str]()
    for path in map(Path, sys.argv[1:]):
        for outcome in target.profile(launches_in(path)):
            if isinstance(outcome, KernelError):
                verdict, detail = "refused", outcome.message
            elif outcome.unknown_operations:
                verdict, detail = "unknown operation", ", ".join(outcome.unknown_operations)
            elif guessed := (*outcome.unknown_trip_counts, *outcome.unknown_values):
                verdict, detail = "guessed control", guessed[0].text.strip() or str(guessed[0])
            else:
                verdict, detail = "complete", f"{outcome.duration_us:.1f} µs estimated"
            counts[verdict] += 1
            print(f"{path.name}: {verdict}: {detail}", flush=True)
    estimated = counts.total() - counts["refused"]
    known = estimated - counts["unknown operation"]
    print(dict(counts))
    print(f"no unknown operation in {known} of {estimated} (goal: {GOAL:.0%})")


if __name__ == "__main__":
    main()
