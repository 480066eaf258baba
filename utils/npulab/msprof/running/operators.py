"""`msprof op` and `msprof op simulator`: many launches in one run, each matched to its data."""

import shutil
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from npulab import msprof
from npulab.errors import InputError, SetupError
from npulab.language import _
from npulab.launching.launch import Launch
from npulab.msprof.running import command, names, program
from npulab.msprof.running.folders import RunFolder, run_folder
from npulab.results import Profile
from npulab.system.process import Progress

# The first run on a machine also builds Triton's launcher, which takes minutes.
_STARTING_S = 600


@dataclass(frozen=True)
class Mode:
    options: tuple[str, ...]
    device: int
    launches_a_run: int
    seconds_a_launch: float
    # The simulator's tables do not say whose they are.
    names_its_data: bool = True
    variables: Mapping[str, str] = field(default_factory=dict)
    inherit: tuple[int, ...] = ()


@dataclass(frozen=True)
class Failure:
    """A launch that Triton refused to compile, or that failed when it ran."""

    compiled: bool
    log: str
    where_log_is: str


def measure(
    launches: Sequence[Launch], mode: Mode, timeout_s: float | None
) -> list[Profile | Failure]:
    """One run of msprof, and another for whatever a crash left undone."""
    results: list[Profile | Failure] = []
    while len(results) < len(launches):
        batch = launches[len(results) :][: mode.launches_a_run]
        try:
            results += _run(batch, mode, timeout_s)
        except _OrderLost:
            results += [_run([launch], mode, timeout_s)[0] for launch in batch]
    return results


class _OrderLost(Exception):
    """One kernel came back under two names, each counted from 0: vector and mix, say."""


def _run(
    launches: Sequence[Launch], mode: Mode, timeout_s: float | None
) -> list[Profile | Failure]:
    """Results for the launches that were reached, of which there is at least one."""
    seconds = command.time_limit(timeout_s, _STARTING_S + mode.seconds_a_launch * len(launches))
    progress = Progress()
    with run_folder() as folder:
        files = _save(launches, folder.inputs)
        launches = launches[: len(files)]
        options = [
            *mode.options,
            f"--kernel-name={names.kernel_filter(launch.name for launch in launches)}",
            f"--launch-count={len(launches)}",
        ]
        script = program.script_text(
            "replay",
            folder=str(folder.path),
            files=files,
            device=mode.device,
            timeout_s=seconds,
        )
        finished = command.run_msprof(
            folder,
            options,
            script,
            timeout_s=seconds,
            tick=lambda: progress.at(_stage(folder, launches)),
            variables=mode.variables,
            inherit=mode.inherit,
        )
    if not finished:
        raise command.timed_out(folder, seconds, _stage(folder, launches))
    return _results(folder, launches, mode)


def _save(launches: Sequence[Launch], inputs: Path) -> list[str]:
    """As many as fit in half of the free disk space; the others get a run of their own."""
    room = shutil.disk_usage(inputs).free // 2
    files = []
    for number, launch in enumerate(launches):
        file = inputs / f"{number}.pt"
        launch.save(file)
        files.append(str(file))
        room -= file.stat().st_size
        if room < 0:
            break
    return files


def _stage(folder: RunFolder, launches: Sequence[Launch]) -> str:
    journal = program.read_journal(folder.path)
    if not journal:
        return _("Starting msprof…")
    number, event = journal[-1]["launch"], journal[-1]["event"]
    if event == "failed" or (event != "started" and number == len(launches) - 1):
        return _("msprof is writing its tables…")
    return _(
        "Profiling {kernel}, launch {number} of {count}…",
        kernel=launches[number].name,
        number=number + 1,
        count=len(launches),
    )


def _results(folder: RunFolder, launches: Sequence[Launch], mode: Mode) -> list[Profile | Failure]:
    # The last word on each launch. One that only "started" took the process down with it.
    entries = list({e["launch"]: e for e in program.read_journal(folder.path)}.values())
    if not entries:
        raise command.tool_failure(folder, _("msprof ended before the first launch."))
    ran = [launches[entry["launch"]].name for entry in entries if entry["event"] == "done"]
    if len(launches) == 1:
        profiles = [_only_profile(folder, name, mode) for name in ran]
    else:
        reached = [launches[e["launch"]].name for e in entries if e["event"] != "refused"]
        profiles = _profiles_in_order(folder, ran, reached)
    remaining = iter(profiles)
    return [
        next(remaining)
        if entry["event"] == "done"
        else Failure(
            entry["event"] != "refused",
            entry.get("log") or folder.log_tail(),
            folder.where_log_is(),
        )
        for entry in entries
    ]


def _only_profile(folder: RunFolder, name: str, mode: Mode) -> Profile:
    profiles = _read(folder, folder.output, name)
    own = [p for p in profiles if not mode.names_its_data or names.owner_of(p.kernel, [name])]
    if len(own) != 1:
        raise _someone_elses(folder, name, [profile.kernel for profile in profiles])
    return own[0]


def _profiles_in_order(folder: RunFolder, ran: list[str], reached: list[str]) -> list[Profile]:
    """msprof files the nth launch of a kernel under <kernel>/<n>/, but a lone one at the top."""
    found: dict[str | None, set[Path]] = {}
    for table in folder.output.rglob("OpBasicInfo_*.csv"):
        kernel = table.parent.parent
        found.setdefault(names.owner_of(kernel.name, set(reached)), set()).add(kernel)
    if not found and len(ran) == 1:
        return [_checked(folder, folder.output, ran[0], reached)]
    if any(len(found.get(name, ())) > 1 for name in ran):
        raise _OrderLost
    profiles, seen = [], Counter[str]()
    for name in ran:
        if name not in found:
            strangers = [kernel.name for kernel in found.get(None, ())]
            raise _someone_elses(folder, name, strangers) if strangers else _no_data(folder, name)
        (kernel,) = found[name]
        profiles.append(_checked(folder, kernel / str(seen[name]), name, reached))
        seen[name] += 1
    return profiles


def _checked(folder: RunFolder, place: Path, name: str, candidates: list[str]) -> Profile:
    profiles = _read(folder, place, name)
    if [names.owner_of(profile.kernel, set(candidates)) for profile in profiles] != [name]:
        raise _someone_elses(folder, name, [profile.kernel for profile in profiles])
    return profiles[0]


def _read(folder: RunFolder, place: Path, name: str) -> tuple[Profile, ...]:
    if not any(place.rglob("*.csv")):
        raise _no_data(folder, name)
    try:
        profiles = msprof.read(place).profiles
    except InputError as error:
        raise command.tool_failure(folder, error.message) from None
    if any(profile.duration_us is None for profile in profiles):
        raise _no_data(folder, name)
    return profiles


def _no_data(folder: RunFolder, name: str) -> SetupError:
    message = _("{kernel} ran, but msprof collected no data for it.", kernel=name)
    return command.tool_failure(folder, message, "msprof-first")


def _someone_elses(folder: RunFolder, name: str, others: list[str]) -> SetupError:
    return SetupError(
        _(
            "msprof was asked for {kernel}, but its data is of {others}.",
            kernel=name,
            others=", ".join(sorted(set(others))),
        )
        + f"\n{folder.where_log_is()}",
        _("msprof matches names by prefix. Give the kernel a name that starts no other's."),
        fault="msprof-first",
        log=folder.log_tail(),
    )
