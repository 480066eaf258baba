"""Runs the vendor's cost model, TileSim, on the published timings, beside ours and the roofline.

    python -m venv /tmp/peer && /tmp/peer/bin/pip install msopmodeling==1.0.9
    python benchmarks/calibration/tilesim_peer.py /tmp/peer/bin/python [--checkouts FOLDER]

TileSim times one block, from the compiler's program once its flags are placed. That time is
multiplied by the waves of blocks, scaled to the board's clock, and given our launch time.
"""

from __future__ import annotations

import argparse
import json
import math
import re
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

import cases
from checkouts import NoCheckout

from npulab import compiler
from npulab.chips import Chip
from npulab.launching.launch import Launch
from npulab.model import accuracy, parameters
from npulab.model.timing import time_launch
from npulab.model.workload import trace_launch

# Its tables, by the clock that each assumes.
TABLES = {"910B1": 1850, "910B4": 1500, "910B4-1": 1650}
LIMIT_S = 5
_CAST = r"(%\w+) = memref\.cast \S+ : memref<((?:\d+x){4})"
_PRODUCT = (
    r"(?P<head>mmadL1.*?ins\((?P<a>%\w+), \S+ \S+ )\S+ \S+ \S+(?P<tail> :.*?outs\((?P<out>%\w+))"
)
_SUBVIEW = r"(%\w+) = memref\.subview .* : memref<((?:\d+x)+).* to memref<((?:[\d?]+x)+)"


class Refused(Exception):
    pass


def with_arguments(function: str, values: list[Any]) -> str:
    """TileSim works out loop bounds from constants, so each integer argument becomes one."""
    header, _, body = function.partition("\n")
    for (name, kind), value in zip(
        re.findall(r"(%arg\d+): (\w+)", header)[::-1], values[::-1], strict=False
    ):
        if isinstance(value, int):
            constant = f"%c{value}_{kind}_{name[4:]}"
            body = re.sub(rf"{name}\b", constant, body)
            body = f"  {constant} = arith.constant {value} : {kind}\n{body}"
    return f"{header}\n{body}"


def with_whole_tiles(function: str) -> str:
    """TileSim takes any size that a mask decides to be 1024, so it is given the tile's."""
    for name, whole, own in re.findall(_SUBVIEW, function):
        sizes = zip(own.split("x")[::-1], whole.split("x")[::-1], strict=False)
        known = "x".join([size if size != "?" else tile for size, tile in sizes][::-1])
        uses = rf"({name} : memref<|{name} = memref\.subview .* to memref<){re.escape(own)}"
        function = re.sub(uses, rf"\g<1>{known}", function)
    shapes = {name: list(map(int, x.split("x")[:-1])) for name, x in re.findall(_CAST, function)}

    def product(match: re.Match[str]) -> str:
        a, out = shapes.get(match["a"]), shapes.get(match["out"])
        if not (a and out):
            return match[0]
        m, n = out[1] * out[2], out[0] * out[3]
        return f"{match['head']}%c{m}, %c{math.prod(a) // m}, %c{n}{match['tail']}"

    header, _, body = re.sub(_PRODUCT, product, function).partition("\n")
    sizes = set(re.findall(r"%c(\d+)\b", body)) - set(re.findall(r"%c(\d+) =", body))
    constants = [f"  %c{size} = arith.constant {size} : index" for size in sorted(sizes)]
    return "\n".join([header, *constants, body])


def request_for(launch: Launch, chip: Chip, file: Path) -> tuple[dict[str, Any], float]:
    """What to ask, and the factor that turns the answer into the time of the grid."""
    compiled, values = compiler.compile_launch(launch, chip), launch.runtime_arguments.values()
    # `Compiled.after` gives one function, and a mix kernel has two.
    log = compiled._printed("--bishengir-print-ir-after=hivm-graph-sync-solver")["log"]
    # TileSim runs a loop once if it has results.
    log = re.sub(r"%[\w:]+ = (?=scf\.for )", "", log)
    dumps = re.findall(r"^func\.func (@\w+)([^\n]*hacc\.entry.*?^})", log, re.DOTALL | re.MULTILINE)
    functions = [f"func.func {name}{rest}\n" for name, rest in dict(dumps).items()]
    if not functions:
        raise Refused("the kernel's options leave that pass out")
    bound = (with_whole_tiles(with_arguments(each, [*values, *launch.grid])) for each in functions)
    file.write_text("".join(bound))
    table = chip.name.removeprefix("Ascend") if "B4" in chip.name else "910B1"
    cores = chip.vector_cores if compiled.kind == "vector" else chip.cube_cores
    busy = min(launch.blocks, cores)
    request = {
        "op_name": "HIVM",
        "backend_type": "eng",
        "input_dict": {},
        "core_num": math.ceil(busy * chip.cube_cores / cores),
        "accelerator": f"{table}/{table}.yaml",
        "extra_param": {"hivm_path": str(file)},
    }
    return request, math.ceil(launch.blocks / cores) * TABLES[table] / chip.clock_mhz


