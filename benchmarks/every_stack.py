"""Runs every chapter, every position of its sliders, and every lab's solution and starter, under
each compiler: with no board, and on the test double of a board.

    python benchmarks/every_stack.py [--cann 8.5 ...] [--on cpu|double ...] [--jobs N] [NAME ...]

NAME is a chapter, such as 04_sigmoid, or `labs`. Run it with another Python to try that host.

On the double, times come from the pipe model, so they show that a chapter runs and nothing about a
board. What counts there is what npulab adds to a measurement: the bytes that it hands to msprof,
and its own seconds, which leave out the imports of torch and the vendor's compiling and launching.
The search for the largest tile that fits, after a refusal, is shown apart.
"""

import argparse
import contextlib
import importlib
import io
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from npulab.bootstrap import engine, stacks
from npulab.course import notebooks

DOUBLE = Path(__file__).resolve().parents[1] / "tests" / "board" / "double"
GOAL_BYTES, GOAL_SECONDS = 256 * 2**20, 5.0


def run_chapter(name: str) -> list[str]:
    """In IPython, as in a notebook. Gives what went wrong."""
    from IPython.core.interactiveshell import InteractiveShell

    shell, problems = InteractiveShell.instance(), []
    for cell in notebooks.code_cells(next(p for p in notebooks.chapters() if p.stem == name)):
        error = shell.run_cell(cell.source, store_history=True).error_in_exec
        if bool(error) != ("raises-exception" in cell.tags):
            problems.append(f"line {cell.line}: {error!r}" if error else f"line {cell.line} ran")
    return problems


def run_labs() -> list[str]:
    from npulab.course.labs import catalogue
    from npulab.course.labs.check import check, solution_of, starter_of

    problems = []
    for exercise in catalogue.exercises():
        if not (solved := check(exercise, solution_of(exercise), seed=1)):
            problems.append(repr(solved))
        if check(exercise, starter_of(exercise), seed=1):
            problems.append(f"{exercise.name}: the starter passes")
    return problems


def in_this_process(name: str) -> None:
    runs = watch_the_board() if "BOARD_DOUBLE_ROOT" in os.environ else []
    with contextlib.redirect_stdout(io.StringIO()):
        problems = run_labs() if name == "labs" else run_chapter(name)
    outcome = {"problems": problems, "runs": runs, "bytes": sum(figures("bytes"))}
    outcome["search"] = max(figures("search_s"), default=0)
    Path("outcome.json").write_text(json.dumps(outcome))


def watch_the_board() -> list[tuple[int, float]]:
    """Each run of msprof adds its number of launches and npulab's own seconds, which take in the
    copying and compiling that came before it."""
    from npulab.targets.npu import Npu
    from npulab.targets.support import checks

    runs, seconds = [], []

    def timed(method: Callable) -> Callable:
        def call(target: Npu, work: list) -> object:
            started, before = time.monotonic(), left_out()
            try:
                return method(target, work)
            finally:
                seconds.append(time.monotonic() - started - (left_out() - before))
                if method.__name__ == "profile":
                    runs.append((len(work), sum(seconds)))
                    seconds.clear()

        return call

    def searching(search: Callable) -> Callable:
        def call(*arguments: object) -> None:
            started = time.monotonic()
            search(*arguments)
            importlib.import_module("account").note(search_s=time.monotonic() - started)

        return call

    def trace(target: Npu, call: Callable, method: Callable = Npu.trace) -> object:
        with importlib.import_module("make_believe_board").LargeResultsUnset():
            return method(target, call)

    Npu.kept, Npu.can_wait, Npu.profile = map(timed, (Npu.kept, Npu.can_wait, Npu.profile))
    Npu.trace = trace
    checks.look_into = searching(checks.look_into)
    return runs


def left_out() -> float:
    return sum(figures("vendor_s") + figures("search_s"))


