import base64
import hashlib
import json
import platform
import subprocess
import sys

import pytest

from npulab import cli
from npulab.doctor import ascend, machine as any_machine, trial, versions


def by_name(checks):
    return {check.name: check for check in checks}


def doctor(capsys):
    status = cli.main(["doctor", "--json"])
    document = json.loads(capsys.readouterr().out)
    assert document["format"] == 1 and document["ok"] == (status == 0)
    return status, {check["name"]: check for check in document["checks"]}


def install_triton_ascend(machine, version, on_disk, metadata=""):
    digest = base64.urlsafe_b64encode(hashlib.sha256(b"ascend").digest()).decode().rstrip("=")
    record = f"triton/runtime/jit.py,sha256={digest},6\n"
    machine.install("triton-ascend", version, metadata, record)
    if on_disk:
        machine.write("packages/triton/runtime/jit.py", on_disk)


def test_no_board_is_no_failure(bare, capsys):
    status, checks = doctor(capsys)
    assert status == 0, checks
    assert (checks["board"]["status"], checks["kernel"]["status"]) == ("note", "ok")
    assert "estimated" in checks["timing"]["message"]


def test_a_healthy_board_is_measured_and_estimated_too(machine, capsys):
    machine.lay_out_cann("8.5.0")
    status, checks = doctor(capsys)
    assert status == 0, checks
    assert checks["timing"]["message"] == "13.0 µs, measured, Ascend910B3"
    assert "estimated" in checks["estimate"]["message"] and "1.0.0" in checks["compiler"]["message"]
    assert {checks[name]["status"] for name in ("driver", "cann", "msprof", "kernel")} == {"ok"}


def test_two_tritons_are_found_without_importing_torch(bare):
    bare.install("triton", "3.5.0")
    bare.write("packages/torch/__init__.py", "raise SystemExit('torch was imported')")
    done = subprocess.run(
        [sys.executable, "-m", "npulab", "doctor"], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (2, "")
    assert "pip uninstall -y triton triton-ascend" in done.stdout


@pytest.mark.parametrize(
    ("version", "on_disk", "requires", "fault"),
    [
        ("3.2.0", None, "", "two-tritons"),
        ("3.2.1", "upstream", "Requires-Dist: triton==3.2.0\n", "two-tritons"),
        ("3.2.1", "ascend", "Requires-Dist: triton==3.2.0\n", None),
    ],
)
def test_whose_files_lie_on_top(bare, version, on_disk, requires, fault):
    install_triton_ascend(bare, version, on_disk, requires)
    if requires:
        bare.install("triton", "3.2.0")
    assert by_name(any_machine.checks(has_board=False))["triton"].fault == fault


def test_an_unsupported_system_is_told_what_to_use(toolkit, monkeypatch):
    toolkit.lay_out_cann("8.5.0")
    monkeypatch.setattr(platform, "python_version", lambda: "3.13.1")
    monkeypatch.setattr(platform, "libc_ver", lambda: ("glibc", "2.9"))
    checks = by_name(any_machine.checks(has_board=False))
    assert "Python 3.11" in checks["python"].fix
    assert checks["platform"].status == "failure"


def test_a_missing_environment_names_the_script(machine, monkeypatch, capsys):
    monkeypatch.delenv("ASCEND_HOME_PATH")
    status, checks = doctor(capsys)
    assert status == 2 and f"source {machine.cann}/set_env.sh" in checks["cann"]["fix"]
    assert checks["kernel"]["status"] == "note"


def test_a_missing_msopprof_fails_only_where_there_is_a_board(machine):
    (machine.cann / "tools/msopprof/bin/msopprof").unlink()
    assert by_name(ascend.checks(has_board=True))["msprof"].status == "failure"
    assert by_name(ascend.checks(has_board=False))["msprof"].status == "warning"


@pytest.mark.parametrize(
    ("triton", "cann", "status", "fix"),
    [
        ("3.2.0", "8.5.0", "ok", ""),
        ("3.2.0", "8.5.2", "note", ""),
        ("3.2.1", "9.0.0", "ok", ""),
        ("3.2.0", "9.0.0", "failure", "triton-ascend==3.2.1"),
        ("3.2.0", "8.3.RC1", "failure", "triton-ascend==3.2.0rc4"),
        ("3.2.1", "9.1.0", "warning", "triton-ascend==3.2.2 --extra-index-url https://"),
        ("3.6.0", "9.2.1", "ok", ""),
        ("3.6.0", "10.0.0", "warning", "CANN 9.2.0"),
        ("4.0.0", "10.0.0", "warning", ""),
    ],
)
def test_triton_and_cann(triton, cann, status, fix):
    check = versions.triton_and_cann(triton, cann)
    assert check.status == status and fix in check.fix


@pytest.mark.parametrize(
    ("torch", "torch_npu", "status", "fix"),
    [
        ("2.7.1+cpu", "2.7.1.post2", "ok", ""),
        ("2.7.1+cpu", "2.7.1", "ok", ""),
        ("2.13.0", "2.7.1.post2", "failure", "torch==2.7.1 torch-npu==2.7.1.post2"),
        ("2.8.0", "2.8.0.post4", "warning", "torch==2.8.0 torch-npu==2.8.0.post2"),
    ],
)
def test_torch_and_torch_npu(torch, torch_npu, status, fix):
    check = versions.torch_and_cann(torch, torch_npu, "8.5.0")
    assert check.status == status and fix in check.fix


def test_a_trial_that_dies_is_explained(bare):
    error = "libhccl.so: cannot open shared object file"
    bare.write("packages/torch/__init__.py", f"raise ImportError({error!r})")
    (check,) = trial.checks("npu")
    assert (check.name, check.status, check.fault) == ("kernel", "failure", "no-set-env")
