"""Jupyter's servers on loopback, and pages that may ask no other host."""

import contextlib
import socket
import time
import urllib.request

import psutil
import pytest

PATIENCE_S = 180


def free_addresses(count):
    with contextlib.ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [f"http://127.0.0.1:{one.getsockname()[1]}" for one in held]


@contextlib.contextmanager
def running(command, health, log, **options):
    """From when the address `health` answers."""
    with log.open("w") as file:
        process = psutil.Popen(command, stdout=file, stderr=file, **options)
    try:
        _wait_until_up(health, process, log)
        yield
    finally:
        with contextlib.suppress(psutil.NoSuchProcess):
            for member in [*process.children(recursive=True), process]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    member.kill()
        process.wait()


def _wait_until_up(health, process, log):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + PATIENCE_S
    while process.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(OSError), direct.open(health, timeout=5):
            return
        time.sleep(0.3)
    pytest.fail(log.read_text())


def new_page(browser, url):
    context = browser.new_context(viewport={"width": 1300, "height": 1000})
    context.route(lambda address: not address.startswith(url), lambda route: route.abort())
    page = context.new_page()
    page.set_default_timeout(PATIENCE_S * 1000)
    return page


def in_a_terminal(page, command, result):
    """Types into a new terminal, opened as the launcher does, and gives what the command wrote."""
    page.locator(".jp-LauncherCard[data-category]:has([data-icon$=':terminal'])").click()
    page.locator(".xterm-screen").click()
    page.wait_for_selector(".lm-TabBar-tabLabel:has-text('@'), .lm-TabBar-tabLabel:has-text(' 1')")
    page.wait_for_timeout(1000)
    page.keyboard.type(f"({command}) > {result}.part 2>&1; mv {result}.part {result}\n")
    wait_until(result.exists)
    return result.read_text()


def wait_until(holds):
    deadline = time.monotonic() + PATIENCE_S
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.3)
