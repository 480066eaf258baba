"""How often each rule fires, on production kernels and on the labs' solutions.

    python benchmarks/calibration/rule_rates.py --checkouts DIR [--projects RESULTS] [--show RULE]

Production kernels are those with a published timing, at their largest size, and the largest launch
of each kernel in the results of `benchmarks/projects/run.py`. A kernel counts once.
"""

from __future__ import annotations

import argparse
import json
import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import cases
from checkouts import NoCheckout

from npulab import storage
from npulab.course.labs import catalogue
from npulab.course.labs.check import solution_of
from npulab.course.labs.spec import Spec
from npulab.course.labs.trial import Trial
from npulab.diagnose import diagnose
from npulab.launching.launch import Launch
from npulab.results import Profile
from npulab.targets.cpu import Cpu
from npulab.targets.support import resolver

TOO_OFTEN = 0.2


def published_launches(checkouts: Path | None) -> Iterator[tuple[str, Launch, Cpu]]:
    """The last row of a kernel is its largest."""
    rows = [row for row in cases.published() if "settings" in row]
    for row in {(r["kernel"]["path"], r["kernel"]["function"]): r for r in rows}.values():
        try:
            launches = cases.launches(row, checkouts)
        except NoCheckout as missing:
            print(f"{row['id']}: {missing}")
            continue
        for launch in {launch.name: launch for launch in launches}.values():
            yield f"{row['id']}/{launch.name}", launch, Cpu(cases.chip_of(row))


def solution_launches() -> Iterator[tuple[str, Launch, Cpu]]:
    target = Cpu(resolver.current().target.chip)
    for exercise in catalogue.exercises():
        if exercise.questions:
            continue
        if not isinstance(spec := exercise.spec, Spec):
            continue  # Questions alone.
        function = solution_of(exercise).load(spec.names, "npu")[spec.function]
        trial = Trial(spec, function, spec.timed, "npu")
        for launch in {launch.name: launch for launch in trial.launches[::-1]}.values():
            yield f"{exercise.name}/{launch.name}", launch, target


def examined(launches: Iterator[tuple[str, Launch, Cpu]]) -> dict[str, Profile]:
    outcomes = {name: target.profile([launch])[0] for name, launch, target in launches}
    return {name: diagnose(o)[0] for name, o in outcomes.items() if isinstance(o, Profile)}


def from_projects(results: Path) -> dict[str, Profile]:
    longest: dict[str, Profile] = {}
    for file in sorted(results.glob("*/*/profile.json")):
        if file.parts[-3] == "triton-ascend" or not (text := file.read_text("utf-8")):
            continue  # Tutorials are no production kernels.
        for profile in diagnose(storage.from_document(json.loads(text))):
            name = f"{file.parts[-3]}/{profile.kernel}"
            both = (profile, longest.get(name, profile))
            longest[name] = max(both, key=lambda each: each.duration_us or 0)
    return longest


def tell(title: str, profiles: dict[str, Profile], shown: list[str]) -> None:
    fired = Counter(rule for p in profiles.values() for rule in {f.rule for f in p.findings})
    grave = Counter(
        rule
        for p in profiles.values()
        for rule in {f.rule for f in p.findings if f.severity != "hint"}
    )
    on_cube = sum(profile.kind != "vector" for profile in profiles.values())
    print(f"\n{title}: {len(profiles)} kernels, {on_cube} of them cube or mix")
    for rule, count in fired.most_common():
        mark = "  over a fifth" * (count > TOO_OFTEN * len(profiles))
        print(f"  {rule:24}{count:3}, {grave[rule]:3} above a hint{mark}")
    for name, profile in profiles.items():
        for f in (f for f in profile.findings if f.rule in shown or "all" in shown):
            print(f"{name} ({profile.duration_us:.0f} µs, estimated), line {f.line}")
            print(f"  {f.severity} [{f.rule}] {f.expected_gain}: {f.message}\n  {f.fix}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checkouts", type=Path, default=os.environ.get("NPULAB_CHECKOUTS"))
    parser.add_argument("--projects", type=Path)
    parser.add_argument("--show", nargs="*", default=[], help="print these rules' findings, or all")
    args = parser.parse_args()
    resolver.start("cpu")
    production = examined(published_launches(args.checkouts))
    tell(
        "Production",
        production | (from_projects(args.projects) if args.projects else {}),
        args.show,
    )
    tell("Solutions", examined(solution_launches()), args.show)


if __name__ == "__main__":
    main()
