"""The code behind `./course`. It runs before anything is installed, so it uses the standard
library alone, works on Python 3.7, and keeps its Chinese beside its English.
"""

from __future__ import annotations

import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class Refusal(Exception):
    """Why the course cannot be installed, and what to do instead."""


def words(english: str, chinese: str) -> str:
    return chinese if os.environ.get("NPULAB_LANG", "").lower().startswith("zh") else english


def say(english: str, chinese: str) -> None:
    print(f"course: {words(english, chinese)}", file=sys.stderr, flush=True)
