"""The timeline of a whole program: msprof_*.json, and torch_npu's trace_view.json."""

from npulab.msprof.reading.events import Span, read_bars
from npulab.msprof.reading.launches import Launches, is_kernel, kind_of
from npulab.msprof.reading.sources import Source
from npulab.results import Origin, Profile, Trace, Untimed


def read_launches(source: Source, chip: str | None) -> Launches:
    bars = read_bars(source)
    kernels = [bar for bar in bars if _ran_on_device(bar)]
    if not kernels:
        host = tuple(Untimed(bar.name, 0) for bar in bars if bar.category == "cpu_op")
        return Launches(Trace((), host))
    epoch = kernels[0].start
    origins = {"duration_us": Origin(str(source), "dur"), "start_us": Origin(str(source), "ts")}
    profiles = (
        Profile(
            bar.name,
            "measured",
            chip,
            bar.duration_us,
            target="npu",
            kind=kind_of(str(bar.args.get("Task Type"))),
            start_us=float(bar.start - epoch),
            origins=origins,
        )
        for bar in kernels
    )
    return Launches(Trace(tuple(profiles)), epoch)


def _ran_on_device(bar: Span) -> bool:
    """The same launches as op_summary lists: kernels, and each collective as one."""
    if bar.process in ("HCCL", "Communication"):
        return bar.name.startswith("hcom_")
    return is_kernel(str(bar.args.get("Task Type"))) and not bar.name.startswith("hcom_")
