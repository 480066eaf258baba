"""One group, colour, name and place for each pipe, wherever it is judged or drawn."""

from collections.abc import Iterable

from npulab.language import _
from npulab.results import PIPES

COMPUTE_PIPES = ("vector", "cube")
SCALAR_PIPES = ("scalar", "cube_scalar")
TRANSFER_PIPES = ("mte2", "mte3", "cube_mte2", "mte1", "fixpipe")

# After Okabe and Ito's colour-blind-safe set, in mid tones that show on white and on black.
# Transfers are cool, arithmetic is green or amber, and scalar work, the usual culprit, is red.
PIPE_COLOURS = {
    "scalar": "#d55e00",
    "mte2": "#1f7fc4",
    "vector": "#009e73",
    "mte3": "#cc79a7",
    "cube_scalar": "#a3683f",
    "cube_mte2": "#56b4e9",
    "mte1": "#7a63d6",
    "cube": "#e69f00",
    "fixpipe": "#8c8c8c",
}


def pipe_label(pipe: str) -> str:
    """The name that a person reads. A pipe that we do not know keeps its own."""
    labels = {
        "scalar": _("Scalar"),
        "mte2": _("MTE2 (load)"),
        "vector": _("Vector"),
        "mte3": _("MTE3 (store)"),
        "cube_scalar": _("Scalar (cube core)"),
        "cube_mte2": _("MTE2 (cube core)"),
        "mte1": _("MTE1 (L1 to L0)"),
        "cube": _("Cube"),
        "fixpipe": _("FixPipe (store)"),
    }
    return labels.get(pipe, pipe)


def in_pipe_order(names: Iterable[str]) -> list[str]:
    return sorted(set(names), key=lambda n: (PIPES.index(n) if n in PIPES else len(PIPES), n))
