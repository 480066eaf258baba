"""Whether a mutant gets past an exercise's small cases, in the emulator."""

import dataclasses
import inspect
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

import yaml
from triton.runtime import Autotuner

from npulab import compiler
from npulab.course.labs import reading, values
from npulab.course.labs.answers import Answer
from npulab.course.labs.catalogue import Exercise
from npulab.course.labs.check import drawing
from npulab.course.labs.mutation.mutants import Mutant, mutants_of
from npulab.course.labs.trial import Trial, learners_fault
from npulab.errors import CompileError
from npulab.targets.support import resolver

# "invalid": it raises, never ends, or does not compile. "lucky": it passes on some draws.
Fate = Literal["invalid", "killed", "lucky", "survived"]
EXCUSES_FILE = "surviving_mutants.yml"


def as_answer(source: str) -> Answer:
    return Answer(Path("mutant.py"), {"mutant.py": source})


def excused(exercise: Exercise) -> set[str]:
    """The mutants that the lab's author lets pass, each under a reason."""
    file = exercise.solution_file.with_name(EXCUSES_FILE)
    listed = yaml.safe_load(file.read_text("utf-8")) if file.exists() else {}
    return {name for names in listed.get(exercise.name, {}).values() for name in names}


class Gauntlet:
    """An exercise's small cases, drawn once for each seed, as `check` draws them."""

    def __init__(self, exercise: Exercise, seeds: Iterable[int]) -> None:
        self.exercise, self.spec = exercise, exercise.spec
        self.draws = []
        for seed in seeds:
            with drawing(self.spec, seed) as cases:
                self.draws.append([self.spec.inputs(**case) for case in cases])

    def mutants(self) -> list[Mutant]:
        shown = inspect.signature(self.spec.reference).bind(*self.draws[0][0])
        shown.apply_defaults()
        return mutants_of(self.exercise.solution, self.spec.function, shown.arguments)

    def fate(self, source: str, is_excused: bool = False) -> Fate:
        """Speed is not judged: a wrong answer must fail for being wrong.

        Compiling is slow, so only an unexpected survivor is compiled.
        """
        function = self._launcher(source)
        sizes = [sum(getattr(value, "nbytes", 0) for value in case) for case in self.draws[0]]
        order = sorted(range(len(sizes)), key=sizes.__getitem__)
        fates = set[Fate]()
        for inputs in self.draws[:1] if is_excused else self.draws:
            for number in order:
                if (fate := self._run(function, inputs[number])) != "survived":
                    # The case that has just caught it is the likeliest to do so again.
                    order.sort(key=number.__ne__)
                    break
            is_unexpected = fate == "survived" and not fates and not is_excused
            if fate == "invalid" or (is_unexpected and self._is_refused(function, inputs[0])):
                return "invalid"
            fates.add(fate)
            if len(fates) > 1:
                return "lucky"
        return fates.pop()

    def _launcher(self, source: str) -> Any:
        scope = as_answer(source).load(self.spec.names, "cpu")
        for value in scope.values():
            if isinstance(value, Autotuner):
                value.configs = value.configs[:1]  # Choosing among them would compile each.
        return scope[self.spec.function]

    def _trial(self, function: Any, inputs: tuple[Any, ...]) -> Trial:
        return Trial(dataclasses.replace(self.spec, inputs=lambda: inputs), function, {}, "cpu")

    def _is_refused(self, function: Any, inputs: tuple[Any, ...]) -> bool:
        target = resolver.current().target
        try:
            for launch in self._trial(function, inputs).launches:
                compiler.compile_launch(launch, target.chip, target.cann)
        except CompileError:
            return True
        return False

    def _run(self, function: Any, inputs: tuple[Any, ...]) -> Fate:
        try:
            trial = self._trial(function, inputs)
            trial.run()
        except Exception as raised:
            error = learners_fault(raised)
            is_invalid = isinstance(error, CompileError) or error.fault == "exception"
            return "invalid" if is_invalid else "killed"
        is_hazardous = any(hazard.severity != "hint" for hazard in trial.hazards)
        objections = (judge.objection(self.spec, trial) for judge in (values, reading))
        return "killed" if is_hazardous or any(objections) else "survived"
