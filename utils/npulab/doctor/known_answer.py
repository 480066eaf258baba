"""The doctor's trial: `python -m npulab.doctor.known_answer TARGET FILE` adds a line to
FILE for each check."""

import dataclasses
import json
import sys
from collections.abc import Iterator
from typing import Any

import torch
import triton
import triton.language as tl

import npulab
from npulab.doctor.check import Check
from npulab.errors import NpulabError
from npulab.figures import wording
from npulab.language import _

# No multiple of the block, so that the mask matters.
COUNT, BLOCK = 3000, 1024


@triton.jit
def odd_numbers_kernel(x_ptr, out_ptr, n, BLOCK: tl.constexpr):  # type: ignore[no-untyped-def]
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    x = tl.load(x_ptr + offsets, mask=offsets < n, other=0.0)
    tl.store(out_ptr + offsets, 2 * x + 1, mask=offsets < n)


def odd_numbers(x: Any) -> Any:
    out = torch.zeros_like(x)
    odd_numbers_kernel[(triton.cdiv(COUNT, BLOCK),)](x, out, COUNT, BLOCK=BLOCK)
    return out


def _timed(x: Any, target: str) -> str:
    (profile,) = npulab.profile(odd_numbers, x, target=target)
    return f"{wording.time(profile.duration_us or 0)}, {wording.source_of(profile)}, {profile.chip}"


def checks(target: str) -> Iterator[Check]:
    name = "kernel"
    try:
        device = npulab.setup(target=target)
        x = torch.arange(COUNT, dtype=torch.float32).to(device)
        if odd_numbers(x).cpu().tolist() != list(range(1, 2 * COUNT, 2)):
            message = _("A kernel gave the wrong answer on the target {target}.", target=target)
            yield Check(name, "failure", message, _("Install the versions that fit together."))
            return
        message = _("A kernel gave the right answer on the target {target}.", target=target)
        yield Check(name, "ok", message)
        name = "timing"
        yield Check(name, "ok", _timed(x, target))
        # Whatever the target, the chapters also ask the engine for these two.
        name = "estimate"
        npulab.accesses(odd_numbers, x)
        yield Check(name, "ok", _timed(x, "cpu"))
    except NpulabError as error:
        yield Check.of_error(name, error)


if __name__ == "__main__":
    for check in checks(sys.argv[1]):
        with open(sys.argv[2], "a", encoding="utf-8") as file:
            file.write(json.dumps(dataclasses.asdict(check)) + "\n")
