"""One profiler a device at a time, among all the users of a machine. The vendor demands it."""

import contextlib
import fcntl
import os
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from npulab.errors import SetupError
from npulab.language import _

FOLDER_VARIABLE = "NPULAB_LOCK_DIR"
# (thread, device) -> descriptor, so that the holder may ask again without waiting for itself.
_held: dict[tuple[int, int], int] = {}


def lock_file(device: int) -> Path:
    # Not TMPDIR, which is often a folder per user.
    return Path(os.environ.get(FOLDER_VARIABLE) or "/tmp") / f"npulab-npu{device}.lock"


@contextlib.contextmanager
def device_lock(device: int) -> Iterator[int]:
    """Waits for the device's turn. Yields the descriptor, for a child process to inherit: the
    system frees the lock when the last holder ends, however it ends."""
    key = (threading.get_ident(), device)
    if key in _held:
        yield _held[key]
        return
    descriptor = _open(lock_file(device))
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            waiting = _("Someone else is measuring on device {device}. Waiting…", device=device)
            print(waiting, file=sys.stderr, flush=True)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        _held[key] = descriptor
        yield descriptor
    finally:
        _held.pop(key, None)
        # Closing alone would leave it locked by any process forked meanwhile.
        fcntl.flock(descriptor, fcntl.LOCK_UN)
        os.close(descriptor)


def _open(path: Path) -> int:
    """Read-only, and without O_CREAT once it exists: Linux refuses O_CREAT on another user's
    file in /tmp. That is why this is not `filelock`."""
    flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
    try:
        try:
            descriptor = os.open(path, flags | os.O_CREAT | os.O_EXCL, 0o444)
        except FileExistsError:
            if not os.access(path, os.R_OK):
                time.sleep(0.2)  # Its maker may be just about to widen the mode.
            return os.open(path, flags)
        os.fchmod(descriptor, 0o444)
    except OSError as error:
        raise SetupError(
            _("Cannot open the device's lock {path}: {why}.", path=path, why=error.strerror),
            _("Set NPULAB_LOCK_DIR to a folder in which every user of the board can write."),
        ) from None
    return descriptor
