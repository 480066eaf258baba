"""The bootstrap's choices. benchmarks/install_routes.py runs the real installs."""

import os
import platform
import re
import subprocess
import sys
import venv
import zipfile

import pytest
import yaml

from npulab.bootstrap import Refusal, commands, machine, plans, stacks
from npulab.bootstrap.environment import Environment

VERSION = "{}.{}".format(*sys.version_info)


@pytest.fixture(autouse=True)
def no_cann(monkeypatch, tmp_path):
    variables = {k: v for k, v in os.environ.items() if not k.startswith("ASCEND_")}
    variables |= {"NPULAB_VENV": str(tmp_path / "venv"), "NPULAB_INSTALL": ""}
    monkeypatch.setattr(os, "environ", variables)
    monkeypatch.setattr(machine, "CANN_ROOTS", (str(tmp_path / "Ascend"),))


@pytest.fixture
def pip(monkeypatch):
    """Records pip's command lines in place of running them. Those in `failing` fail."""

    class Calls(list):
        failing = staticmethod(lambda line: False)

    calls = Calls()
    calls.engine = []

    def record(self, *arguments, quiet=False):
        calls.append(" ".join(arguments))
        return not calls.failing(calls[-1])

    run = subprocess.run

    monkeypatch.setattr(commands, "_set_up_engine", lambda *given: calls.engine.append(given) or 0)

    def without_ensurepip(command, **options):
        return run([*command, "--without-pip"] if "venv" in command else command, **options)

    monkeypatch.setattr(Environment, "_pip", record)
    monkeypatch.setattr(subprocess, "run", without_ensurepip)
    return calls


def packages_of(folder):
    return folder / f"lib/python{VERSION}/site-packages"


def put_package(folder, name, version, code=""):
    record = packages_of(folder) / f"{name}-{version}.dist-info"
    record.mkdir()
    (record / "METADATA").write_text(f"Name: {name}\nVersion: {version}\n")
    (packages_of(folder) / f"{name}.py").write_text(code)
    return record


def put_cann(tmp_path, version):
    home = tmp_path / "Ascend/cann"
    (home / "x86_64-linux").mkdir(parents=True, exist_ok=True)
    (home / "x86_64-linux/ascend_toolkit_install.info").write_text(f"version={version}\n")
    (home / "set_env.sh").write_text(f"echo noise\nexport ASCEND_HOME_PATH={home}\n")


def put_vendor(tmp_path, monkeypatch, torch_npu=""):
    vendor = tmp_path / "vendor"
    venv.create(vendor, symlinks=True)
    put_package(vendor, "torch", "2.9.0")
    put_package(vendor, "torch_npu", "2.9.0", torch_npu)
    monkeypatch.setattr(sys, "executable", str(vendor / "bin/python"))
    return vendor


def test_with_no_board_the_cpu_torch_comes_first_and_only_once(pip, tmp_path):
    assert commands.main(["setup"]) == 0
    assert pip[0] == "--no-deps torch==2.13.0+cpu"
    assert pip[1].endswith("-e .[book,cpu]")
    assert "triton<0" in (tmp_path / "venv/npulab-constraints.txt").read_text()
    assert commands.main(["setup"]) == 0
    assert len(pip) == 2
    assert commands.main(["setup", "--dev"]) == 0
    assert "dev" in pip[-1].split()[-1]


def test_pytorchs_index_is_asked_only_when_the_users_lacks_torch(pip, capfd):
    os.environ["NPULAB_TORCH_INDEX"] = "file:///mirror"
    pip.failing = lambda line: "torch==" in line
    assert commands.main(["setup"]) == 2
    assert pip[-1] == "--no-deps --index-url file:///mirror torch==2.13.0+cpu"
    assert ["index-url" in line for line in pip].count(True) == 1
    assert "NPULAB_TORCH_INDEX" in capfd.readouterr().err


def test_an_interrupted_install_resumes(pip, tmp_path):
    pip.failing = lambda line: "-e" in line.split()
    assert commands.main(["setup"]) == 2
    half, whole = (put_package(tmp_path / "venv", name, "1") for name in ("half", "whole"))
    (whole / "INSTALLER").touch()
    pip.failing = lambda line: False
    assert commands.main(["setup"]) == 0
    assert (half.exists(), whole.exists(), len(pip)) == (False, True, 4)


