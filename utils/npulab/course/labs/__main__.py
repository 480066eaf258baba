"""For a lab's author: `python -m npulab.course.labs [LAB]` writes the starters, then checks that
each solution passes and each starter fails as its spec says.
"""

import argparse
import sys
import time

from npulab import language
from npulab.course.labs import catalogue
from npulab.course.labs.check import check, solution_of, starter_of
from npulab.errors import NpulabError
from npulab.targets.support import resolver


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m npulab.course.labs", description=__doc__)
    parser.add_argument("lab", nargs="?", help="a lab or one exercise; by default all")
    wanted = parser.parse_args().lab
    language.use("en")
    resolver.start("cpu")
    problems = []
    for exercise in catalogue.select(wanted) if wanted else catalogue.exercises():
        exercise.starter_file.write_text(exercise.starter, "utf-8")
        started = time.process_time()
        solved = check(exercise, solution_of(exercise), trust_solution=False)
        unsolved = check(exercise, starter_of(exercise))
        print(f"{solved}\n{unsolved}")
        failures = {name: v.reasons for name, v in unsolved.verdicts.items() if v.reasons}
        print(
            f"  The starter's reasons: {failures}. {time.process_time() - started:.1f} s of CPU.\n"
        )
        verdict, reason = exercise.declared.intended_failure
        if not solved.passed:
            problems.append(f"{exercise.name}: the solution fails.")
        if reason not in failures.get(verdict, ()):
            problems.append(f"{exercise.name}: the starter should fail with {verdict}: {reason}.")
    print("\n".join(problems) or "Every solution passes, and every starter fails as intended.")
    return bool(problems)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except NpulabError as error:
        sys.exit(str(error))
