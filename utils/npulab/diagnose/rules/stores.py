"""The rule about a tensor that is written again and again."""

from collections.abc import Iterator

from npulab.diagnose.case import Case
from npulab.figures import derived
from npulab.figures.wording import size
from npulab.language import _
from npulab.results import Finding

# A second pass over an output is often the algorithm's own.
FEWEST_TIMES = 3


def repeated_stores(case: Case) -> Iterator[Finding]:
    profile = case.profile
    for tensor in profile.tensors:
        own = [t for t in profile.transfers if t.argument == tensor.name and not t.elementwise]
        stores = [t for t in own if t.direction == "write"]
        written = sum(t.total_bytes for t in stores)
        if not (tensor.size_bytes and case.bytes_moved) or (
            written < FEWEST_TIMES * tensor.size_bytes
        ):
            continue
        # Each block has to hand in its part once.
        once_a_block = (profile.block_dim or 1) / sum(t.count for t in stores)
        needed = max(tensor.size_bytes / written, once_a_block)
        spare = sum(t.total_bytes for t in own) * (1 - needed)
        # The floor counts these bytes too, so the gain is held to the ideal time.
        least_us = max(derived.ideal_us(profile) or 0.0, case.compute_us)
        saved_us = case.transfer_us * spare / case.bytes_moved
        gain = round(
            case.duration_us / max(case.duration_us - saved_us, case.launch_us + least_us), 2
        )
        if FEWEST_TIMES * needed > 1 or not (severity := case.severity(gain)):
            continue
        worst = max(stores, key=lambda t: t.total_bytes)
        yield Finding(
            "repeated-stores",
            severity,
            _(
                "`{name}` holds {size}, and the kernel writes {written} to it.",
                name=tensor.name,
                size=size(tensor.size_bytes),
                written=size(written),
            ),
            _(
                "If that is a running result, keep it in a variable, which stays in UB, and store "
                "it or add it atomically once, after the loop."
            ),
            worst.line,
            worst.file,
            case.cite_bytes(),
            gain,
            chapter=3,
        )
