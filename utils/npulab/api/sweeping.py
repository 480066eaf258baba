"""One function over many settings: as data (`sweep`) or behind sliders (`explore`)."""

from __future__ import annotations

import inspect
import itertools
import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from npulab.api import batches
from npulab.api.profiling import as_call, no_launch, overriding
from npulab.api.recording import number_storages
from npulab.diagnose import diagnose
from npulab.errors import InputError, KernelError
from npulab.language import _
from npulab.launching import capture
from npulab.launching.launch import Launch
from npulab.launching.learner import learners_line
from npulab.results import Profile, Trace
from npulab.session import Session, using
from npulab.sweeps import Point, Sweep
from npulab.targets.support import resolver

if TYPE_CHECKING:
    from npulab.views import View
    from npulab.views.live import LiveExplorer

MOST_POINTS = 1000
# Settings may sum in another order, in float16; this catches a wrong kernel, not a rough one.
_TOLERANCE = 1e-2


@dataclass
class _Evaluator:
    function: Callable[..., Any]
    args: tuple
    fixed: dict[str, Any]
    session: Session
    check_values: bool
    expected: Any

    def call(self, setting: dict[str, Any]) -> Callable[[], Any]:
        return as_call(self.function, self.args, self.fixed | setting)

    def __call__(self, grid: list[dict[str, Any]]) -> list[Point]:
        # A slider calls this long after `explore` has returned.
        with using(self.session):
            return self._points(grid)

    def _points(self, grid: list[dict[str, Any]]) -> list[Point]:
        planned = [self._launches(setting) for setting in grid]
        calls = [plan for plan in planned if isinstance(plan, list)]
        # All at once: in parallel on `cpu`, and in one msprof run on a board.
        outcomes = batches.measure(self.session.target, calls)
        points = []
        for setting, plan in zip(grid, planned, strict=True):
            got = [outcomes[id(launch)] for launch in plan] if isinstance(plan, list) else [plan]
            profiles = [outcome for outcome in got if isinstance(outcome, Profile)]
            error = next((outcome for outcome in got if isinstance(outcome, KernelError)), None)
            result = None if error else diagnose(Trace(number_storages(profiles)))
            points.append(Point(setting, result, error))
        self._check_values_once(points)
        return points

    def _launches(self, setting: dict[str, Any]) -> list[Launch] | KernelError:
        try:
            launches = capture.launches_of(self.call(setting))
            for launch in launches:
                self.session.target.check_grid(launch)
        except KernelError as error:
            return error
        except (AssertionError, ValueError) as error:
            return KernelError(_("The launcher refuses this setting: {error}", error=repr(error)))
        if not launches:
            raise no_launch(self.function)
        return launches

    def code_at(self, setting: dict[str, Any]) -> object:
        """Equal for as long as neither the launcher nor its kernels are given other code."""
        with using(self.session):
            plan = self._launches(setting)
        launches = plan if isinstance(plan, list) else []
        # A cell that is run again makes new functions, while this evaluator keeps the old ones.
        launcher = getattr(self.function, "func", self.function)
        names = [getattr(launcher, "__name__", ""), *(launch.name for launch in launches)]
        scopes = (getattr(launcher, "__globals__", {}), vars(sys.modules["__main__"]))
        named = [_code_of(scope.get(name)) for scope in scopes for name in names]
        return [launch.fingerprint() for launch in launches], named

    def _check_values_once(self, points: list[Point]) -> None:
        best = Sweep({}, tuple(points)).best(1)
        if not (self.check_values and best):
            return
        self.check_values = False
        output = self.call(best[0].settings)()
        if self.expected is not None:
            import torch

            try:
                torch.testing.assert_close(
                    output.cpu(), self.expected.cpu(), rtol=_TOLERANCE, atol=_TOLERANCE
                )
            except AssertionError as error:
                raise KernelError(
                    _("Wrong values at {setting}: {error}", setting=best[0].settings, error=error),
                    location=learners_line(),
                ) from None


def _code_of(function: Any) -> str | None:
    while hasattr(function, "fn"):
        function = function.fn
    try:
        return inspect.getsource(function)
    except (OSError, TypeError):
        return None


def _prepare(
    function: Callable[..., Any], args: tuple, keywords: dict[str, Any], **choices: Any
) -> tuple[dict[str, list[Any]], _Evaluator]:
    axes = {name: list(v) for name, v in keywords.items() if isinstance(v, list | range)}
    size = math.prod(len(values) for values in axes.values())
    if not axes or not 0 < size <= MOST_POINTS:
        raise InputError(
            _("A sweep needs 1 to {most} settings, given as lists.", most=MOST_POINTS),
            _("Write, for example, BLOCK_SIZE=[1024, 4096, 16384]."),
            location=learners_line(),
        )
    fixed = {name: value for name, value in keywords.items() if name not in axes}
    with overriding(choices["target"], choices["chip"], choices["cann"]):
        now = resolver.current()
    return axes, _Evaluator(function, args, fixed, now, choices["values"], choices["expected"])


def sweep(
    function: Callable[..., Any],
    /,
    *args: Any,
    target: str | None = None,
    chip: str | None = None,
    cann: str | None = None,
    values: bool = True,
    expected: Any = None,
    **keywords: Any,
) -> Sweep:
    """Profile `function` at every combination of the keywords that are lists.

    The kernels run for their values once, at the fastest setting, where the result is compared
    with `expected` if that is given. `values=False` skips that run.
    """
    axes, evaluate = _prepare(
        function,
        args,
        keywords,
        target=target,
        chip=chip,
        cann=cann,
        values=values,
        expected=expected,
    )
    grid = [dict(zip(axes, row, strict=True)) for row in itertools.product(*axes.values())]
    return Sweep(axes, tuple(evaluate(grid)))


def explore(
    function: Callable[..., Any],
    /,
    *args: Any,
    target: str | None = None,
    chip: str | None = None,
    cann: str | None = None,
    values: bool = True,
    expected: Any = None,
    start: dict[str, Any] | None = None,
    **keywords: Any,
) -> View | LiveExplorer:
    """As `sweep`, with a slider for each list. `start` sets where the sliders begin."""
    from npulab import views

    axes, evaluate = _prepare(
        function,
        args,
        keywords,
        target=target,
        chip=chip,
        cann=cann,
        values=values,
        expected=expected,
    )
    measured = not evaluate.session.target.estimates
    return views.explorer(axes, evaluate, measured=measured, start=start, code_at=evaluate.code_at)
