"""What this machine has: its system, its Pythons and its CANN."""

from __future__ import annotations

import base64
import hashlib
import json
import os
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from npulab.bootstrap import Refusal, say, words

# The oldest that torch's wheels accept.
GLIBC = (2, 28)
# Those for which triton-ascend 3.2.0 has wheels and npulab runs, the tested one first.
PYTHONS = ("3.11", "3.10")
# Files that both Tritons install, with different contents.
_SHARED_FILES = ("triton/__init__.py", "triton/runtime/jit.py", "triton/compiler/compiler.py")
CANN_ROOTS = ("~/Ascend", "/usr/local/Ascend")

DESCRIBE = """
import importlib.metadata as metadata, json, os, site, sys
packages = {}
for package in metadata.distributions():
    name = (package.metadata["Name"] or "").lower().replace("_", "-")
    packages.setdefault(name, package.version)
folders = [site.getusersitepackages()] * bool(site.ENABLE_USER_SITE) + site.getsitepackages()
print(json.dumps({
    "version": "%d.%d" % sys.version_info[:2],
    "prefix": sys.prefix,
    "package_folders": [folder for folder in folders if os.path.isdir(folder)],
    "packages": packages,
}))
"""


@dataclass(frozen=True)
class Python:
    program: str
    version: str
    prefix: str
    package_folders: list[str]
    packages: dict[str, str]

    def imports(self, modules: str) -> bool:
        command = [self.program, "-c", f"import {modules}"]
        return subprocess.run(command, capture_output=True, cwd="/").returncode == 0


def numbers(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in re.findall(r"\d+", version)[:2])


def triton_is_intact(record: str, packages: Path) -> bool:
    """Upstream Triton writes over triton-ascend's files, and pip does not notice. `record` is the
    list in which pip noted their hashes."""
    for line in record.splitlines():
        name, _comma, rest = line.partition(",sha256=")
        if name in _SHARED_FILES:
            path = packages / name
            digest = hashlib.sha256(path.read_bytes()).digest() if path.is_file() else b""
            if base64.urlsafe_b64encode(digest).decode().rstrip("=") != rest.partition(",")[0]:
                return False
    return True


def require_supported_system() -> None:
    library, version = platform.libc_ver()
    if platform.system() != "Linux":
        found = platform.system()
    elif platform.machine() not in ("x86_64", "aarch64"):
        found = platform.machine()
    elif library != "glibc" or numbers(version) < GLIBC:
        found = f"{library} {version}".strip() or "musl"
    else:
        return
    raise Refusal(
        words(
            f"Huawei's compiler needs Linux on x86_64 or aarch64, with glibc 2.28 or later; "
            f"this is {found}.\nUse the Dockerfile, the dev container, or Ubuntu 22.04 under WSL. "
            "See docs/installing.md.",
            f"华为的编译器需要 x86_64 或 aarch64 上的 Linux，且 glibc 不低于 2.28；"
            f"本机是 {found}。\n"
            "请改用 Dockerfile、开发容器，或 WSL 里的 Ubuntu 22.04。详见 docs/installing.md。",
        )
    )


def describe(program: str | None) -> Python | None:
    """None if it is missing, does not start, or is older than 3.8."""
    if not program or not os.access(program, os.X_OK):
        return None
    done = subprocess.run([program, "-c", DESCRIBE], capture_output=True, text=True, cwd="/")
    return None if done.returncode else Python(program, **json.loads(done.stdout.splitlines()[-1]))


def _fetch_python(folder: Path) -> str | None:
    wanted = PYTHONS[0]
    conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    say(f"Fetching Python {wanted}.", f"正在获取 Python {wanted}。")
    if conda:
        shutil.rmtree(folder, ignore_errors=True)
        create = [conda, "create", "-qyp", str(folder), "-c", "conda-forge", f"python={wanted}"]
        if subprocess.run(create, stdout=sys.stderr).returncode == 0:
            return str(folder / "bin" / "python")
    uv = shutil.which("uv") or _fetch_uv(folder.with_name(f"{folder.name}-uv"))
    if uv and subprocess.run([uv, "python", "install", wanted], stdout=sys.stderr).returncode == 0:
        find = [uv, "python", "find", "--system", wanted]
        return subprocess.run(find, stdout=subprocess.PIPE, text=True).stdout.strip()
    return None


def _fetch_uv(folder: Path) -> str | None:
    pip = [sys.executable, "-m", "pip", "install", "-q", "--upgrade", "--target", str(folder), "uv"]
    failed = subprocess.run(pip, stdout=sys.stderr, env={**os.environ, "PIP_USER": "0"}).returncode
    return None if failed else str(folder / "bin" / "uv")


def suitable_python(fetched: Path, versions: Sequence[str] = PYTHONS) -> Python:
    """This Python, one on the PATH, or one that conda or uv fetches into `fetched`."""
    on_path = [shutil.which(f"python{version}") for version in versions]
    for program in (sys.executable, *on_path, str(fetched / "bin" / "python")):
        python = describe(program)
        if python and python.version in versions:
            return python
    python = describe(_fetch_python(fetched))
    if python:
        return python
    found = platform.python_version()
    raise Refusal(
        words(
            f"triton-ascend needs Python 3.11 or 3.10 here, and this is {found}.\n"
            "Install python3.11, or put micromamba, conda or uv on the PATH to have it fetched.",
            f"triton-ascend 在这里需要 Python 3.11 或 3.10，当前是 {found}。\n"
            "请安装 python3.11，或把 micromamba、conda、uv 之一加入 PATH，以便自动获取。",
        )
    )


def cann_home() -> str | None:
    """The CANN that this process is set up for; its set_env.sh exports these."""
    return os.environ.get("ASCEND_HOME_PATH") or os.environ.get("ASCEND_TOOLKIT_HOME")


def enter_cann() -> None:
    """Takes on the variables of CANN's set_env.sh, unless the user's shell has them already."""
    folders = [Path(os.path.expanduser(root)) for root in CANN_ROOTS]
    scripts = [f / name / "set_env.sh" for f in folders for name in ("cann", "ascend-toolkit")]
    script = next((path for path in scripts if os.path.isfile(path)), None)
    if script and not cann_home():
        command = ["bash", "-c", 'source "$0" >&2; env -0', str(script)]
        listing = os.fsdecode(subprocess.run(command, stdout=subprocess.PIPE).stdout)
        os.environ.update(re.findall(r"([^=\0]+)=([^\0]*)", listing))


def cann_version() -> str | None:
    """None where there is no CANN, and "?" where it does not say."""
    home = cann_home()
    if not home:
        return None
    for pattern in (
        "*-linux/ascend_toolkit_install.info",
        "ascend_toolkit_install.info",
        "*-linux/ascend_*_install.info",
    ):
        for file in Path(home).glob(pattern):
            found = re.search(r"(?mi)^version\s*=\s*(\S+)", file.read_text("utf-8", "replace"))
            if found:
                return found[1]
    return "?"
