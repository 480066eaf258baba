"""The serving kernels."""

GOALS = {}


def run():
    yield from ()
