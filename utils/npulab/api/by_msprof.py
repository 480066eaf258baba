"""msprof as one types it: a script, a command, some columns, and a Ratio to torch_npu."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from npulab.api import published_figures, timing_script
from npulab.api.baselines import baseline
from npulab.api.profiling import as_call, no_launch, overriding
from npulab.api.recording import Recording
from npulab.errors import InputError
from npulab.language import _
from npulab.launching import capture
from npulab.launching.launch import Launch
from npulab.launching.learner import learners_line
from npulab.msprof.reading import loops
from npulab.msprof.reading.columns import meaning
from npulab.msprof.running import names, typed
from npulab.results import Profile, Trace

if TYPE_CHECKING:
    from npulab.views import View

Function = Callable[..., Any]
# The first is left out, since it waits for the compiler.
CALLS = 11
_TASK_TYPES = {"vector": "AI_VECTOR_CORE", "cube": "AI_CORE", "mix": "MIX_AIC"}


def by_msprof(
    command: str,
    ours: Function | Sequence[Function],
    theirs: Function,
    /,
    *args: Any,
    columns: Sequence[str],
    published: str | Sequence[str] = (),
) -> View:
    """Write the script that `command` names, which calls each function on tensors like `args`.

    A board runs the command, and the view has these columns of its op_summary and the Ratio of
    `theirs` to each of `ours`. With no board it has estimates, and the `published` figures.
    """
    from npulab.views import commands

    parsed = typed.parse(command)
    launchers: list[Any] = list(ours) if isinstance(ours, list | tuple) else [ours]
    columns, quoted = _listed(columns), [published_figures.lookup(n) for n in _listed(published)]
    if not launchers:
        raise no_launch(ours)
    with overriding(None, None) as target:
        launches = [capture.launches_of(as_call(f, args, {})) for f in (*launchers, theirs)]
        for launcher, made in zip(launchers, launches, strict=False):
            if not made:
                raise no_launch(launcher)
        if launches[-1]:
            raise InputError(
                _("The function to compare with launches a Triton kernel."),
                _("Put your launchers in a list, and then a function that uses torch alone."),
                location=learners_line(),
            )
        script = timing_script.text([*launchers, theirs], args, CALLS, target.device)
        timing_script.save(parsed.script, script)
        for launch in (launch for made in launches for launch in made):
            target.check(launch)
        table = target.run_typed(parsed)
    labels = [function.__name__ for function in launchers]
    shown = " ".join(parsed.words), str(parsed.script), script
    if table is not None:
        *mine, built_in = loops.read(table, columns, CALLS, [*map(len, launches)], _among(launches))
        rows = [task for loop in (*mine, built_in) for task in loop.tasks]
        times = [(label, loop.duration_us) for label, loop in zip(labels, mine, strict=True)]
        return commands.measured(*shown, str(table), CALLS - 1, rows, times, built_in.duration_us)
    with overriding("cpu", None):
        traces = [_estimate(launcher, args) for launcher in launchers]
        estimate = baseline(theirs, *args, values=False)
    return commands.not_run(
        *shown,
        [(_as_row(profile, columns), profile.tools["source"]) for profile in quoted],
        [_as_row(profile, columns) for trace in traces for profile in trace],
        list(zip(labels, traces, strict=True)),
        estimate,
    )


def _listed(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _among(launches: list[list[Launch]]) -> Callable[[str], bool]:
    kernels = {launch.name for made in launches for launch in made}
    return lambda reported: names.owner_of(reported, kernels) is not None


def _estimate(launcher: Function, args: tuple) -> Trace:
    recording = Recording(values=False)
    with recording.watching(operators=True):
        launcher(*args)
    return recording.finish()


def _as_row(profile: Profile, columns: Sequence[str]) -> dict[str, object]:
    """A column that the profile has no figure for stays empty."""
    figures: dict[str, object] = {
        "duration": profile.duration_us,
        "blocks": profile.block_dim,
        "task_type": _TASK_TYPES.get(profile.kind or ""),
    }
    for name, pipe in profile.pipes.items():
        on_cube = profile.kind == "cube" or name.startswith(("cube", "mte1", "fixpipe"))
        key = f"{'aic' if on_cube else 'aiv'}.{name.removeprefix('cube_')}"
        figures |= {f"{key}.time": pipe.time_us, f"{key}.ratio": pipe.ratio}
    keys = {column: getattr(meaning(column), "key", "") for column in columns}
    return {"Op Name": profile.kernel, **{c: figures.get(key) for c, key in keys.items()}}
