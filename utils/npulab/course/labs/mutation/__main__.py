"""For a lab's author: runs every mutant of each solution, and names those that the cases miss."""

import argparse
import collections
import os
import sys
import time

from npulab import language
from npulab.course.labs import catalogue
from npulab.course.labs.catalogue import Exercise
from npulab.course.labs.mutation.survival import EXCUSES_FILE, Gauntlet, excused
from npulab.emulator.limits import SECONDS_VARIABLE
from npulab.errors import NpulabError
from npulab.targets.support import resolver


def examine(exercise: Exercise, draws: int) -> tuple[collections.Counter[str], list[str]]:
    """The count of each fate, and what the author must look at."""
    gauntlet, right = Gauntlet(exercise, range(draws)), excused(exercise)
    fates, problems = collections.Counter[str](), []
    if gauntlet.fate(exercise.solution) != "survived":
        problems.append("the solution itself fails")
    mutants = gauntlet.mutants()
    for mutant in mutants:
        fate = gauntlet.fate(mutant.source, is_excused=mutant.name in right)
        if mutant.name in right and fate == "survived":
            fates["excused"] += 1
            continue
        fates[fate] += 1
        if mutant.name in right:
            problems.append(f"is excused, and fails: {mutant.name}")
        elif fate in ("lucky", "survived"):
            problems.append(f"{fate}: {mutant.name}")
    gone = sorted(right - {mutant.name for mutant in mutants})
    return fates, problems + [f"is excused, and is no mutant: {name}" for name in gone]


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m npulab.course.labs.mutation", description=__doc__
    )
    parser.add_argument("labs", nargs="*", help="labs or exercises; by default all")
    parser.add_argument("--draws", type=int, default=5, help="a mutant must fail on each")
    arguments = parser.parse_args()
    language.use("en")
    # A mutant may loop for hours.
    os.environ[SECONDS_VARIABLE] = "5"
    resolver.start("cpu")
    chosen = [exercise for lab in arguments.labs for exercise in catalogue.select(lab)]
    total, is_sound = collections.Counter[str](), True
    for exercise in chosen or catalogue.exercises():
        if exercise.questions:
            continue
        started = time.process_time()
        fates, problems = examine(exercise, arguments.draws)
        print(f"{exercise.name}: {dict(fates)}, {time.process_time() - started:.0f} s of CPU")
        print("".join(f"  {problem}\n" for problem in problems), end="", flush=True)
        total, is_sound = total + fates, is_sound and not problems
    print(f"{total.total()} mutants: {dict(total)}, {time.process_time():.0f} s of CPU")
    if not is_sound:
        print(f"Strengthen the cases, or give the reason in {EXCUSES_FILE}; see docs/labs.md.")
    return not is_sound


if __name__ == "__main__":
    try:
        sys.exit(main())
    except NpulabError as error:
        sys.exit(str(error))
