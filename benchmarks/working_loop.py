"""What a project's scripts cost under `npulab profile`: repeats, memory, a large matmul, a save.

    python benchmarks/working_loop.py [repeats] [memory] [matmul] [watch]

Each figure is measured in a process of its own, with an empty cache.
"""

from __future__ import annotations

import argparse
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

HEAD = """
import atexit, resource, sys, time, torch, torch_npu, triton, triton.language as tl

@triton.jit
def scale(x, y, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(y + i, tl.load(x + i, mask=i < n) * 2.0, mask=i < n)
"""
REPEATS = """
x, y = torch.randn(2, 1024).npu()
scale[(1,)](x, y, 1024, 1024)
start = time.process_time()
atexit.register(lambda: print("figure", time.process_time() - start))
for _ in range(int(sys.argv[1])):
    scale[(1,)](x, y, 1024, 1024)
"""
MEMORY = """
for step in range(120):
    x = torch.randn(3_000_000, device="npu")
    y = torch.empty_like(x)
    scale[(triton.cdiv(len(x), 8192),)](x, y, len(x), 8192)
    if step in (9, 119):
        print("figure", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""
MATMUL = """
@triton.jit
def matmul(a, b, c, n, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr):
    rows = tl.program_id(0) * M + tl.arange(0, M)
    columns = tl.program_id(1) * N + tl.arange(0, N)
    total = tl.zeros((M, N), tl.float32)
    for start in range(0, n, K):
        k = start + tl.arange(0, K)
        inside = (rows[:, None] < n) & (k[None, :] < n)
        left = tl.load(a + rows[:, None] * n + k[None, :], mask=inside, other=0.0)
        inside = (k[:, None] < n) & (columns[None, :] < n)
        right = tl.load(b + k[:, None] * n + columns[None, :], mask=inside, other=0.0)
        total = tl.dot(left, right, total)
    tl.store(c + rows[:, None] * n + columns[None, :], total.to(tl.float16))

a, b, c = (torch.randn(4096, 4096).half().npu() for _ in range(3))
M, N, K = map(int, sys.argv[1:])
before = time.perf_counter(), time.process_time()
matmul[(4096 // M, 4096 // N)](a, b, c, 4096, M, N, K)
print("figure", time.perf_counter() - before[0], time.process_time() - before[1])
torch.testing.assert_close(c[::97].float(), a[::97].float() @ b.float(), atol=0.1, rtol=2e-3)
"""
PROFILE = ["-m", "npulab", "profile"]
VALUES_ALONE = [
    "-c",
    "import runpy, sys; from npulab.targets.support import resolver; sys.argv.pop(0);"
    "resolver.start('cpu').runner.watcher = None; runpy.run_path(sys.argv[0])",
]
Figures = Iterator[tuple[str, bool]]


def run(*command: object, **variables: str) -> list[float]:
    """The figures that the script printed."""
    done = subprocess.run(
        [sys.executable, *map(str, command)],
        capture_output=True,
        text=True,
        env=os.environ | variables,
        check=True,
    )
    lines = (line.split()[1:] for line in done.stdout.splitlines() if line.startswith("figure"))
    return [float(word) for line in lines for word in line]


def repeats(script: Path) -> Figures:
    script.write_text(HEAD + REPEATS)

    def each_ms(*command: object) -> float:
        return run(*command, 3000)[0] / 3

    values = each_ms(*VALUES_ALONE, script)
    for name in ("profile", "run"):
        beyond = each_ms("-m", "npulab", name, script, "--") - values
        said = f"{beyond:.2f} ms of processor time beyond its values' {values:.2f} ms"
        yield f"a repeated launch under `{name}`, report included: {said} (goal: 1)", beyond < 1


def memory(script: Path) -> Figures:
    script.write_text(HEAD + MEMORY)
    early, late = run(*PROFILE, script)
    said = f"peak {early:.0f} MiB after 10 steps of 24 MB, {late:.0f} MiB after 120"
    yield f"{said} (goal: flat)", late - early < 100


def matmul(script: Path) -> Figures:
    script.write_text(HEAD + MATMUL)
    cores = str(os.cpu_count())
    for tiles, threads in (((128, 256, 256), "1"), ((128, 256, 256), cores), ((128, 128, 64), "1")):
        pools = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), threads)
        wall, processor = run(*VALUES_ALONE, script, *tiles, **pools)
        said = f"{wall:.1f} s, {processor:.1f} s of processor time, load {os.getloadavg()[0]:.1f}"
        yield f"4096³ fp16, tiles {tiles}, {threads} BLAS threads: {said} (goal: 15)", wall < 15


def watch(script: Path) -> Figures:
    script.write_text(text := HEAD + REPEATS)
    command = [sys.executable, *PROFILE, str(script), "--watch", "--", "0"]
    waits = []
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as watcher:
        assert watcher.stderr
        try:
            for factor in range(3, 11):
                start = time.perf_counter()
                assert any(b"Ctrl-C" in line for line in watcher.stderr), "the watch ended"
                waits.append(time.perf_counter() - start)
                time.sleep(4)  # An edit takes a while.
                script.write_text(text.replace("* 2.0", f"* {factor}.0"))
        finally:
            watcher.send_signal(signal.SIGINT)
    typical = statistics.median(waits[1:])
    said = f"median {typical:.2f} s, most {max(waits[1:]):.2f} s; the first run {waits[0]:.1f} s"
    yield f"from saving a changed kernel to its diagnosis: {said} (goal: 0.7)", typical < 0.7


def main() -> int:
    parts = {part.__name__: part for part in (repeats, memory, matmul, watch)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="|".join(parts))
    met = []
    with tempfile.TemporaryDirectory() as folder:
        os.environ["NPULAB_CACHE"] = f"{folder}/cache"
        for name in parser.parse_args().names or parts:
            for said, is_met in parts[name](Path(folder, "script.py")):
                print(f"measured: {said}", flush=True)
                met.append(is_met)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
