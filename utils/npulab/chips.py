"""The chips that can be compiled for and estimated with no board. Sources: data/chips.yml."""

import functools
import re
from dataclasses import dataclass
from pathlib import Path

import yaml

from npulab.errors import InputError
from npulab.language import _

DEFAULT_CHIP = "Ascend910B3"
KIB = 1024
# How the names of a family's chips start. The profiler has one name for the 910B and the 910C.
_FAMILIES = {"910B": "910", "910C": "910_93", "910_93": "910_93"}


@dataclass(frozen=True)
class Chip:
    name: str
    cube_cores: int
    vector_cores: int
    clock_mhz: float
    l2_mib: int
    hbm_gib: int
    hbm_gb_per_s: float
    # Per core, the same across the family; the compiler's own device description agrees.
    ub_bytes: int = 192 * KIB
    l1_bytes: int = 512 * KIB
    l0a_bytes: int = 64 * KIB
    l0b_bytes: int = 64 * KIB
    l0c_bytes: int = 128 * KIB


@functools.cache
def known_chips() -> dict[str, Chip]:
    rows = yaml.safe_load((Path(__file__).parent / "data" / "chips.yml").read_text("utf-8"))
    return {name: Chip(name, **row) for name, row in rows.items()}


def _model(name: str) -> str:
    return re.sub(r"^ASCEND[ _-]?", "", name.strip().upper())


@functools.lru_cache(maxsize=64)
def match_chip(name: str | None) -> Chip | None:
    """Accepts any letter case, no "Ascend" in front, and a suffix that has no row of its own."""
    wanted = _model(name or "")
    chips = {_model(chip.name): chip for chip in known_chips().values()}
    return chips.get(wanted) or chips.get(re.sub(r"-\d+$", "", wanted))


def candidates(name: str | None) -> list[Chip]:
    """The known chips that a profile with this chip's name, or with none, may have come from."""
    if chip := match_chip(name):
        return [chip]
    start = _FAMILIES.get(_model(name)) if name else ""
    if start is None:
        return []
    return [chip for chip in known_chips().values() if _model(chip.name).startswith(start)]


def any_chip(name: str) -> str:
    """The vendor's spelling of a chip's name, whether or not npulab has figures for it."""
    if chip := match_chip(name):
        return chip.name
    # A driver adds the revision, as in "Ascend 950PR_9599 V100".
    if match := re.fullmatch(r"(\d{3}(?:[A-Z_][\w-]{0,20})?)(?: V\d+)?", _model(name), re.ASCII):
        return f"Ascend{match[1]}"
    raise InputError(
        _("{name!r} is not the name of an Ascend chip.", name=name),
        _("Give the name that `npu-smi info` shows, such as 910B3 or Ascend950PR_9599."),
    )


def is_one_of(name: str, family: str) -> bool:
    return _model(name).startswith(_model(family)) or match_chip(name) in candidates(family)


def find_chip(name: str | Chip) -> Chip:
    chip = name if isinstance(name, Chip) else match_chip(name)
    if chip is None:
        raise InputError(
            _(
                "npulab has no figures for the chip {name}, so it cannot check UB or estimate "
                "time for it offline. `npulab report` still reads profiles from such a board.",
                name=name,
            ),
            _("Choose one of: {names}.", names=", ".join(known_chips())),
            fault="chip-name",
        )
    return chip
