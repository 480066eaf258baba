"""The training kernels."""

GOALS = {}


def run():
    yield from ()
