"""What each column means, whichever CANN version or spreadsheet spelt its header."""

import functools
import re
import unicodedata
from dataclasses import dataclass

# Spellings have no case, spaces, punctuation or unit.
_TEXT = {
    "name": ("opname", "name", "kernelname"),
    "type": ("optype", "type"),
    "task_type": ("tasktype", "acceleratorcore", "coretype", "kerneltype"),
    "start": ("taskstarttime", "starttime", "taskstart"),
    "block_id": ("blockid",),
    "sub_block_id": ("subblockid",),
    "input_shapes": ("inputshapes",),
    "input_dtypes": ("inputdatatypes",),
    "output_shapes": ("outputshapes",),
    "output_dtypes": ("outputdatatypes",),
    "instruction": ("instr",),
    "pipe": ("pipe",),
    "code": ("code",),
}
_NUMBERS = {
    "duration": ("taskduration", "duration"),
    "task_time": ("tasktime",),
    "total_time": ("totaltime",),
    "max_time": ("maxtime",),
    "device_time": ("deviceselfduration",),
    "running_time": ("runningtime",),
    "count": ("count",),
    "cycles": ("cycles",),
    "blocks": ("blockdim", "blocknum"),
    "mix_blocks": ("mixblockdim", "mixblocknum"),
    "clock": ("currentfreq",),
    "bytes_read": ("readmainmemorydatas",),
    "bytes_written": ("writemainmemorydatas",),
    "cube_flops": ("aiccubefops", "cubefops"),
    "aic.time": ("aictime", "aicoretime"),
    "aiv.time": ("aivtime",),
    "aic.cycles": ("aictotalcycles", "totalcycles"),
    "aiv.cycles": ("aivtotalcycles",),
}
_KEYS = {spelling: key for key, spellings in (_TEXT | _NUMBERS).items() for spelling in spellings}
_PIPE_NAMES = {"vec": "vector", "mac": "cube"}
# A chip with one kind of core writes "aic_", or no prefix, for all its pipes.
_PIPE = re.compile(r"(ai[cv])?(vec|mac|cube|scalar|mte[123]|fixpipe)(?:exe)?(time|ratio)")
# Columns that come in families, one for each kind of core or channel.
_FAMILIES = {
    "l2_hits": re.compile(r"(ai[cv])?(write|r\dread)cachehit"),
    "l2_misses": re.compile(r"(ai[cv])?(write|r\dread)cachemissallocate"),
    "l2_rate": re.compile(r"(ai[cv])?(l2cache|read)hitrate"),
    "bank_conflicts": re.compile(r"(ai[cv])?vecbank(group)?cfltratio"),
}
_UNIT = re.compile(r"(.*(?:time|duration|start|datas|freq|rate|ratio))(us|ms|ns|s|kb|mb|mhz|%)")
_SCALES = {"ns": 1e-3, "ms": 1e3, "s": 1e6, "kb": 1024.0, "mb": 1024.0**2, "%": 0.01}


@dataclass(frozen=True)
class Column:
    """`scale` turns the file's unit into ours: µs, bytes, or a ratio from 0 to 1."""

    key: str
    header: str
    scale: float = 1.0

    @property
    def is_text(self) -> bool:
        return self.key in _TEXT


@functools.lru_cache(maxsize=4096)
def meaning(header: str) -> Column | None:
    # The two bytes of a Western "µs" are also a character of GBK.
    header = header.replace("祍", "µs")
    folded = unicodedata.normalize("NFKC", header).lower().replace("μ", "u")
    spelling, unit = re.sub(r"[^\w%]|_", "", folded), ""
    if match := _UNIT.fullmatch(spelling):
        spelling, unit = match.groups()
    key = _key(spelling)
    # Old releases wrote the start with no unit, and not always in the same one.
    if key is None or (key == "start" and not unit):
        return None
    return Column(key, header.strip(), _SCALES.get(unit, 1.0))


def _key(spelling: str) -> str | None:
    if match := _PIPE.fullmatch(spelling):
        side, pipe, figure = match.groups()
        return f"{side or 'aic'}.{_PIPE_NAMES.get(pipe, pipe)}.{figure}"
    for family, pattern in _FAMILIES.items():
        if pattern.fullmatch(spelling):
            return f"{family}.{spelling}"
    return _KEYS.get(spelling)