@pytest.mark.parametrize(
    ("cann", "torch_npu", "triton"),
    [
        ("8.5.0", "2.7.1.post2", "3.2.0"),
        ("8.5.2", "2.7.1.post2", "3.2.0"),
        ("8.3.RC1.alpha003", "2.7.1", "3.2.0rc4"),
        ("9.0.0-beta.2", "2.7.1.post4", "3.2.1"),
        ("9.1.0", "2.10.0.post4", "3.2.2"),
        ("9.2.1", "2.10.0.post7", "3.6.0.post2"),
    ],
)
def test_versions_fit_the_installed_cann(pip, tmp_path, cann, torch_npu, triton):
    put_cann(tmp_path, cann)
    assert commands.main(["setup"]) == 0
    assert pip[0] == f"--no-deps torch=={torch_npu.partition('.post')[0]}+cpu"
    assert ("--extra-index-url https://" in pip[-1]) == (not triton.startswith("3.2.0"))
    assert len(pip.engine) == 1
    assert f"-e .[book] torch-npu=={torch_npu} triton-ascend=={triton} " in pip[-1]


@pytest.mark.parametrize(("cann", "triton"), [("7.0.0", "3.2.0rc4"), ("10.0.0", "3.6.0.post2")])
def test_an_unknown_cann_gets_a_warning_and_a_try(pip, tmp_path, capfd, cann, triton):
    put_cann(tmp_path, cann)
    assert commands.main(["setup"]) == 0
    assert re.search(rf"(?s)no record of CANN {cann}.*NPULAB_INSTALL=cpu", capfd.readouterr().err)
    assert f"triton-ascend=={triton} " in pip[-1]


def test_a_board_with_torch_npu_alone_gets_triton_ascend_from_the_vendor(
    pip, tmp_path, monkeypatch
):
    put_cann(tmp_path, "9.0.0")
    put_vendor(tmp_path, monkeypatch)
    os.environ["NPULAB_ASCEND_INDEX"] = "file:///mirror"
    assert commands.main(["setup"]) == 0
    assert pip[-1].endswith("triton-ascend==3.2.1 --extra-index-url file:///mirror")


def test_a_working_vendor_environment_is_used_and_left_alone(pip, tmp_path, monkeypatch):
    put_cann(tmp_path, "9.1.0")
    vendor = put_vendor(tmp_path, monkeypatch)
    put_package(vendor, "triton_ascend", "3.9.9")
    assert commands.main(["setup"]) == 0
    assert not any("torch" in line or "triton" in line for line in pip)
    pins = (tmp_path / "venv/npulab-constraints.txt").read_text().split()
    assert pins == ["torch==2.9.0", "torch-npu==2.9.0", "triton-ascend==3.9.9"]
    ours = machine.describe(str(tmp_path / "venv/bin/python"))
    assert ours.imports("torch_npu")
    monkeypatch.setattr(sys, "executable", ours.program)
    assert commands.main(["setup", "--dev"]) == 0


def test_a_broken_vendor_environment_is_not_used(pip, tmp_path, monkeypatch):
    put_cann(tmp_path, "8.5.0")
    put_vendor(tmp_path, monkeypatch, torch_npu="raise ImportError")
    assert commands.main(["setup"]) == 0
    assert "torch-npu==2.7.1.post2" in pip[-1]
    assert not (packages_of(tmp_path / "venv") / "vendor.pth").exists()


def test_an_environment_for_another_cann_is_not_mixed_with_this_one(pip, tmp_path, capfd):
    assert commands.main(["setup"]) == 0
    put_cann(tmp_path, "8.5.0")
    assert commands.main(["setup"]) == 2
    assert "Delete that folder" in capfd.readouterr().err


