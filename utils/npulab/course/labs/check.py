"""Checks an answer: does it compile, stay in bounds, give the right values, and is it fast?"""

import contextlib
import dataclasses
import functools
import random
from collections.abc import Callable, Iterator
from typing import Any

import torch

from npulab import compiler
from npulab.api import batches
from npulab.api.recording import Recording
from npulab.chips import KIB
from npulab.course.labs import reading, speed, tuning, values, writing
from npulab.course.labs.answers import Answer
from npulab.course.labs.catalogue import Exercise
from npulab.course.labs.questions import Questions
from npulab.course.labs.spec import InputCase, Spec, describe, draw
from npulab.course.labs.traits import Traits, traits_of
from npulab.course.labs.trial import Trial, learners_fault
from npulab.course.labs.verdicts import Result, Timing, Verdict, failure
from npulab.errors import (
    CompileError,
    InputError,
    KernelError,
    MemoryOverflow,
    NpulabError,
    SetupError,
)
from npulab.language import _
from npulab.launching import later_releases
from npulab.results import Location, Trace
from npulab.session import Session
from npulab.targets import Target
from npulab.targets.support import resolver

_BOUNDS_FAULTS = ("out-of-bounds", "offset-int32")


def require_labs(target: Target | type[Target]) -> None:
    if not target.checks_labs:
        raise InputError(
            _("Labs cannot be checked on the {target} target.", target=target.name),
            _("Choose the cpu or the npu target."),
        )


def current_session() -> Session:
    now = resolver.current()
    require_labs(now.target)
    return now


def solution_of(exercise: Exercise) -> Answer:
    return Answer(exercise.solution_file, {str(exercise.solution_file): exercise.marked})


def starter_of(exercise: Exercise) -> Answer:
    return Answer(exercise.starter_file, {str(exercise.starter_file): exercise.starter})


def check(
    exercise: Exercise,
    answer: Answer | dict[str, Any],
    *,
    seed: int | None = None,
    trust_solution: bool = True,
) -> Result:
    """`answer` is a saved file or a live namespace. Without a seed, sizes and data are fresh.

    With `trust_solution`, launches that are the solution's own skip the timed case's values.
    """
    now = current_session()
    file = str(answer.file) if isinstance(answer, Answer) else None
    about = (exercise.name, exercise.lab, file, now.target.name, now.target.chip.name)
    if exercise.questions:
        return Result(*about, {"answers": _mark(exercise, exercise.questions, answer, now)})
    checker = _Checker(exercise, now, trust_solution)
    # One answer's import from a later release must not lift the grid limit for the next.
    with drawing(exercise.spec, seed) as cases, later_releases.for_one_script():
        checker.run(answer, cases)
    return Result(*about, checker.verdicts, checker.timing, checker.report, checker.traits)


@contextlib.contextmanager
def drawing(spec: Spec, seed: int | None) -> Iterator[list[InputCase]]:
    """The small cases with their sizes drawn. Inside, torch's random data follows the seed too."""
    chance = random.Random(seed)
    # The learner's own random sequence carries on afterwards as if there had been no check.
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(chance.getrandbits(63))
        yield [draw(case, chance) for case in spec.cases]


def _mark(
    exercise: Exercise, questions: Questions, answer: Answer | dict[str, Any], now: Session
) -> Verdict:
    ours = solution_of(exercise).load(questions.names, now.runner.device)
    try:
        if isinstance(answer, Answer):
            answer = answer.load(questions.names, now.runner.device)
    except (Exception, SystemExit) as raised:
        error = learners_fault(raised)
        return failure(str(error), error.fault or "error")
    return questions.judge(answer, ours)


