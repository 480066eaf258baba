"""The simulator's cores, lanes and source lines, in the terms of a Profile."""

import dataclasses
import re
import statistics
from collections.abc import Iterable

from npulab.msprof.reading.counters import pipe_name
from npulab.msprof.reading.kinds import CORE_NAME
from npulab.results import PIPES, Core, KernelKind, Origin, Pipe, Profile

LANES = {
    **dict.fromkeys(("SCALAR", "SCALARLDST", "FLOWCTRL"), "scalar"),
    **dict.fromkeys(("VECTOR", "VEC", "RVECEX", "RVECLD", "RVECST", "RVECLP", "RVECSU"), "vector"),
    **dict.fromkeys(("FIXP", "FIXPIPE"), "fixpipe"),
    **{name: name.lower() for name in ("MTE1", "MTE2", "MTE3", "CUBE")},
}
# The simulator books these to a pipe, though the pipe only waits.
_WAIT = re.compile(r"BAR$|(SET|WAIT)_(FLAG|EVENT|INTRA|CROSS)|(cache|ccu)_time", re.IGNORECASE)
_LIBRARY = re.compile(
    r"/(tikcpp|tikcfw|ascendc/include|asc/(impl|include)|triton/language|tl_templates)/"
)


def core_of(file: object) -> str:
    names = CORE_NAME.findall(str(file))
    return names[-1] if names else str(file)


def kind_of_kernel(pipes_by_core: dict[str, set[str]]) -> tuple[KernelKind, set[str]]:
    """The kind of kernel, and which of the cores are cube cores."""
    cube_cores = {
        core
        for core, pipes in pipes_by_core.items()
        if "cubecore" in core or ("veccore" not in core and "cube" in pipes)
    }
    kind: KernelKind = "cube" if len(cube_cores) == len(pipes_by_core) else "mix"
    return kind if cube_cores else "vector", cube_cores


def with_cores(profile: Profile, cores: list[Core], time: Origin, ratio: Origin | None) -> Profile:
    pipes, origins = {}, {"cores": time}
    for name in PIPES:
        if found := [core.pipes[name] for core in cores if name in core.pipes]:
            pipes[name] = Pipe(_mean(p.time_us for p in found), _mean(p.ratio for p in found))
            origins[f"pipes.{name}.time_us"] = time
            if ratio:
                origins[f"pipes.{name}.ratio"] = ratio
    return dataclasses.replace(
        profile, pipes=pipes, cores=tuple(cores), origins=profile.origins | origins
    )


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return statistics.fmean(known) if known else None


def working_pipe(instruction: str, lane: str, on_cube_core: bool, kind: KernelKind) -> str | None:
    pipe = None if _WAIT.match(instruction) else LANES.get(lane.upper())
    return pipe and pipe_name(pipe, on_cube_core, kind == "mix")


def own_line(code: str) -> tuple[str, int] | None:
    """Reads path:line. The vendor's library is passed over, as is line 0, which is no line."""
    match = re.fullmatch(r"(.+?):(\d{1,9})(?::\d+)?", code.strip())
    if match and int(match[2]) and not _LIBRARY.search(match[1]):
        return match[1], int(match[2])
    return None
