"""How long a refusal takes to explain, with an empty cache, and what it then advises.

    python benchmarks/refusal_speed.py

Times are measured by the clock, from the launch to the error. Importing torch is left out.
"""

import os
import tempfile
import time

import torch

import npulab
from npulab.course import notebooks


def main() -> None:
    npulab.setup("cpu")
    sigmoid = notebooks.definitions("04_sigmoid")["sigmoid"]
    flash = notebooks.definitions("08_attention")["flash"]
    short, long = (torch.randn(3, 2, heads, n, 128).half() for heads, n in ((1, 512), (32, 2048)))
    calls = {
        "sigmoid, a block of 25,000": lambda: sigmoid(torch.randn(10**6), BLOCK_SIZE=25_000),
        "attention, 128 × 512, short": lambda: flash(*short, BLOCK_M=128, BLOCK_N=512),
        "attention, 256 × 256, short": lambda: flash(*short, BLOCK_M=256, BLOCK_N=256),
        "attention, 128 × 512, long": lambda: flash(*long, BLOCK_M=128, BLOCK_N=512),
    }
    for name, call in calls.items():
        with tempfile.TemporaryDirectory() as os.environ["NPULAB_CACHE"]:
            started = time.monotonic()
            try:
                npulab.compile(call)
            except npulab.CompileError as error:
                print(f"{name}: {time.monotonic() - started:.1f} s, measured\n    {error.fix}")


if __name__ == "__main__":
    main()
