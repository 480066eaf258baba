"""A pytest plugin: stops after the first test that fails or launches a kernel."""

from typing import Any

import pytest

from npulab.launching import capture

launches: list[str] = []


def pytest_configure() -> None:
    capture.taps.append(lambda call: launches.append(call.launch.name))


def pytest_runtest_logreport(report: Any) -> None:
    if report.skipped:
        print(f"\nSKIPPED {report.longrepr[-1]}")
    elif report.failed or (report.when == "call" and launches):
        print(f"\nFIRST TEST {report.nodeid}: {report.outcome}\n{report.longreprtext}")
        pytest.exit("the first test has run", int(report.failed))
