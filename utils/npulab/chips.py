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


def match_chip(name: str | None) -> Chip | None:
    """Accepts any letter case, no "Ascend" in front, and a suffix that has no row of its own."""
    wanted = "ascend" + re.sub(r"^ascend[ _-]?", "", (name or "").strip().lower())
    chips = {chip.name.lower(): chip for chip in known_chips().values()}
    return chips.get(wanted) or chips.get(re.sub(r"-\d+$", "", wanted))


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
