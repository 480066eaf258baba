"""Bytes to text, and text to a terminal."""

import codecs
import json
import sys
from math import inf
from typing import Any

# What tools, Excel, Notepad and PowerShell write, in China and the West. The last takes any bytes.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "gb18030", "cp1252", "latin_1"]
_IN_ASCII = dict(zip("µ×÷·–—█░═─✓✗", "ux/---#.=-+x", strict=True)) | {"…": "..."}


def decode(data: bytes) -> str:
    from charset_normalizer import from_bytes

    # Almost any bytes pass for UTF-16, such as UTF-8 that is cut short. Real UTF-16 has zeros.
    candidates = [name for name in _ENCODINGS if "16" not in name or 0 in data[:4096]]
    # Tables and logs are no prose: scoring their language takes a few Chinese words for French.
    return str(
        from_bytes(data, cp_isolation=candidates, threshold=inf, language_threshold=inf).best()
    )


def width(text: str) -> int:
    """In a terminal's columns, of which a Chinese character takes two."""
    import wcwidth

    return wcwidth.width(text, control_codes="ignore")


def padded(text: str, columns: int, right: bool = False) -> str:
    space = " " * (columns - width(text))
    return space + text if right else text + space


def print_json(document: dict[str, Any]) -> None:
    """In ASCII, which is the same JSON on any terminal."""
    print(json.dumps({"format": 1, **document}))


def suit_the_terminal() -> None:
    """From here on, a character that the terminal lacks is spelt another way."""
    codecs.register_error("npulab", _respelt)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="npulab")


def _respelt(error: Any) -> tuple[str, int]:
    missing = error.object[error.start : error.end]
    return "".join(_IN_ASCII.get(sign) or ascii(sign)[1:-1] for sign in missing), error.end
