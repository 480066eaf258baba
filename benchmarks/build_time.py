"""How long both editions take to build: cold, and again after a prose edit.

It works on a copy of the course with an empty cache, so the checkout is left as it is.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PARTS = ("utils", "chapters", "labs", "solutions", "workshop")


def build(copy: Path, label: str, goal_s: int) -> bool:
    variables = {"PYTHONPATH": str(copy / "utils"), "NPULAB_CACHE": str(copy / "cache")}
    started = time.monotonic()
    command = [sys.executable, "-m", "npulab", "build"]
    subprocess.run(command, cwd=copy, env=os.environ | variables, check=True)
    seconds = time.monotonic() - started
    print(f"{label}: {seconds:.0f} s on {len(os.sched_getaffinity(0))} cores (goal: {goal_s} s)")
    return seconds <= goal_s


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder)
        for part in PARTS:
            shutil.copytree(ROOT / part, copy / part)
        for file in ("_config.yml", "_toc.yml"):
            shutil.copy(ROOT / file, copy)
        cold = build(copy, "cold", 600)
        for edition in ("chapters", "chapters/zh"):
            with open(copy / edition / "04_sigmoid.md", "a", encoding="utf-8") as chapter:
                chapter.write("\nOne more sentence.\n")
        warm = build(copy, "after a prose edit", 60)
        page = (copy / "_build/html/chapters/04_sigmoid.html").read_text(encoding="utf-8")
        assert "One more sentence." in page
    return 0 if cold and warm else 1


if __name__ == "__main__":
    sys.exit(main())
