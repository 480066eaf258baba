"""Timers that give the pipe model's estimate, and say so: `do_bench` and its kin, and events."""

from __future__ import annotations

import copy
import functools
import math
import weakref
from collections.abc import Callable
from typing import Any

import triton.testing

from npulab.emulator.standin.notes import note
from npulab.language import _
from npulab.launching import capture


class _Clock:
    """Sums the estimates of launches. It runs only while a timer wants it, since they are dear."""

    def __init__(self) -> None:
        self.microseconds, self.launches = 0.0, 0
        self.readers: weakref.WeakSet[Event] = weakref.WeakSet()

    def tick(self, call: capture.KernelCall) -> None:
        if self.readers and min(call.launch.grid) > 0:
            self.microseconds += capture.runner().rank([call.launch])
            self.launches += 1


_clock = _Clock()


class Event:
    def __init__(self, enable_timing: bool = False, *args: Any, **kwargs: Any) -> None:
        self._timing = enable_timing
        self._at: tuple[float, int] | None = None

    def record(self, stream: Any = None) -> None:
        if self._timing:
            _clock.readers.add(self)
            self._at = _clock.microseconds, _clock.launches

    def wait(self, stream: Any = None) -> None:
        """Work is done by the time that its call returns."""

    synchronize = reset = wait

    def query(self) -> bool:
        return True

    def elapsed_time(self, end: Event) -> float:
        """In milliseconds."""
        if self._at is None or end._at is None:
            raise RuntimeError(_("Both events need enable_timing=True, and must be recorded."))
        if end._at[1] == self._at[1]:
            note(_("What was timed launches no Triton kernel, so it has no estimate: it is nan."))
            return math.nan
        note(
            _(
                "There is no NPU. Times from do_bench and from events are estimates, not "
                "measurements. They count Triton kernels alone, and none of torch's operators."
            )
        )
        return (end._at[0] - self._at[0]) / 1000


def _estimate_ms(call: Callable[[], object]) -> float:
    """Calls once, since a repeat would be given the same estimate."""
    start, end = Event(True), Event(True)
    start.record()
    launches = _clock.launches
    with capture.runner().counting_operators() as estimate:
        call()
    end.record()
    if _clock.launches > launches:
        return start.elapsed_time(end)
    operators = estimate()
    for text in operators.notes if operators.untimed else ():
        note(text)
    if operators.untimed or not operators.duration_us:
        return start.elapsed_time(end)
    note(
        _(
            "There is no NPU. do_bench's time for torch's operators alone is an estimate from "
            "published times, as npulab.baseline gives it. Those have a cold L2, and the estimates "
            "of Triton kernels a warm one."
        )
    )
    return operators.duration_us / 1000


def do_bench(
    fn: Callable[[], object],
    warmup: Any = 25,
    rep: Any = 100,
    grad_to_none: Any = None,
    quantiles: Any = None,
    return_mode: str = "mean",
    **others: Any,
) -> float | list[float]:
    for tensor in grad_to_none or ():
        tensor.grad = None
    time = _estimate_ms(fn)
    if quantiles is not None and len(quantiles) != 1:
        return [time] * len(quantiles)
    return [time] if quantiles is None and return_mode == "all" else time


def do_bench_cudagraph(fn: Callable[[], object], *args: Any, **kwargs: Any) -> Any:
    return do_bench(fn, 0, *args, **kwargs)


def do_bench_npu(fn: Any = None, *args: Any, funcs: Any = None, **kwargs: Any) -> Any:
    """In milliseconds, as on triton-ascend's main branch, which also takes a list."""
    given = fn or funcs
    times = [_estimate_ms(call) for call in (given if isinstance(given, list) else [given])]
    return times[0] if len(times) == 1 else times


def _labelling(run: Callable[..., Any]) -> Callable[..., Any]:
    """`perf_report`'s table, CSV and plot outlive a note on the terminal."""

    @functools.wraps(run)
    def running(mark: Any, bench: Any, *args: Any, **kwargs: Any) -> Any:
        bench = copy.copy(bench)
        bench.line_names = [_("{name} (estimated)", name=name) for name in bench.line_names]
        table = run(mark, bench, *args, **kwargs)
        # The script may look a column up by the name that it gave.
        suffix = _("{name} (estimated)", name="")
        return table.rename(columns=lambda name: name.replace(suffix, ""))

    return running


@functools.cache
def install() -> None:
    capture.taps.append(_clock.tick)
    triton.testing.do_bench, triton.testing.do_bench_cudagraph = do_bench, do_bench_cudagraph
    # In 3.2.0, where it has this address, it gives the profiler's microseconds.
    triton.testing.do_bench_npu = lambda fn, *args, **kwargs: _estimate_ms(fn) * 1000
    triton.testing.Mark._run = _labelling(triton.testing.Mark._run)
