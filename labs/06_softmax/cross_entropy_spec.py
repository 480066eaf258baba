import torch

from npulab.course.labs import Spec, proofs, samples


def reference(x, labels):
    return torch.nn.functional.cross_entropy(x.float(), labels, ignore_index=-100, reduction="none")


def inputs(rows, cols, dtype=torch.float32, ignored=0):
    x, labels = samples.hard_logits(rows, cols), torch.randint(cols, (rows,))
    labels[-2:] = torch.tensor([0, cols - 1])[-rows:]
    at = torch.arange(rows), labels
    x[at] = x[at].nan_to_num(neginf=-3.0)
    labels[:ignored] = -100
    return x.to(dtype), labels


SPEC = Spec(
    kind="speed",
    function="cross_entropy",
    reference=reference,
    inputs=inputs,
    cases=[
        {"rows": 8, "cols": 50_257},
        {"rows": range(50, 60), "cols": 100, "ignored": 3},
        {"rows": 8, "cols": range(70_001, 80_000, 2), "dtype": torch.float16, "ignored": 1},
        {"rows": 8, "cols": samples.WHOLE_TILES},
        {"rows": 8, "cols": samples.WHOLE_TILES + 1},
    ],
    timed={"rows": 40, "cols": 131_072},
    starter_fails="speed: bytes",
    proofs=[proofs.bytes_within(1.1), proofs.no_scalar_loops()],
    # One rounding of a logit near 1000.
    tolerance={torch.float32: (1e-4, 2e-4)},
    revision=2,
)
