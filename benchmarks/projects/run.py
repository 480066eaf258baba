"""Runs the first test of each Triton test file of real projects, unmodified, under
`npulab profile --keep-going`.

    python benchmarks/projects/run.py --vllm-ascend DIR --sgl-kernel-npu DIR --triton-ascend DIR
        [--vllm DIR] [--liger DIR] [--retry] [NAME ...]

A file passes if its own checks pass and each of its launches has an estimate. `causes.yml` says
why each of the rest does not. The projects also import einops and regex. A run resumes.
"""

from __future__ import annotations

import argparse
import gc
import importlib
import itertools
import json
import os
import re
import resource
import signal
import sys
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import host_frameworks
import yaml

from npulab import cli
from npulab.launching import capture
from npulab.system.files import write_atomically
from npulab.targets.support import resolver

GOAL = 0.95
# Causes that put a file outside the count. Any other failure is npulab's.
EXCUSED = ("own code", "skipped upstream", "Ascend C")
# Tutorials that sweep hundreds of shapes with no test function: the launches of their first case.
SWEEPS = {"08-demo-libentry": 110, "09-gather": 1, "10-gather_sorted": 1}
# How a tutorial that asserts nothing prints a wrong result.
WRONG = re.compile(r"(?m)^(error rate: (?!0\.0$)|\[ERROR\])")


@dataclass(frozen=True)
class Case:
    project: str
    path: Path
    # Where it is run from, and where its package is.
    root: Path
    packages: Path

    @property
    def name(self) -> str:
        return f"{self.project}/{self.path.stem}"


def _reaches_triton(test: Path, packages: Path) -> bool:
    names = re.findall(r"from (sgl_kernel_npu\.[\w.]+) import", test.read_text())
    places = [packages / name.replace(".", "/") for name in names]
    files = [test, *(f for p in places for f in (p.with_suffix(".py"), *p.glob("*.py")))]
    return any(file.exists() and "triton" in file.read_text() for file in files)


def cases(args: argparse.Namespace) -> Iterator[Case]:
    if root := args.vllm_ascend:
        tests = root.glob("tests/e2e/nightly/single_node/ops/singlecard_ops/triton/test_*.py")
        yield from (Case("vllm-ascend", path, root, root) for path in sorted(tests))
    if root := args.sgl_kernel_npu:
        packages = root / "python/sgl_kernel_npu"
        for path in sorted(root.glob("tests/python/sgl_kernel_npu/test_*.py")):
            if _reaches_triton(path, packages):
                yield Case("sgl-kernel-npu", path, root, packages)
    if root := args.triton_ascend:
        helpers = root / "third_party/ascend/unittest/pytest_ut"
        tutorials = sorted(root.glob("third_party/ascend/tutorials/*.py"))
        yield from (Case("triton-ascend", path, root, helpers) for path in tutorials)
    if root := args.liger:
        for kernel in sorted(root.glob("src/liger_kernel/ops/backends/_ascend/ops/[a-z]*.py")):
            if (path := root / f"test/transformers/test_{kernel.name}").exists():
                yield Case("liger", path, root, root / "src")


def _stop_at_a_second_test(launches: int | None) -> Callable[[object], None]:
    seen: set[object] = set()
    count = itertools.count()

    def stop(call: object) -> None:
        frames = [f for f, _line in traceback.walk_stack(None) if f.f_code.co_name[:5] == "test_"]
        seen.update(frames[-1:])
        if len(seen) > 1 or next(count) == launches:
            sys.exit(0)

    return stop


def _in_child(case: Case, vllm: Path | None) -> int:
    sys.path[:0] = [str(case.packages), str(case.root), str(case.path.parent)]
    host_frameworks.install(vllm)
    command = ["profile", "--short", "--keep-going", "--target", "cpu"]
    text = case.path.read_text()
    holds_tests = re.search(r"(?m)^\s*def test", text)
    # With no parameters from pytest, a test's arguments come from the file's own main block.
    is_script = "parametrize" not in text and re.search(r"(?m)^def test\w*\(\w", text)
    if is_script or not holds_tests:
        capture.taps.append(_stop_at_a_second_test(SWEEPS.get(case.path.stem)))
        return cli.main([*command, str(case.path)])
    # Above this folder, a conftest.py starts servers and fetches models.
    cut = case.path.parents[2 if case.project == "vllm-ascend" else 1]
    options = ["-qs", "--tb=short", "-p", "first_test", "-p", "no:cacheprovider", "-o", "addopts="]
    return cli.main(
        [*command, "-m", "pytest", "--", str(case.path), *options, f"--confcutdir={cut}"]
    )