class _Checker:
    def __init__(self, exercise: Exercise, now: Session, trust_solution: bool) -> None:
        self.exercise, self.spec = exercise, exercise.spec
        self.target, self.runner = now.target, now.runner
        self.trust_solution = trust_solution
        names = ["compile", "bounds", "values", "speed"]
        names += ["answers"] * bool(self.spec.questions) + ["report"] * bool(self.spec.report)
        self.verdicts = dict.fromkeys(names, Verdict("skipped"))
        self.timing: Timing | None = None
        self.traits: Traits | None = None
        self.report: dict[str, str] = {}

    @functools.cached_property
    def solution(self) -> dict[str, Any]:
        return solution_of(self.exercise).load(self.spec.names, self.runner.device)

    def run(self, answer: Answer | dict[str, Any], cases: list[InputCase]) -> None:
        scope = self._load(answer)
        if scope is None:
            return
        self._check_writing(scope)
        too_many = tuning.objection(scope[self.spec.function], self.spec.configs)
        if too_many:
            self._fail("compile", too_many)
            return
        trials = self._record(scope[self.spec.function], [*cases, self.spec.timed])
        if not trials or not self._compile(trials):
            return
        *small, timed = trials
        self._check_values(small)
        if not self._failed("compile", "bounds", "values"):
            self._check_speed(timed)

    def _failed(self, *names: str) -> bool:
        return any(self.verdicts[name].status == "fail" for name in names)

    def _fail(self, name: str, verdict: Verdict, label: str = "") -> None:
        """The first failure of each verdict stands."""
        if not self._failed(name):
            where = _("With {case}:", case=label) + "\n" if label else ""
            self.verdicts[name] = failure(where + verdict.message, *verdict.reasons)

    def _fail_with(self, name: str, error: KernelError, label: str = "") -> None:
        # An error's advice helps with a slip; for bounds or a planted flaw it is the answer.
        if name == "bounds" or (name, error.fault) == self.spec.intended_failure:
            error = KernelError(error.message, location=error.location, fault=error.fault)
        self._fail(name, failure(str(error), error.fault or "error"), label)

    def _load(self, answer: Answer | dict[str, Any]) -> dict[str, Any] | None:
        try:
            if isinstance(answer, Answer):
                answer = answer.load(self.spec.names, self.runner.device)
        except (Exception, SystemExit) as error:
            self._fail_with("compile", learners_fault(error))
            return None
        if not callable(answer.get(self.spec.function)):
            message = _(
                "No function `{name}` is defined. Keep that name, and run or save its cell.",
                name=self.spec.function,
            )
            self._fail("compile", failure(message, "undefined"))
            return None
        return answer

    def _record(self, function: Callable[..., Any], cases: list[InputCase]) -> list[Trial]:
        trials = []
        for case in cases:
            try:
                trials.append(Trial(self.spec, function, case, self.runner.device))
            except KernelError as error:
                name = "compile" if isinstance(error, CompileError) else "values"
                self._fail_with(name, error, describe(case))
                return []
        return trials

    def _compile(self, trials: list[Trial]) -> bool:
        """Whether the kernels can run for their values, as one too large for UB can on cpu."""
        for trial in trials:
            try:
                for launch in trial.launches:
                    self.target.check_grid(launch)
                built = [
                    compiler.compile_launch(one, self.target.chip, self.target.cann)
                    for one in trial.launches
                ]
            except KernelError as error:
                self._fail_with("compile", error, trial.label)
                return isinstance(error, MemoryOverflow) and self.runner.emulated
        message = _(
            "The timed case takes {used:.1f} of {size} KiB of UB (compiler {version}).",
            used=max(compiled.ub_bytes or 0 for compiled in built) / KIB,
            size=self.target.chip.ub_bytes // KIB,
            version=built[0].version,
        )
        self.verdicts["compile"] = Verdict("pass", message)
        return True

    def _check_values(self, trials: list[Trial]) -> None:
        finished = []
        for trial in trials:
            # A board has no bounds check, and an overrun there can take the device down.
            if not self.runner.emulated and self._estimate(trial) is None:
                continue
            if not self._run(trial, rehearse=not self.runner.emulated):
                continue
            finished.append(trial)
            # The interpreter obeys masks that the compiled code may not, and the timed case
            # seldom has a ragged end to show it.
            if self.runner.emulated and not self._failed("compile", "bounds", "values"):
                self._estimate(trial)
        launched = {launch.name for trial in finished for launch in trial.launches}
        idle = launched.difference(*(trial.working_kernels for trial in finished))
        if len(finished) < len(trials):
            return
        if idle:
            message = _("{kernel} is launched and changes nothing.", kernel=min(idle))
            self._fail("values", failure(message, "idle-kernel"))
        if not self._failed("bounds"):
            self.verdicts["bounds"] = Verdict("pass")
        if not self._failed("values"):
            message = _("{count} cases, on fresh random data.", count=len(trials))
            self.verdicts["values"] = Verdict("pass", message)

    def _run(self, trial: Trial, rehearse: bool = False) -> bool:
        """Whether the kernels ran to their end."""
        try:
            # A run for values would spoil the timings of others who share the board.
            with self.target.turn():
                trial.run(rehearse)
        except Exception as raised:
            error = learners_fault(raised)
            self._fail_with(_verdict_for(error), error, trial.label)
            return False
        for hazard in (hazard for hazard in trial.hazards if hazard.severity != "hint"):
            self._fail("bounds", failure(speed.placed(hazard), hazard.rule), trial.label)
        objection = values.objection(self.spec, trial) or reading.objection(self.spec, trial)
        if objection:
            self._fail("values", objection, trial.label)
        return True

    def _profile(self, trial: Trial, target: str) -> Trace:
        recording = Recording(values=False)
        with resolver.overriding(target, None), recording.watching():
            trial.launch_all()
        return recording.finish()

    def _estimate(self, trial: Trial) -> Trace | None:
        """None if the compiled program is refused, or reaches outside a tensor."""
        try:
            trace = self._profile(trial, "cpu")
        except NpulabError as raised:
            error = learners_fault(raised)
            self._fail_with(_verdict_for(error, "compile"), error, trial.label)
            return None
        for overrun in (overrun for profile in trace for overrun in profile.overruns):
            at = Location(overrun.file, overrun.line) if overrun.file and overrun.line else None
            message = _(
                "In the compiled code, block {block} reaches elements {first} to {last} of "
                "{argument}, which has {elements}.",
                block=overrun.block,
                first=overrun.first,
                last=overrun.last,
                argument=overrun.argument,
                elements=overrun.elements,
            )
            if overrun.direction == "read" and overrun.first == overrun.last:
                message += "\n" + _("A single element is loaded even where its mask is false.")
            error = KernelError(message, location=at, fault="out-of-bounds")
            self._fail_with("bounds", error, trial.label)
            return None
        return trace

    def _check_speed(self, timed: Trial) -> None:
        yours = self._estimate(timed)
        if yours is None:
            return
        with _our_solution():
            function = self.solution[self.spec.function]
            model = Trial(self.spec, function, self.spec.timed, self.runner.device)
            fingerprints = [[x.fingerprint() for x in t.launches] for t in (timed, model)]
            same = fingerprints[0] == fingerprints[1]
            ours = yours if same and self.trust_solution else self._profile(model, "cpu")
        if self.target.estimates:
            timing = speed.timing_of(yours, ours)
        else:
            with batches.batch():
                timing = speed.timing_of(
                    *[self._profile(t, self.target.name) for t in (timed, model)]
                )
        verdict = speed.judge(self.spec, timing, yours, ours)
        if "unanswered" in self.verdicts.get("answers", Verdict("pass")).reasons:
            verdict = dataclasses.replace(verdict, message=str(timing))
        # A time counts only if these very launches did the work. That is slow to find out for
        # a kernel of many small blocks, so it waits until the time is good enough to matter.
        if verdict.status != "fail" and not (same and self.trust_solution):
            self._run(timed)
        if not self._failed("bounds", "values"):
            self.verdicts["speed"], self.timing = verdict, timing
            self.traits = traits_of(yours)

    def _check_writing(self, scope: dict[str, Any]) -> None:
        if self.spec.questions:
            blank = starter_of(self.exercise).load(self.spec.questions, self.runner.device)
            self.verdicts["answers"] = writing.judge_answers(self.spec, scope, self.solution, blank)
        if self.spec.report:
            self.report = writing.report_of(self.spec, scope)
            self.verdicts["report"] = writing.judge_report(self.report)


@contextlib.contextmanager
def _our_solution() -> Iterator[None]:
    try:
        yield
    except KernelError as error:
        message = _("The course's own solution fails here, so there is no time to compare with.")
        raise SetupError(f"{message}\n{error.message}", _("Run `npulab doctor`.")) from None


def _verdict_for(error: KernelError, otherwise: str = "values") -> str:
    if error.fault in _BOUNDS_FAULTS:
        return "bounds"
    return "compile" if isinstance(error, CompileError) else otherwise
