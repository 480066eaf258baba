"""The commands on a project's own layout, and as a gate in its CI."""

import json
import os
import signal
import subprocess
import sys

import pytest
import torch
import triton
import triton.language as tl

from npulab import cli, profile as profile_of

HEAD = "import torch, torch_npu, triton, triton.language as tl\n"
KERNEL = f"""{HEAD}from .sizes import N
@triton.jit
def one(y, N: tl.constexpr):
    tl.store(y + tl.arange(0, N), 1.0)
def go():
    one[(1,)](torch.empty(N).npu(), N)
if __name__ == "__main__":
    go()
"""
# Right in the source, but the compiled gather reads past `table`.
GATHER = f"""{HEAD}@triton.jit
def spread(table, out, n, each):
    i = tl.arange(0, 256)
    values = tl.load(table + i // each, mask=i < n, other=0)
    tl.store(out + i, values, mask=i < n)
def test_spread():
    table, out = torch.arange(2).int().npu(), torch.empty(8).int().npu()
    spread[(1,)](table, out, 8, 4)
"""
ACCEPTED = GATHER.replace("other=0)", "other=0)  # npulab: accept store-race, compiled-overrun")


@pytest.fixture
def project(tmp_path, monkeypatch):
    files = {
        "pkg/__init__.py": "",
        "pkg/sizes.py": "N = 8",
        "pkg/kernel.py": KERNEL,
        "checks/conftest.py": "import builtins\nbuiltins.READY = True",
        "checks/test_k.py": "from pkg.kernel import go\nREADY\n"
        "def test_a(): go()\ndef test_b(): go()",
        "test_gather.py": GATHER,
        "test_accepted.py": ACCEPTED,
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    before = set(sys.modules)
    yield tmp_path
    for name in set(sys.modules) - before:
        if name.startswith(("pkg", "checks", "test_", "conftest")):
            del sys.modules[name]


@pytest.fixture
def npulab(capfd):
    return lambda *words: (cli.main([*map(str, words)]), *capfd.readouterr())


@pytest.mark.parametrize(
    ("words", "launches"),
    [
        (["-m", "pkg.kernel"], 1),
        (["pkg/kernel.py"], 1),
        (["checks/test_k.py"], 2),
        (["checks/test_k.py::test_b"], 1),
        (["checks"], 2),
    ],
)
def test_each_way_to_name_the_code(project, npulab, words, launches):
    status, out, err = npulab("profile", "--short", *words)
    assert status == 0, err
    assert [profile["kernel"] for profile in json.loads(out)["profiles"]] == ["one"] * launches


@pytest.mark.parametrize("name", ["pkg.absent", "pkg", "absent", "pkg.kernel.go", ".pkg"])
def test_a_module_that_cannot_be_run_is_bad_input(project, npulab, name):
    status, _, err = npulab("run", "-m", name)
    assert (status, f"no module {name} to run" in err) == (2, True)


@pytest.mark.parametrize("command", ["run", "profile"])
def test_a_finding_fails_the_gate_until_its_line_accepts_it(project, npulab, command):
    assert npulab(command, "test_gather.py")[0] == 0
    status, _, err = npulab(command, "test_gather.py", "--fail-on", "error")
    assert (status, "test_gather.py:5: error [compiled-overrun]" in err) == (1, True)
    status, _, err = npulab(command, "test_accepted.py", "--fail-on", "error")
    assert (status, "accepted in the source: 1" in err) == (0, True)


@pytest.mark.parametrize("form", ["--json", "--short"])
def test_a_saved_profile_is_gated_without_its_source_file(project, npulab, form):
    for name, expected in (("test_gather.py", 1), ("test_accepted.py", 0)):
        (project / "saved.json").write_text(npulab("profile", name, form)[1])
        (project / name).unlink()
        assert npulab("report", "saved.json", "--fail-on", "error")[0] == expected


def test_the_short_json_has_the_same_figures_and_findings(project, npulab):
    whole, short = (npulab("profile", "test_gather.py", f)[1] for f in ("--json", "--short"))
    assert len(short) < len(whole) / 2
    (project / "short.json").write_text(short)
    again = npulab("report", "short.json", "--json")[1]
    for key in ("duration_us", "provenance", "pipes", "findings", "verdict"):
        first, *others = (json.loads(text)["profiles"][0][key] for text in (whole, short, again))
        assert others == [first, first]


def test_a_slowdown_fails_only_past_its_ratio(project, npulab):
    def status(*words, **after):
        before = {"kernel": "k", "provenance": "estimated", "duration_us": 10.0}
        for name, profile in (("before", before), ("after", before | after)):
            (project / f"{name}.json").write_text(json.dumps({"format": 1, "profiles": [profile]}))
        return npulab("report", "after.json", "--max-slowdown", *words)[0]

    against = ("--against", "before.json")
    assert [status(1.1, *against, duration_us=t) for t in (10.9, 11.1, None)] == [0, 1, 2]
    assert status(1.1, *against, provenance="measured") == 2
    assert [status(1.1), status("nan", *against), status(0, *against)] == [2, 2, 2]


def test_keep_going_reaches_the_later_kernels(project, npulab):
    script = project / "stray.py"
    body = KERNEL.replace("from .sizes import N", "N = 8")
    script.write_text(body.replace("    go()", "    one[(1,)](torch.empty(7).npu(), N)\n    go()"))
    assert npulab("profile", script)[0] == 1
    status, out, _ = npulab("profile", script, "--keep-going", "--short")
    stray, sound = ({f["rule"] for f in p["findings"]} for p in json.loads(out)["profiles"])
    assert (status, "out-of-bounds" in stray - sound) == (0, True)
    assert npulab("run", script, "--keep-going", "--fail-on", "error")[0] == 1


def test_pytest_compiles_when_asked(project):
    too_large = KERNEL.replace("from .sizes import N", "N = 2**17").replace("def go", "def test_go")
    (project / "test_large.py").write_text(
        too_large.replace("1.0", "tl.load(y + tl.arange(0, N)) * 2")
    )
    command = [sys.executable, "-m", "pytest", "-p", "npulab.emulator", "--npulab-compile", "-rA"]
    files = ["test_gather.py", "test_accepted.py", "test_large.py"]
    out = subprocess.run([*command, *files], capture_output=True, text=True, check=False).stdout
    assert "FAILED test_gather.py" in out and "[compiled-overrun]" in out
    assert "FAILED test_large.py" in out and "ub overflow" in out
    assert "PASSED test_accepted.py" in out


def test_a_watch_follows_an_imported_file_through_an_error(project):
    command = [sys.executable, "-m", "npulab", "profile", "-m", "pkg.kernel", "--watch", "--short"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    # A shell's background job inherits an ignored Ctrl-C.
    pipes["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, text=True, start_new_session=True, **pipes) as watch:
        try:
            documents = []
            for text in ("N = (", "N = 16", None):
                documents.append(json.loads(watch.stdout.readline()))
                assert any("Ctrl-C" in line for line in watch.stderr)
                if text:
                    (project / "pkg/sizes.py").write_text(text)
        finally:
            os.killpg(watch.pid, signal.SIGINT)
        assert watch.wait() == cli.INTERRUPTED
    assert "SyntaxError" in documents[1]["error"]["message"]
    assert [d["profiles"][0]["constants"]["N"] for d in documents[::2]] == ["8", "16"]


@triton.jit
def doubled(x, y):
    at = tl.program_id(0) * 8192 + tl.arange(0, 8192)
    tl.store(y + at, tl.load(x + at) * 2)


def test_a_repeated_launch_is_estimated_for_the_l2_that_it_meets(monkeypatch):
    def script():
        small, large = (torch.empty(2, blocks * 8192, device="npu") for blocks in (512, 5120))
        for tensors in [small] * 4 + [large, small, small, large, small]:
            doubled[(tensors.shape[1] // 8192,)](*tensors)

    def times():
        return [profile.duration_us for profile in profile_of(script, values=False)]

    remembered = times()
    monkeypatch.setattr("npulab.model.L2.state", lambda l2: (object(),))
    assert remembered == times()
    assert remembered[3] == remembered[6] < remembered[5]