def run_case(case: Case, folder: Path, seconds: int, gib: int, vllm: Path | None) -> dict[str, Any]:
    """In a fork, which saves importing torch again for each file."""
    place = folder / case.name
    place.mkdir(parents=True, exist_ok=True)
    sys.stdout.flush()
    if (child := os.fork()) == 0:
        os.chdir(place)
        for number, name in ((1, "profile.json"), (2, "log")):
            os.dup2(os.open(name, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o644), number)
        signal.setitimer(signal.ITIMER_PROF, seconds)
        resource.setrlimit(resource.RLIMIT_DATA, (gib * 2**30,) * 2)
        status = 1
        try:
            status = _in_child(case, vllm)
        finally:
            sys.stdout.flush()
            os._exit(status)
    _child, ended, usage = os.wait4(child, 0)
    status = os.waitstatus_to_exitcode(ended)
    printed = (place / "profile.json").read_text()
    profiles = json.loads(printed)["profiles"] if printed else []
    log = (place / "log").read_text(errors="replace")
    said = re.findall(r"(?m)^E +(\w*(?:Error|[.]\w+|Exception)\b.*)", log)[-1:]
    said = said or ([] if profiles else re.findall(r"(?m)^SKIPPED (.*)", log)[:1])
    said = said or re.findall(r"(?m)^npulab: (?!note)(.*)", log)[-1:] or [f"status {status}"]
    timed = bool(profiles) and all(profile.get("duration_us") for profile in profiles)
    errors = {
        f"{Path(finding.get('file', '')).name}:{finding['line']} {finding['rule']}"
        for profile in profiles
        for finding in profile["findings"]
        if finding["severity"] == "error"
    }
    return {
        "passed": status == 0 and timed and not WRONG.search(log),
        "said": "out of time" if status == -signal.SIGPROF else said[0] if status else "",
        "launches": len(profiles),
        "errors": sorted(errors),
        "seconds": round(usage.ru_utime + usage.ru_stime),
    }


def summarise(results: dict[str, Any]) -> float:
    causes = yaml.safe_load(Path(__file__).with_name("causes.yml").read_text()) or {}
    counts: Counter[str] = Counter()
    for name, result in results.items():
        kind, known = "passed", causes.get(name)
        if not result["passed"]:
            # A cause holds only while the file still fails in the way that it describes.
            holds = known and re.search(known["says"], result["said"])
            kind, why = (known["kind"], known["why"]) if holds else ("npulab", result["said"])
            print(f"{name} [{kind}]: {why}")
        counts[kind] += 1
    print("\nError findings:")
    for name, result in results.items():
        if result["errors"]:
            print(f"{name}: {', '.join(result['errors'])}")
    fair = len(results) - sum(counts[kind] for kind in EXCUSED)
    print(f"\n{len(results)} files: " + ", ".join(f"{n} {kind}" for kind, n in counts.items()))
    print(f"{counts['passed']} of {fair} give right values and an estimate", end=": ")
    print(f"{counts['passed'] / max(fair, 1):.1%} (goal: {GOAL:.0%})")
    return counts["passed"] / max(fair, 1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("vllm-ascend", "sgl-kernel-npu", "triton-ascend", "liger", "vllm"):
        parser.add_argument(f"--{name}", type=lambda text: Path(text).resolve(), metavar="DIR")
    parser.add_argument("names", nargs="*", help="run again the files whose names hold these")
    parser.add_argument("--results", type=Path, default=Path("_build/projects"))
    parser.add_argument("--retry", action="store_true", help="run the failed files again")
    parser.add_argument("--seconds", type=int, default=600, help="processor time for one file")
    parser.add_argument("--gib", type=int, default=10, help="memory for one file")
    args = parser.parse_intermixed_args()
    if not (found := list(cases(args))):
        parser.error("no test files: give at least one checkout")
    folder = args.results.resolve()
    saved = folder / "results.json"
    results = json.loads(saved.read_text()) if saved.exists() else {}

    os.environ.update(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", MPLBACKEND="agg")
    resolver.start("cpu")
    # The first is what torch.testing.assert_close imports when it is called.
    for name in ("torch.distributed.tensor", "torch._dynamo", "npulab.commands.profile"):
        importlib.import_module(name)
    gc.freeze()
    for case in found:
        known = results.get(case.name)
        due = known is None or (args.retry and not known["passed"])
        if any(name in case.name for name in args.names) if args.names else due:
            start = time.monotonic()
            now = results[case.name] = run_case(case, folder, args.seconds, args.gib, args.vllm)
            write_atomically(saved, json.dumps(results, indent=1))
            verdict = "passed" if now["passed"] else f"failed: {now['said'][:200]}"
            print(f"{case.name}: {verdict} ({time.monotonic() - start:.0f} s)", flush=True)
    print(f"\nLogs: {folder}")
    share = summarise({case.name: results[case.name] for case in found if case.name in results})
    return 0 if share >= GOAL else 1


if __name__ == "__main__":
    sys.exit(main())
