"""Each CANN's folders, with its real compiler in them. `hivmc` and `msprof` are made up.

The places of `msopprof` are from oam-tools (msopprof_manager.cpp, branches 8.5.0 and 9.0.0), and
the rest from triton-ascend's installation guide and back end.
"""

import platform
import shutil
import sys
from pathlib import Path

from npulab.bootstrap.machine import numbers
from npulab.compiler import choice

HERE = Path(__file__).parent
HIVMC = """#!/bin/sh
[ "$1" = --version ] && exit 1
while [ "$1" != -o ]; do shift; done
echo "not machine code" > "$2.o"
"""


def write(path, text="", mode=0o644):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    path.chmod(mode)
    return path


def lay_out(ascend, version):
    """Under `ascend`, which is /usr/local/Ascend on a real machine. Gives its variables."""
    real = choice.find(choice.series_of(version)).compiler
    shutil.rmtree(ascend / "cann", ignore_errors=True)
    home = ascend / "cann"
    info = f"package_name=Ascend-cann-toolkit\nversion={version}\ninnerversion=V1\n"
    write(home / f"{platform.machine()}-linux/ascend_toolkit_install.info", info)
    write(home / "set_env.sh")
    msprof = f"#!/bin/sh\nexec '{sys.executable}' -E -S '{HERE / 'msprof.py'}' \"$@\"\n"
    write(home / "tools/profiler/bin/msprof", msprof, 0o755)
    folder = "msopt" if numbers(version) < (9, 0) else "msopprof"
    write(home / f"tools/{folder}/bin/msopprof", mode=0o755)
    write(home / "tools/simulator/Ascend910B3/lib/libruntime_camodel.so")
    write(home / "bin/hivmc", HIVMC, 0o755)
    for name in ("bishengir-compile", "bishengir-opt"):
        (home / "bin" / name).symlink_to(real.with_name(name))
    return {"ASCEND_HOME_PATH": str(home), "PATH": f"{home}/bin:{home}/tools/profiler/bin"}
