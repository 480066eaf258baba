from npulab.results import KernelKind


def band(kind: KernelKind) -> tuple[float, float]:
    return (0.5, 2.0) if kind == "vector" else (1 / 3, 3.0)
