"""Installs npulab's wheel into Pythons that are not the course's own, and uses it there.

    python benchmarks/other_hosts.py [--chapters] [HOST ...]

Each host starts with no engine. `--chapters` also runs every chapter and lab there. Needs
micromamba; a host takes a few minutes and about 3 GB.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from install_routes import ROOT, SCRIPT

# What conda-forge gives each, and what pip adds.
HOSTS = {
    # A CANN 8.5 board's.
    "torch-2.7": (["python=3.11", "pytorch-cpu=2.7.1"], ["triton-ascend==3.2.0", "pybind11"]),
    # The nearest to triton-ascend 3.6.0 that PyPI has, and a GPU machine's.
    "triton-3.6": (["python=3.12", "pytorch-cpu=2.10"], ["triton==3.6.0"]),
    "python-3.10": (["python=3.10", "pytorch-cpu=2.7.1"], ["triton==3.3.1"]),
    "python-3.13": (["python=3.13", "pytorch-cpu=2.10"], ["triton==3.6.0"]),
}
PICTURE = """
import npulab

npulab.setup()
from double import double, x

assert "<svg" in npulab.accesses(double[(4,)], x, BLOCK=1024)._repr_html_()
"""


class Host:
    def __init__(self, folder: Path) -> None:
        self.folder, self.programs = folder, folder / "env/bin"
        self.variables = {k: v for k, v in os.environ.items() if not k.startswith("NPULAB_")}
        self.variables |= {f"NPULAB_{name}": str(folder / name) for name in ("ENGINE", "CACHE")}

    def run(self, *command: object, status: int = 0, says: str = "") -> str:
        words = list(map(str, command))
        done = subprocess.run(
            words, cwd=self.folder, env=self.variables, capture_output=True, text=True
        )
        if done.returncode != status or says not in done.stdout + done.stderr:
            sys.exit(f"{' '.join(words)} failed:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
        return done.stdout


def install(host: Host, name: str) -> None:
    from_conda, from_pip = HOSTS[name]
    host.run("micromamba", "create", "-yp", "./env", "-c", "conda-forge", "pip", *from_conda)
    host.run(sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT)
    wheel = next(host.folder.glob("npulab-*.whl"))
    host.run(host.programs / "pip", "install", wheel, *from_pip, "ipython", "ipywidgets")


def use(host: Host) -> None:
    npulab, packages = host.programs / "npulab", (host.programs / "pip", "freeze")
    (host.folder / "double.py").write_text(SCRIPT)
    (host.folder / "overrun.py").write_text(SCRIPT.replace("[(4,)]", "[(5,)]"))
    before = host.run(*packages)
    host.run(npulab, "setup", says="Compiler 1.2.0 is ready")
    host.run(npulab, "doctor")
    host.run(npulab, "run", "double.py")
    host.run(npulab, "run", "overrun.py", status=1, says="overrun.py:11")
    host.run(host.programs / "python", "-c", PICTURE)
    for cann in ("9.1", "8.5"):
        saved = json.loads(host.run(npulab, "profile", "--json", "--cann", cann, "double.py"))
        assert saved["profiles"][0]["duration_us"] > 0, saved
    host.run(npulab, "check", ROOT / "solutions/04_sigmoid/gelu.py")
    host.run(npulab, "init", "work")
    host.run("env", "-C", "work", npulab, "check", "02", status=1)
    assert host.run(*packages) == before, "npulab changed the host's packages"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hosts", nargs="*", metavar="|".join(HOSTS))
    parser.add_argument("--chapters", action="store_true")
    args = parser.parse_args()
    for name in args.hosts or HOSTS:
        with tempfile.TemporaryDirectory() as temporary:
            host, started = Host(Path(temporary)), time.monotonic()
            install(host, name)
            use(host)
            print(f"{name}: works ({time.monotonic() - started:.0f} s)", flush=True)
            if args.chapters:
                every = (host.programs / "python", ROOT / "benchmarks/every_stack.py")
                print(host.run(*every, "--on", "cpu", "--cann", "9.1"), flush=True)


if __name__ == "__main__":
    main()
