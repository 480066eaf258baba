"""Where CANN, its profiler and the driver are on this machine."""

import os
import re
import shlex
import shutil
from importlib import metadata
from pathlib import Path

from npulab.bootstrap import machine
from npulab.errors import SetupError
from npulab.language import _

DEVICE_FOLDER = Path("/dev")
SYSTEM_INSTALL = Path("/usr/local/Ascend")
# Each would make the program report a launch that never reached the device.
NO_REAL_LAUNCH = ("TRITON_INTERPRET", "TRITON_COMPILE_ONLY", "TRITON_REGISTER_TENSOR_MSPROF")


def device_files() -> list[Path]:
    """The driver makes one `davinciN` for each chip that this machine or container was given."""
    return sorted(p for p in DEVICE_FOLDER.glob("davinci*") if re.fullmatch(r"davinci\d+", p.name))


def driver_version() -> str | None:
    return _version_in(SYSTEM_INSTALL / "driver" / "version.info")


def home() -> Path | None:
    folder = machine.cann_home()
    return Path(folder) if folder else None


def environment_script() -> Path | None:
    """CANN installs under /usr/local for root, and in the home folder for anyone else."""
    roots = (Path.home() / "Ascend", SYSTEM_INSTALL)
    scripts = (root / name / "set_env.sh" for root in roots for name in ("cann", "ascend-toolkit"))
    return next((script for script in scripts if os.path.isfile(script)), None)


def version() -> str | None:
    found = machine.cann_version()
    return None if found == "?" else found


def _version_in(path: Path) -> str | None:
    try:
        text = path.read_text("utf-8", errors="replace")
    except OSError:
        return None
    found = re.search(r"^version\s*=\s*(\S+)", text, re.IGNORECASE | re.MULTILINE)
    return found[1] if found else None


def package_version(name: str) -> str | None:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return None


def tool_versions() -> dict[str, str]:
    """What a measurement was made with, for `Profile.tools`."""
    packages = {name: package_version(name) for name in ("triton-ascend", "torch", "torch-npu")}
    versions = {"cann": version(), "driver": driver_version(), **packages}
    return {name: value for name, value in versions.items() if value}


def not_set_up(message: str, log: str = "") -> SetupError:
    """The error for anything that a missing CANN environment explains."""
    script = environment_script()
    if script is None:
        fix = _("Install the CANN toolkit, then `source` its set_env.sh in this shell.")
    else:
        fix = _(
            "Run `source {script}` in the shell that starts Python or Jupyter, and start it again.",
            script=shlex.quote(str(script)),
        )
    return SetupError(message, fix, fault="no-set-env", log=log)


def require_home() -> Path:
    folder = home()
    if folder is None:
        raise not_set_up(_("CANN's environment is not set: there is no ASCEND_HOME_PATH."))
    if not folder.is_dir():
        raise not_set_up(_("CANN's environment names {path}, which does not exist.", path=folder))
    return folder


def find_msprof() -> str:
    folder = require_home()
    places = [os.environ.get("PATH", ""), str(folder / "bin"), str(folder / "tools/profiler/bin")]
    program = shutil.which("msprof", path=os.pathsep.join(filter(None, places)))
    if program is None:
        raise not_set_up(_("msprof is neither on the PATH nor in {path}.", path=folder))
    return os.path.abspath(program)


def simulator_libraries(chip_name: str) -> Path:
    simulators = require_home() / "tools" / "simulator"
    if not (simulators / chip_name).is_dir():
        names = sorted(path.name for path in simulators.glob("Ascend*"))
        raise SetupError(
            _("This CANN has no simulator for {name}.", name=chip_name),
            _("Choose one of: {names}.", names=", ".join(names))
            if names
            else _("Install the full CANN toolkit, which has tools/simulator."),
            fault="chip-name",
        )
    return simulators / chip_name / "lib"
