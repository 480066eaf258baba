"""The time of torch_npu's own operators: what a Triton kernel has to beat."""

import dataclasses
from collections.abc import Callable
from typing import Any

from npulab.api.profiling import as_call, overriding
from npulab.errors import InputError
from npulab.language import _
from npulab.launching import capture
from npulab.launching.learner import learners_line
from npulab.operators import estimates
from npulab.results import Profile, Trace
from npulab.targets import Target


def baseline(
    function: Callable[..., Any],
    /,
    *args: Any,
    target: str | None = None,
    chip: str | None = None,
    values: bool = True,
    **kwargs: Any,
) -> Trace:
    """The built-in operators that `function(*args, **kwargs)` runs, each timed with a cold L2.

    A board measures them. Elsewhere they are estimated from published times; one that cannot be
    is listed in `untimed`, and `notes` quotes the nearest published time. Ratio is this result's
    `cold_us` over that of `npulab.profile`.
    """
    call = as_call(function, args, kwargs)
    with overriding(target, chip) as chosen:
        result = _measured(call, chosen) if chosen.traces else _estimated(call, chosen, values)
    if not (result.profiles or result.untimed):
        raise InputError(
            _(
                "{name} ran none of torch's operators.",
                name=getattr(function, "__name__", function),
            ),
            _("Pass the function that uses torch alone. For a Triton kernel, use npulab.profile."),
            location=learners_line(),
        )
    return result


def _estimated(call: Callable[[], Any], target: Target, values: bool) -> Trace:
    from npulab.operators.watching import watching

    with (
        capture.watching(capture.Watcher(lambda launch: None, values=values)),
        watching(values) as seen,
    ):
        output = call()
    return dataclasses.replace(estimates.trace_of(seen, target.chip), output=output)


def _measured(call: Callable[[], Any], target: Target) -> Trace:
    from npulab.operators.clearing import Clearing

    def cleared() -> Any:
        with clearing:
            return call()

    def mark(row: Profile) -> object:
        return row.kernel, row.tensors

    with target.turn():
        clearing = Clearing(target.chip, capture.runner().device)
        ours = set(map(mark, target.trace(clearing.clear) or ()))
        result = target.trace(cleared) or Trace(())
    # A Triton kernel's row has its source.
    rows = (row for row in result if mark(row) not in ours and not row.source)
    kept = tuple(dataclasses.replace(row, l2="cold", start_us=None) for row in rows)
    return dataclasses.replace(result, profiles=kept)
