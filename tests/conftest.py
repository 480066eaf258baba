import os
import shutil
from pathlib import Path

import hypothesis
import pytest

from npulab import session
from npulab.bootstrap import engine
from npulab.launching import later_releases

hypothesis.settings.register_profile(
    "seeded", derandomize=True, max_examples=25, deadline=None, database=None
)
hypothesis.settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]
# Some tests move HOME, and must still find the compilers that have been fetched.
os.environ["NPULAB_ENGINE"] = str(engine.home())
# What a refusal says must not depend on how busy the machine is.
os.environ["NPULAB_SEARCH_SECONDS"] = "300"
# Most tests profile a slow kernel on purpose, and have no use for its cure.
os.environ["NPULAB_TRIAL_SECONDS"] = "0"


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def shared():
    """Other people's files, which are kept beside the checkout and not in it."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the third-party samples in ../shared")
    return folder


@pytest.fixture(autouse=True, scope="module")
def as_in_a_new_process():
    """A file's chip, or its import from a later release, must not reach the next file."""
    with session.using(session.active()), later_releases.for_one_script():
        yield


@pytest.fixture(autouse=True)
def english(monkeypatch):
    monkeypatch.setenv("NPULAB_LANG", "en")


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        pytest.skip("needs Chromium on the PATH")
    quiet = ["background-networking", "component-update", "sync", "quic"]
    with playwright.sync_playwright() as driver:
        options = [f"--disable-{feature}" for feature in quiet]
        yield driver.chromium.launch(executable_path=program, args=options)
