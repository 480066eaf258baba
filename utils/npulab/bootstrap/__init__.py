"""Installing: the code behind `./course` and `npulab setup`. It runs before anything else is there,
so it uses the standard library alone, works on Python 3.7, and keeps its Chinese beside
its English.
"""

from __future__ import annotations

import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]


class Refusal(Exception):
    """Why the course cannot be installed, and what to do instead."""


def words(english: str, chinese: str) -> str:
    return chinese if os.environ.get("NPULAB_LANG", "").lower().startswith("zh") else english


def say(english: str, chinese: str) -> None:
    print(f"npulab: {words(english, chinese)}", file=sys.stderr, flush=True)