def test_an_overwritten_triton_ascend_is_put_back(pip, tmp_path):
    venv.create(tmp_path / "venv", symlinks=True)
    record = put_package(tmp_path / "venv", "triton_ascend", "3.2.0")
    empty_file = "sha256=47DEQpj8HBSa-_TImW-5JCeuQeRkm5NMpJWZG3hSuFU"
    (record / "RECORD").write_text(f"triton/__init__.py,{empty_file},0\n")
    (record.parent / "triton").mkdir()
    (record.parent / "triton/__init__.py").touch()
    Environment(tmp_path / "venv")._restore_triton_ascend()
    assert pip == []
    (record.parent / "triton/__init__.py").write_text("upstream")
    Environment(tmp_path / "venv")._restore_triton_ascend()
    assert pip == ["--no-deps --force-reinstall triton_ascend==3.2.0"]


@pytest.mark.parametrize(
    ("question", "answer"),
    [("system", "Darwin"), ("machine", "riscv64"), ("libc_ver", ("glibc", "2.17"))],
)
def test_an_unsupported_system_is_told_what_to_use(pip, monkeypatch, capfd, question, answer):
    monkeypatch.setattr(platform, question, lambda: answer)
    assert commands.main(["build", "--lang", "zh"]) == 2
    assert "请改用 Dockerfile" in capfd.readouterr().err


def test_an_unsupported_python_is_told_what_to_use(monkeypatch, tmp_path):
    monkeypatch.setattr(machine, "_fetch_uv", lambda folder: None)
    os.environ["PATH"] = str(tmp_path)
    with pytest.raises(Refusal, match="micromamba, conda or uv"):
        machine.suitable_python(tmp_path / "fetched", ["3.99"])


@pytest.mark.parametrize(
    ("typed", "run"),
    [
        ("build -o out", "npulab build -o out"),
        ("profile a.py -- --lang de", "npulab profile a.py -- --lang de"),
        ("test -k cube", "python -m pytest -k cube"),
    ],
)
def test_arguments_are_passed_on(pip, monkeypatch, tmp_path, typed, run):
    monkeypatch.setattr(os, "execv", lambda program, line: " ".join(line))
    assert commands.main(typed.split()) == f"{tmp_path}/venv/bin/{run}"


def test_lab_opens_the_first_chapter_once(monkeypatch, tmp_path, capsys):
    npulab = tmp_path / "venv/bin/npulab"
    npulab.parent.mkdir(parents=True)
    npulab.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m npulab "$@"\n')
    npulab.chmod(0o755)
    monkeypatch.setattr(Environment, "ensure", lambda self, extras: None)
    monkeypatch.setattr(commands, "ROOT", tmp_path)
    monkeypatch.setattr(os, "execv", lambda program, line: " ".join(line))
    monkeypatch.chdir(tmp_path)
    assert commands.WELCOME in commands.main(["lab"])
    assert (tmp_path / "workspace" / commands.WELCOME.removeprefix("/lab/tree/")).is_file()
    printed = capsys.readouterr().out
    assert "files added" in printed
    assert "jupyter lab" not in printed
    assert commands.WELCOME not in commands.main(["lab"])


def test_every_route_pins_the_same_torch(root):
    assert f'"torch=={plans.TORCH_WITHOUT_BOARD}+cpu"' in (root / "pyproject.toml").read_text()
    assert f'"ascendnpu-ir=={stacks.RECOMMENDED.compiler}"' in (root / "pyproject.toml").read_text()
    assert f"cann:{stacks.RECOMMENDED.cann[0]}-" in (root / "Dockerfile").read_text()
    conda = yaml.safe_load((root / "environment.yml").read_text())["dependencies"]
    assert f"pytorch-cpu={plans.TORCH_WITHOUT_BOARD}" in conda


def test_the_wheel_carries_the_course(root, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=root, check=True, capture_output=True)
    names = set(zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist())
    wanted = [root / "_toc.yml", root / "_config.yml"]
    for folder in ("chapters", "labs", "solutions", "workshop"):
        wanted += [p for p in (root / folder).rglob("*") if p.suffix in (".md", ".py", ".yml")]
    assert {f"npulab/_course/{path.relative_to(root)}" for path in wanted} <= names
    data = (root / "utils/npulab/data").rglob("*.yml")
    assert {str(path.relative_to(root / "utils")) for path in data} <= names
    assert {name.partition("/")[0].partition("-")[0] for name in names} == {"npulab"}
