"""The class's JupyterHub, started on loopback and used through a browser."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from workshop.servers import free_addresses, in_a_terminal, new_page, running, wait_until

pytest.importorskip("jupyterhub", reason="needs the hub extra")


def make_accounts(root, data, *arguments):
    command = [sys.executable, root / "workshop/accounts.py", data, *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    return dict(line.split(",") for line in done.stdout.split()), done


def hub_command(root):
    return [sys.executable, "-m", "jupyterhub", "-f", root / "workshop/jupyterhub_config.py"]


@pytest.fixture(scope="module")
def hub(root, tmp_path_factory):
    data = tmp_path_factory.mktemp("hub")
    passwords, _ = make_accounts(root, data, "learner1", "learner2")
    url, inner, proxy = free_addresses(3)
    settings = {"DATA": str(data), "URL": url, "SHARED_ACCOUNT": "1"}
    command = [
        *hub_command(root),
        f"--JupyterHub.hub_bind_url={inner}",
        f"--ConfigurableHTTPProxy.api_url={proxy}",
    ]
    variables = os.environ | {f"NPULAB_HUB_{name}": value for name, value in settings.items()}
    with running(command, f"{url}/hub/health", data / "hub.log", env=variables, cwd=data):
        yield url, passwords, data


def log_in(browser, url, login, password):
    page = new_page(browser, url)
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


def test_the_terminal_is_ready_and_a_reset_password_ends_the_login(root, hub, browser):
    url, passwords, data = hub
    page = log_in(browser, url, "learner1", passwords["learner1"])
    page.wait_for_url("**/user/learner1/lab**", wait_until="commit")
    page.goto(f"{url}/user/learner1/lab?reset")
    said = in_a_terminal(page, "pwd; command -v npulab", data / "said.txt").split()
    assert said == [
        str(data / "homes/learner1/npulab"),
        str(Path(sys.executable).parent / "npulab"),
    ]

    files = f"{url}/user/learner1/files/README.md"
    assert "Your npulab workspace" in page.request.get(files).text()
    new = make_accounts(root, data, "learner1", "--reset")[0]["learner1"]
    wait_until(lambda: "Your npulab workspace" not in page.request.get(files).text())
    page.goto(f"{url}/hub/home")
    assert "/hub/login" in page.url
    page = log_in(browser, url, "learner1", new)
    page.wait_for_url("**/user/learner1/lab**", wait_until="commit")
    assert "Your npulab workspace" in page.request.get(files).text()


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
