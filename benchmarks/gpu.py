"""The course's kernels beside torch on an NVIDIA GPU, and the GPU's half of chapter 10.

    python benchmarks/gpu.py                                # prints the figures and the goals
    python benchmarks/gpu.py --save utils/npulab/data/gpu.json
    python benchmarks/gpu.py --only serving

Needs upstream Triton and a Hopper GPU of 80 GB. The kernels are the chapters' own cells.
"""

import argparse
import datetime
import json
import statistics
import sys
from pathlib import Path

import torch
import triton
from gpu_contests import operators, porting, serving, training
from gpu_contests.timing import METHOD, SIZES

import npulab
from npulab.api.published_figures import GPU_FORMAT

PARTS = {"porting": porting, "operators": operators, "serving": serving, "training": training}


def verdicts(results, goals):
    """Prints each goal, and gives whether all are met."""
    met = []
    for (operator, ours, rival), goal in goals.items():
        times = [
            [results[f"gpu/{operator}/{size}/{label}"]["duration_us"] for label in (rival, ours)]
            for size in SIZES
        ]
        ratios = [theirs / mine for theirs, mine in times]
        mean = statistics.geometric_mean(ratios)
        met.append(mean >= goal)
        print(
            f"{operator}, {rival} / {ours}, measured (GPU): "
            f"{', '.join(f'{ratio:.2f}' for ratio in ratios)}; geometric mean {mean:.2f}, "
            f"goal {goal}: {'met' if met[-1] else 'MISSED'}"
        )
    return all(met)


def save(results, path):
    head = {
        "format": GPU_FORMAT,
        "card": torch.cuda.get_device_name(),
        "tools": {"torch": str(torch.__version__), "triton": triton.__version__},
        "date": datetime.date.today().isoformat(),
        "command": "python benchmarks/gpu.py",
        "method": METHOD,
    }
    rows = ",\n".join(f"  {json.dumps(name)}: {json.dumps(row)}" for name, row in results.items())
    opening = json.dumps(head, indent=1).removesuffix("\n}")
    path.write_text(f'{opening},\n "results": {{\n{rows}\n }}\n}}\n')


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    part = parser.add_mutually_exclusive_group()
    part.add_argument("--only", choices=PARTS, help="run one part")
    part.add_argument("--save", type=Path, metavar="FILE", help="write every figure as JSON")
    args = parser.parse_args()
    try:
        npulab.setup("cuda")
    except npulab.NpulabError as error:
        sys.exit(str(error))
    torch.manual_seed(0)
    results, goals = {}, {}
    for name in [args.only] if args.only else PARTS:
        results.update(PARTS[name].run())
        goals |= PARTS[name].GOALS
    if args.save:
        save(results, args.save)
    return 0 if verdicts(results, goals) else 1


if __name__ == "__main__":
    sys.exit(main())
