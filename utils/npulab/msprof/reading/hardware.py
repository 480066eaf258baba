"""The chip's name, from the few files that hold it."""

import re

from npulab import chips
from npulab.errors import InputError
from npulab.language import _
from npulab.msprof.reading import database
from npulab.msprof.reading.sources import Source
from npulab.system.text import decode

# `msprof op` names the chip. A PROF folder's info.json only numbers its family.
FILE_NAME = re.compile(r"HardwareInfo.*\.jsonl?|info\.json(\.\d+)?")
_FIELD = re.compile(r'"(chip_info|platform_version)"\s*:\s*"([\w .-]{1,40})"')
# CHIP_TABLE in Ascend/msprof, analysis/csrc/application/database/db_constant.h.
_PLATFORMS = {"0": "310", "1": "910A", "4": "310P", "5": "910B", "7": "310B", "15": "950"}


def chip_in(source: Source) -> str | None:
    """None from a damaged file too: the tables beside it can be read without."""
    try:
        if source.is_database:
            name = database.chip_name(source)
        elif field := _FIELD.search(decode(source.content())):
            name = field[2] if field[1] == "chip_info" else _PLATFORMS.get(field[2])
        else:
            name = None
        return chips.any_chip(name) if name else None
    except InputError:
        return None


def settle(given: str | None, recorded: str | None) -> tuple[str | None, list[str]]:
    """The chip, and notes. The user may narrow down what a file says, but not contradict it."""
    if not given or not recorded or chips.is_one_of(given, recorded):
        return given or recorded, []
    if chips.is_one_of(recorded, given):
        return recorded, []
    return recorded, [
        _(
            "The files say that the chip is {recorded}, so {given} is not used.",
            recorded=recorded,
            given=given,
        )
    ]
