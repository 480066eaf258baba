"""The class's JupyterHub, started on loopback and used through a browser."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request

import psutil
import pytest

pytest.importorskip("jupyterhub", reason="needs the hub extra")
playwright = pytest.importorskip("playwright.sync_api")

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
PATIENCE_S = 180


def make_accounts(root, data, *arguments):
    command = [sys.executable, root / "workshop/accounts.py", data, *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    return dict(line.split(",") for line in done.stdout.split()), done


def free_addresses(count):
    with contextlib.ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [f"http://127.0.0.1:{one.getsockname()[1]}" for one in held]


def hub_command(root):
    return [sys.executable, "-m", "jupyterhub", "-f", root / "workshop/jupyterhub_config.py"]


@pytest.fixture(scope="module")
def hub(root, tmp_path_factory):
    data = tmp_path_factory.mktemp("hub")
    passwords, _ = make_accounts(root, data, "learner1", "learner2")
    url, inner, proxy = free_addresses(3)
    settings = {"DATA": str(data), "URL": url, "SHARED_ACCOUNT": "1"}
    with (data / "hub.log").open("w") as log:
        process = psutil.Popen(
            [
                *hub_command(root),
                f"--JupyterHub.hub_bind_url={inner}",
                f"--ConfigurableHTTPProxy.api_url={proxy}",
            ],
            env=os.environ | {f"NPULAB_HUB_{name}": value for name, value in settings.items()},
            cwd=data,
            stdout=log,
            stderr=log,
        )
    try:
        wait_until_up(url, process, data / "hub.log")
        yield url, passwords, data
    finally:
        with contextlib.suppress(psutil.NoSuchProcess):
            for member in [*process.children(recursive=True), process]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    member.kill()
        process.wait()


def wait_until_up(url, process, log):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + PATIENCE_S
    while process.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(OSError), direct.open(f"{url}/hub/health", timeout=5):
            return
        time.sleep(0.3)
    pytest.fail(log.read_text())


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("needs Chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


def log_in(browser, url, login, password):
    context = browser.new_context()
    context.route(lambda address: not address.startswith(url), lambda route: route.abort())
    page = context.new_page()
    page.set_default_timeout(PATIENCE_S * 1000)
    page.goto(f"{url}/hub/login")
    page.fill("#username_input", login)
    page.fill("#password_input", password)
    page.click("#login_submit")
    return page


def test_two_learners_log_in_and_each_runs_a_cell_in_a_workspace_of_their_own(hub, browser):
    url, passwords, data = hub
    for login, password in passwords.items():
        page = log_in(browser, url, login, password)
        page.wait_for_url(f"**/user/{login}/lab**", wait_until="commit")
        page.goto(f"{url}/user/{login}/lab/tree/labs/02_first_kernels/scale.ipynb")
        page.get_by_text("| Idle").wait_for()
        page.locator(".jp-CodeCell .cm-content").first.click()
        page.keyboard.press("Control+a")
        page.keyboard.insert_text('import npulab; npulab.hint("scale")')
        page.keyboard.press("Shift+Enter")
        page.get_by_text("Hint 1 of 3.").wait_for()
        saved = json.loads((data / "homes" / login / "npulab/.npulab/progress.json").read_text())
        assert saved["exercises"] == {"scale": {"hints": 1}}
        if login == "learner2":
            page.goto(f"{url}/user/learner1/lab")
            assert "do not have permission" in page.content()
        page.context.close()


@pytest.mark.parametrize("login", ["learner1", "nobody"])
def test_a_wrong_password_is_refused(hub, browser, login):
    url, passwords, _ = hub
    page = log_in(browser, url, login, passwords["learner2"])
    page.get_by_text("Invalid username or password").wait_for()
    page.goto(f"{url}/hub/home")
    assert "/hub/login" in page.url


def test_accounts_keep_hashes_only_and_their_passwords_until_a_reset(root, tmp_path):
    first, _ = make_accounts(root, tmp_path, "one")
    assert first["one"] not in (tmp_path / "accounts.json").read_text()
    assert list(make_accounts(root, tmp_path, "one", "two")[0]) == ["two"]
    assert make_accounts(root, tmp_path, "one", "--reset")[0]["one"] != first["one"]
    assert "cannot be a login" in make_accounts(root, tmp_path, "../three")[1].stderr
