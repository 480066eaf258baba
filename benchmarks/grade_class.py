"""Grades a generated class: `python benchmarks/grade_class.py [LEARNERS] [LAB]`.

Each learner packs a whole workspace, with one lab's exercises tried and most of them solved. One
zip in 25 is broken. Each learner's code differs, so the compiler's cache, which starts empty, helps
no second one.
"""

import csv
import json
import os
import random
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from npulab.course import notebooks, workspace
from npulab.course.grading import packing
from npulab.course.labs import catalogue, notebook, work
from npulab.course.labs.folders import Folder
from npulab.course.myst import Cell

GOAL_S_PER_LEARNER = 3


def submit(path: Path, number: int, exercises: list[catalogue.Exercise], workspace: Path) -> int:
    """Gives how many of its exercises should pass."""
    if number % 25 == 24:
        path.write_bytes(b"PK, and no more")
        return 0
    chance, solved, files = random.Random(number), 0, dict(Folder(workspace))
    for exercise in exercises:
        is_solved = chance.random() < 0.8
        solved += is_solved
        source = exercise.solution if is_solved else exercise.starter
        filler = "    pass\n" * (number + 1)
        own = Cell("code", re.sub(r"(?m)^(def .*|\)):\n", rf"\g<0>{filler}", source))
        cells, starter = notebook.cells(exercise), notebook.answer_cells(exercise)
        at = cells.index(starter[0])
        cells[at : at + len(starter)] = [own]
        files[exercise.notebook] = json.dumps(notebooks.as_notebook(cells)).encode()
    packing.pack(files, work.survey(files), path.stem, f"nickname {number}", path)
    return solved


def seconds_to_grade(folder: Path) -> float:
    started = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "npulab", "grade", folder, "--target", "cpu"],
        env=os.environ | {"NPULAB_CACHE": str(folder / ".cache")},
        check=True,
    )
    return time.perf_counter() - started


def main(learners: str = "100", lab: str = "02_first_kernels") -> None:
    count, exercises = int(learners), catalogue.select(lab)
    with tempfile.TemporaryDirectory() as scratch:
        folder, blank = Path(scratch, "class"), Path(scratch, "workspace")
        workspace.write(blank)
        folder.mkdir()
        expected = [submit(folder / f"{n:04}.zip", n, exercises, blank) for n in range(count)]
        cold = seconds_to_grade(folder)
        peak_mib = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
        again = seconds_to_grade(folder)
        with (folder / "grades/gradebook.csv").open(encoding="utf-8-sig") as file:
            marks = [int(row["passed"]) for row in csv.DictReader(file)]
    right = sum(mark == wanted for mark, wanted in zip(marks, expected, strict=True))
    print(
        f"{count} submissions of {len(exercises)} exercises, {len(os.sched_getaffinity(0))} cores"
    )
    print(f"first run: {cold:.0f} s (goal: {GOAL_S_PER_LEARNER * count} s on two cores)")
    print(f"run again, with every mark saved: {again:.1f} s")
    print(f"largest process: {peak_mib:.0f} MiB")
    print(f"totals as expected: {right} of {count} (goal: all)")


if __name__ == "__main__":
    main(*sys.argv[1:])
