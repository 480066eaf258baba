"""What a run of msprof cost, for benchmarks/every_stack.py."""

import contextlib
import json
import os
import time


def note(**figures):
    with open(os.environ.get("BOARD_DOUBLE_ACCOUNT", os.devnull), "a") as account:
        account.write(json.dumps(figures) + "\n")


@contextlib.contextmanager
def vendors_time():
    """Time that a real board would also take, in its own tools."""
    started = time.monotonic()
    try:
        yield
    finally:
        note(vendor_s=time.monotonic() - started)
