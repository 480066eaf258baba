"""Runs triton-ascend's own tests, unmodified, under `pytest -p npulab.emulator`.

    python benchmarks/upstream_suite.py PATH/TO/triton-ascend [--retry] [NAME ...]

The checkout should be at commit 8edbaaed2, which matches the 3.2.0 wheel. Its tests also need
einops, scipy and pytest-xdist. Each result is saved as it comes, so an interrupted run resumes.
"""

from __future__ import annotations

import argparse
import gc
import importlib
import json
import os
import signal
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import pytest

from npulab.system.files import write_atomically

TESTS = Path("ascend/examples/pytest_ut")
GOAL = 0.9
NOTHING_COLLECTED = 5


def run_file(path: Path, log: Path, seconds: int, plugins: list[str]) -> str:
    """In a fork, which saves importing torch again for each file."""
    sys.stdout.flush()
    if (child := os.fork()) == 0:
        output = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o644)
        os.dup2(output, 1)
        os.dup2(output, 2)
        os.chdir(tempfile.mkdtemp(dir=log.parent))
        signal.setitimer(signal.ITIMER_PROF, seconds)
        loaded = [word for name in ("xdist", "npulab.emulator", *plugins) for word in ("-p", name)]
        status = pytest.main([*loaded, "-x", "-q", "--tb=short", "-o", "cache_dir=.", str(path)])
        sys.stdout.flush()
        os._exit(int(status))
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status == 0:
        summary = log.read_text(errors="replace").splitlines()[-1]
        return "passed" if "passed" in summary else "skipped upstream"
    return {NOTHING_COLLECTED: "holds no test", -signal.SIGPROF: "timed out"}.get(status, "failed")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("names", nargs="*", help="run these files again")
    parser.add_argument("--results", type=Path, default=Path("_build/upstream"))
    parser.add_argument("--retry", action="store_true", help="run the failed files again")
    parser.add_argument("--seconds", type=int, default=300, help="processor time for one file")
    parser.add_argument("--plugin", action="append", default=[], help="a further pytest plugin")
    args = parser.parse_intermixed_args()
    files = sorted((args.checkout / TESTS).resolve().glob("test_*.py"))
    if not files:
        parser.error(f"no tests in {args.checkout / TESTS}")
    folder = args.results.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    saved = folder / "results.json"
    results = json.loads(saved.read_text()) if saved.exists() else {}

    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    # The first is what torch.testing.assert_close imports when it is called.
    for name in ("torch.distributed.tensor", "triton", "yaml", "xdist"):
        importlib.import_module(name)
    gc.freeze()

    for path in files:
        known = results.get(path.name)
        due = known is None or (args.retry and known in ("failed", "timed out"))
        if path.name in args.names or (due and not args.names):
            start, log = time.monotonic(), folder / f"{path.stem}.log"
            results[path.name] = run_file(path, log, args.seconds, args.plugin)
            write_atomically(saved, json.dumps(results, indent=1))
            print(f"{path.name}: {results[path.name]} ({time.monotonic() - start:.0f} s)")
    counts = Counter(results.values())
    print(", ".join(f"{count} {outcome}" for outcome, count in counts.most_common()))
    # A file whose tests upstream skips, or has none, says nothing about the emulator.
    telling = len(files) - counts["skipped upstream"] - counts["holds no test"]
    share = counts["passed"] / max(telling, 1)
    print(f"{counts['passed']} of the {telling} files that run a test pass: {share:.1%}", end="")
    print(f" (goal: {GOAL:.0%}); there are {len(files)} files in all")
    print(f"Logs: {folder}")
    return 0 if share >= GOAL else 1


if __name__ == "__main__":
    sys.exit(main())
