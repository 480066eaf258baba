"""How long `npulab explain` takes over logs of several shapes and sizes.

    python benchmarks/explain_speed.py [MIB ...]

Each log has an overflow in its middle, which must be found. The time is the CPU's, measured, from
bytes to explanation. Were it more than linear, the seconds for each MiB would grow along a row.
"""

import io
import sys
import time

from npulab.explain import explain
from npulab.explain.log_lines import read_log

OVERFLOW = "error: ub overflow, requires 3072000 bits while 1572864 bits available!\n"
SERVER = "(Worker pid=7) INFO 03-01 10:00:00 [loggers.py:12] Avg throughput: {} tokens/s, 3 reqs\n"
# Every piece is numbered, so that no two lines are alike.
SHAPES = {
    "a server's log": SERVER,
    "the same in Chinese": "第 {} 步，损失正常，继续训练\n",
    "short lines": "{}\n",
    "a progress bar": "\r\x1b[32m 45%|####      | {}/99999 [00:01<00:02]",
    "one line": "token{} ",
    "one word": "x{}",
    "tracebacks": 'Traceback (most recent call last):\n  File "a.py", line {}, in f\n    g()\n',
    "a warning on each line": "Warning: Device do not support double dtype now ({})\n",
    "a fault on each line": "RuntimeError: grid should be less than 65536! ({})\n",
    "near misses, on one line": 'not support fp{} loc( expected File " Assertion ` UB address ',
}


def log_of(piece: str, size: int) -> bytes:
    count = size // 2 // len(piece.format(10**6).encode())
    halves = ("".join(map(piece.format, range(n, n + count))) for n in (10**6, 10**6 + count))
    return OVERFLOW.join(halves).encode()[:size]


def main() -> None:
    sizes = [int(size) for size in sys.argv[1:]] or [2, 8, 32]
    explain(read_log(io.BytesIO(OVERFLOW.encode())))
    print(f"{'seconds, measured':26}", *(f"{size:>12} MiB" for size in sizes))
    for name, piece in SHAPES.items():
        print(f"{name:26}", end="")
        for size in sizes:
            stream = io.BytesIO(log_of(piece, size * 2**20))
            started = time.process_time()
            found = explain(read_log(stream))
            seconds = time.process_time() - started
            assert "ub-block" in [explanation.fault.id for explanation in found], name
            print(f" {seconds:5.1f} ({seconds / size:.2f}/MiB)", end="", flush=True)
        print()


if __name__ == "__main__":
    main()
