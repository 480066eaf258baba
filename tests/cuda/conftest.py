import pytest

import npulab


@pytest.fixture
def gpu():
    """The device's name, in a session on the `cuda` target."""
    try:
        return npulab.setup("cuda")
    except npulab.NpulabError as error:
        pytest.skip(f"needs an NVIDIA GPU and upstream Triton: {error.message}")
