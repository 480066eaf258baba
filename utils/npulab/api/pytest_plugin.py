"""What `pytest -p npulab.emulator` loads: triton-ascend tests then run, for values, with no NPU.

With `--npulab-compile` each launch is compiled too, and an error finding fails its test.
"""

from collections.abc import Generator
from typing import Any

import pytest

from npulab.errors import KernelError
from npulab.language import _
from npulab.targets.support import resolver

# At import, since a conftest.py that imports torch_npu is loaded before any hook is called.
resolver.start("cpu").runner.watcher = None


def pytest_addoption(parser: Any) -> None:
    parser.addoption(
        "--npulab-compile",
        action="store_true",
        help=_("also compile each launch, and fail a test on an error finding"),
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: Any) -> Generator[None, Any, Any]:
    if not item.config.getoption("npulab_compile"):
        return (yield)
    from npulab.api.checking import Checking
    from npulab.api.gate import Gate

    # Its own for each test, so that a test's verdict does not depend on those before it.
    checking = Checking(Gate("error"))
    with checking.watching():
        outcome = yield
    try:
        checking.gate.close()
    except KernelError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
    return outcome


# A fixture's launches are compiled too.
pytest_runtest_setup = pytest_runtest_call


def pytest_terminal_summary(terminalreporter: Any) -> None:
    from npulab.emulator.standin import notes

    for text in notes.take_all():
        terminalreporter.write_line(_("npulab: note: {text}", text=text))
