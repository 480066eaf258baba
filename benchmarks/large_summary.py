"""Time and memory of `npulab report` on a training run's op_summary of 200,000 rows."""

import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROWS = 200_000
OPERATORS = 60
SHAPES_PER_OPERATOR = 25
GOAL_SECONDS = 5
GOAL_BYTES = 10**9

CUBE_PIPES = ("mac", "scalar", "mte1", "mte2", "fixpipe")
VECTOR_PIPES = ("vec", "scalar", "mte2", "mte3")


def counter_columns(side: str, core_time: str, pipes: tuple[str, ...]) -> list[str]:
    per_pipe = [f"{side}_{pipe}_{figure}" for pipe in pipes for figure in ("time(us)", "ratio")]
    return [core_time, f"{side}_total_cycles", *per_pipe, f"{side}_icache_miss_rate"]


HEADER = [
    "Device_id,Model ID,Task ID,Stream ID,Op Name,OP Type,OP State,Task Type,Task Start Time(us)",
    "Task Duration(us),Task Wait Time(us),Block Dim,Mix Block Dim,HF32 Eligible,Input Shapes",
    "Input Data Types,Input Formats,Output Shapes,Output Data Types,Output Formats,Context ID",
    *counter_columns("aic", "aicore_time(us)", CUBE_PIPES),
    *counter_columns("aiv", "aiv_time(us)", VECTOR_PIPES),
    "cube_utilization(%)",
]


def counters(rng: random.Random, core_us: float, pipes: tuple[str, ...]) -> str:
    ratios = [rng.random() if core_us else 0.0 for _ in pipes]
    per_pipe = ",".join(f"{round(core_us * r, 3)},{round(r, 3)}" for r in ratios)
    return f"{round(core_us, 3)},{round(core_us * 72_000)},{per_pipe},0.0"


def write_summary(path: Path) -> None:
    """Every row has figures of its own. Six in ten are vector kernels, the rest cube and mix."""
    rng = random.Random(0)
    start_ns = 1_780_000_000_000_000_000
    with path.open("w") as file:
        print(",".join(HEADER), file=file)
        for row in range(ROWS):
            operator = rng.randrange(OPERATORS)
            task = (*["AI_VECTOR_CORE"] * 3, "AI_CORE", "MIX_AIC")[operator % 5]
            shape = f"{32 * (1 + rng.randrange(SHAPES_PER_OPERATOR))},4096"
            duration = rng.lognormvariate(3, 1)
            cube = counters(rng, 0.9 * duration * (task != "AI_VECTOR_CORE"), CUBE_PIPES)
            vector = counters(rng, 0.9 * duration * (task != "AI_CORE"), VECTOR_PIPES)
            print(
                f"0,4294967295,{row % 65536},2,aclnnOp{operator}_Op{operator}AiCore,Op{operator},"
                f"dynamic,{task},{start_ns // 1000}.{start_ns % 1000:03}\t,{duration:.3f},1.5,"
                f'20,{40 * (task == "MIX_AIC")},NO,"""{shape};{shape}""",DT_BF16;DT_BF16,ND;ND,'
                f'"""{shape}""",DT_BF16,ND,N/A,{cube},{vector},0.0',
                file=file,
            )
            start_ns += round(duration * 1000) + 1500


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "op_summary.csv"
        write_summary(path)
        began = time.perf_counter()
        command = [sys.executable, "-m", "npulab", "report", str(path)]
        report = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        seconds = time.perf_counter() - began
        print(f"{ROWS:,} rows, {path.stat().st_size / 1e6:.0f} MB, {OPERATORS} operators")
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_seconds = usage.ru_utime + usage.ru_stime
    print(f"report: {len(report.splitlines())} lines")
    print(f"time:   {seconds:.2f} s, {cpu_seconds:.2f} s of CPU (goal: under {GOAL_SECONDS} s)")
    print(f"memory: {usage.ru_maxrss * 1024 / 1e6:.0f} MB (goal: under {GOAL_BYTES / 1e6:.0f} MB)")


if __name__ == "__main__":
    main()