def theirs(worker: Any, launches: list[Launch], chip: Chip, file: Path) -> tuple[float, float]:
    """The estimate in µs, and the CPU seconds that it took."""
    us = seconds = 0.0
    for launch in launches:
        request, scale = request_for(launch, chip, file)
        print(json.dumps(request), file=worker.stdin, flush=True)
        answer = json.loads(worker.stdout.readline())
        if answer["error"] or not answer["latency"]:
            raise Refused(answer["error"] or "no time")
        us += answer["latency"] * scale + parameters.fitted().launch_ns / 1000
        seconds += answer["seconds"]
    return us, seconds


def our_seconds(launches: list[Launch], chip: Chip) -> float:
    programs = [compiler.compile_launch(launch, chip).program for launch in launches]
    start = time.process_time()
    for launch, program in zip(launches, programs, strict=True):
        workload = trace_launch(program, launch.grid, list(launch.runtime_arguments.values()))
        time_launch(workload, chip, parameters.fitted())
    return time.process_time() - start


def summarise(kind: str, rows: list[tuple[Any, ...]]) -> None:
    def error(estimates: list[float]) -> str:
        pairs = zip(estimates, rows, strict=True)
        return f"{statistics.median(abs(us / row[0].published_us - 1) for us, row in pairs):.0%}"

    ours, roofline = ([getattr(row[0], n) for row in rows] for n in ("held_out_us", "roofline_us"))
    wins = sum(abs(us - c.published_us) < abs(c.held_out_us - c.published_us) for c, us, *_ in rows)
    their_s, our_s = (statistics.median(row[n] for row in rows) for n in (2, 3))
    print(
        f"{kind}, {len(rows)} timings. Median error: TileSim {error([row[1] for row in rows])}, "
        f"ours held out {error(ours)}, roofline {error(roofline)}. TileSim is nearer on {wins}. "
        f"Median CPU seconds: TileSim {their_s:.2f}, ours {our_s:.2f}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="one that has msopmodeling")
    parser.add_argument("--checkouts", type=Path, metavar="FOLDER")
    parser.add_argument("--only", default="", help="the start of the timings' names")
    arguments = parser.parse_args()
    recorded = {
        case.id: case for case in accuracy.load().cases if case.id.startswith(arguments.only)
    }
    command = [
        arguments.python,
        Path(__file__).resolve().with_name("tilesim_worker.py"),
        str(LIMIT_S),
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    results, failures = [], Counter[str]()
    print(f"{'µs':36}{'published':>10}{'TileSim':>10}{'ours':>10}{'roofline':>10}")
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, text=True, cwd=folder, **pipes) as worker,
    ):
        for row in (row for row in cases.published() if row["id"] in recorded):
            case, chip = recorded[row["id"]], cases.chip_of(row)
            try:
                launches = cases.launches(row, arguments.checkouts)
                us, seconds = theirs(worker, launches, chip, Path(folder, "kernel.mlir"))
            except (Refused, NoCheckout) as error:
                print(f"{case.id:36}{str(error)[:100]}", flush=True)
                failures[case.kind] += 1
                continue
            results.append((case, us, seconds, our_seconds(launches, chip)))
            times = case.published_us, us, case.held_out_us, case.roofline_us
            print(f"{case.id:36}{''.join(f'{us:10.1f}' for us in times)}", flush=True)
    for kind in dict.fromkeys(case.kind for case, *_ in results):
        summarise(kind, [row for row in results if row[0].kind == kind])
    print("No estimate from TileSim:", dict(failures))


if __name__ == "__main__":
    main()
