"""Installs the committed course by each route, in a clean folder, and uses it there.

    python benchmarks/install_routes.py [bootstrap] [wheel] [git] [conda]

Each route takes minutes and about 2 GB. pip must be able to find torch's CPU build: see
docs/installing.md. The conda route needs micromamba.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

SCRIPT = """
import torch
import torch_npu
import triton
import triton.language as tl


@triton.jit
def double(x_ptr, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(x_ptr + offsets, 2 * tl.load(x_ptr + offsets))


x = torch.ones(4096, device="npu")
double[(4,)](x, BLOCK=1024)
assert x.sum() == 8192
"""
NO_UPSTREAM_TRITON = """
import importlib.metadata as metadata, torch, triton.backends.ascend
assert not list(metadata.distributions(name="triton")) and torch.version.cuda is None
"""


def run(*command: object, cwd: Path) -> None:
    variables = os.environ | {"NPULAB_CACHE": str(cwd / "cache")}
    variables.pop("NPULAB_VENV", None)
    words = list(map(str, command))
    done = subprocess.run(words, cwd=cwd, env=variables, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(words)} failed:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")


def with_pip(folder: Path, requirement: str) -> Path:
    run(sys.executable, "-m", "venv", "env", cwd=folder)
    run(folder / "env/bin/pip", "install", requirement, cwd=folder)
    return folder / "env"


def bootstrap(folder: Path) -> Path:
    run(folder / "clone/course", "setup", cwd=folder)
    return folder / "clone/.venv"


def wheel(folder: Path) -> Path:
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "./clone", cwd=folder)
    return with_pip(folder, f"{next(folder.glob('npulab-*.whl'))}[cpu,book]")


def git(folder: Path) -> Path:
    # An older pip refuses a URL with no host.
    return with_pip(folder, f"npulab[cpu,book] @ git+file://localhost{folder}/clone")


def conda(folder: Path) -> Path:
    run("micromamba", "create", "-yp", folder / "env", "-f", "clone/environment.yml", cwd=folder)
    return folder / "env"


def use(environment: Path, folder: Path) -> None:
    npulab = environment / "bin/npulab"
    (folder / "double.py").write_text(SCRIPT)
    run(environment / "bin/python", "-c", NO_UPSTREAM_TRITON, cwd=folder)
    run(npulab, "init", "work", cwd=folder)
    run(npulab, "profile", "double.py", cwd=folder)
    run(npulab, "build", "--only", "labs/02_first_kernels", cwd=folder)
    assert (folder / "_build/html/zh/labs/02_first_kernels.html").is_file()


def main() -> None:
    routes = {route.__name__: route for route in (bootstrap, wheel, git, conda)}
    print("Goal: after each route, init, profile and build work, with no upstream Triton.")
    for name in sys.argv[1:] or routes:
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            run("git", "clone", ROOT, "clone", cwd=folder)
            started = time.monotonic()
            environment = routes[name](folder)
            print(f"{name}: installed in {time.monotonic() - started:.0f} s", flush=True)
            use(environment, folder)
            print(f"{name}: works", flush=True)


if __name__ == "__main__":
    main()