def figures(key: str) -> list[float]:
    """From the double's account of its runs."""
    account = Path(os.environ.get("BOARD_DOUBLE_ACCOUNT", os.devnull))
    return [json.loads(line).get(key, 0) for line in account.read_text().splitlines()]


def board_variables(root: Path, series: str) -> dict[str, str]:
    sys.path.append(str(DOUBLE))
    import cann_layout

    variables = cann_layout.lay_out(root / "Ascend", stacks.for_cann(series).cann[0])
    for name in ("dev/davinci0", "calls", "account"):
        cann_layout.write(root / name)
    cann_layout.write(root / "Ascend/driver/version.info", "Version=25.2.0\n")
    version = subprocess.check_output([sys.executable, "-c", TORCH_VERSION], text=True)
    metadata = f"Name: torch-npu\nVersion: {version}"
    cann_layout.write(root / "packages/torch_npu.dist-info/METADATA", metadata)
    return variables | {
        "PATH": f"{variables['PATH']}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": f"{DOUBLE}{os.pathsep}{root / 'packages'}",
        "TRITON_CACHE_DIR": str(root / "triton"),
        "NPULAB_LOCK_DIR": str(root),
        "BOARD_DOUBLE_ROOT": str(root),
        "BOARD_DOUBLE_CLOCK": "model",
        "BOARD_DOUBLE_ACCOUNT": str(root / "account"),
        "MSPROF_DOUBLE_CALLS": str(root / "calls"),
    }


TORCH_VERSION = "from importlib.metadata import version; print(version('torch').partition('+')[0])"


def one(series: str, place: str, name: str) -> bool:
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary)
        variables = board_variables(root, series) if place == "double" else {"NPULAB_CANN": series}
        variables |= {"NPULAB_STATIC": "1", "NPULAB_ENGINE": str(engine.home())}
        variables |= {"MPLBACKEND": "Agg", "OMP_NUM_THREADS": "1", "IPYTHONDIR": temporary}
        command = [sys.executable, os.path.abspath(__file__), "--here", name]
        done = subprocess.run(command, cwd=root, env=os.environ | variables, capture_output=True)
        if done.returncode:
            outcome = {"problems": [done.stderr.decode()[-2000:]], "runs": []}
        else:
            outcome = json.loads((root / "outcome.json").read_text())
    line = f"CANN {series}  {place:6}  {name:22} {time.monotonic() - started:4.0f} s"
    if runs := outcome["runs"]:
        each = max(seconds / launches for launches, seconds in runs)
        launches, longest = max(runs, key=lambda run: run[1])
        line += f"  {len(runs):2} runs, {outcome['bytes'] / 2**20:5.1f} MiB; own share at most"
        line += f" {each:.1f} s a launch, {longest:.1f} s a run (of {launches})"
        line += f"; {outcome['search']:.0f} s a refusal" if outcome["search"] else ""
        if each > GOAL_SECONDS or (outcome["bytes"] > GOAL_BYTES and name != "labs"):
            line += "  MISSED"
    print("\n    ".join([line, *outcome["problems"]]), flush=True)
    return not outcome["problems"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--cann", action="append", choices=stacks.COMPILERS)
    parser.add_argument("--on", action="append", choices=("cpu", "double"))
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--here", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.here:
        in_this_process(*args.names)
        return 0
    names = args.names or [*(path.stem for path in notebooks.chapters()), "labs"]
    places, releases = args.on or ("cpu", "double"), args.cann or stacks.COMPILERS
    runs = [(series, place, name) for place in places for series in releases for name in names]
    with ThreadPoolExecutor(args.jobs) as pool:
        passed = list(pool.map(lambda run: one(*run), runs))
    print(f"{sum(passed)} of {len(passed)} ran to their end.")
    print(f"Goals on the double: {GOAL_BYTES >> 20} MiB a chapter, {GOAL_SECONDS} s a measurement.")
    return not all(passed)


if __name__ == "__main__":
    sys.exit(main())
