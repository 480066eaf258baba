import pytest
import torch

from npulab.launching import capture
from npulab.targets.support import resolver


@pytest.fixture(autouse=True)
def hazards():
    """Activates the emulator, and collects the hazards of every launch."""
    resolver.start("cpu")
    torch.manual_seed(0)
    found = []
    watcher = capture.Watcher(lambda launch: None, lambda launch, seen: found.extend(seen))
    with capture.watching(watcher, alone=True):
        yield found
