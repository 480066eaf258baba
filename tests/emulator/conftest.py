import pytest
import torch

from npulab import capture, emulator


@pytest.fixture(autouse=True)
def hazards():
    """Activates the emulator, and collects the hazards of every launch."""
    emulator.activate()
    torch.manual_seed(0)
    found = []
    watcher = capture.Watcher(lambda launch: None, lambda launch, seen: found.extend(seen))
    with capture.watching(watcher, alone=True):
        yield found
