"""Every course kernel, measured on a board beside its estimate, in one file."""

import json
import os
import platform
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from npulab import __version__
from npulab.chips import find_chip
from npulab.course import chapter_launches
from npulab.errors import NpulabError
from npulab.figures import wording
from npulab.language import _
from npulab.launching.launch import Launch
from npulab.launching.tensors import is_tensor
from npulab.results import Profile, provenance_label
from npulab.storage import plain
from npulab.system import cann
from npulab.system.files import write_atomically
from npulab.system.process import Progress, complaint_in, run_logged
from npulab.targets.cpu import Cpu
from npulab.targets.npu import Npu

FORMAT = 1
CHAPTER_TIMEOUT_S = 3600
# Launches are profiled, and the file is saved, in batches with about this much tensor data.
BATCH_BYTES = 2 * 2**30
# The file is meant to be sent to others, so it leaves out the fields that hold paths.
_PROFILE_KEYS = (
    *("provenance", "duration_us", "core_time_us", "block_dim", "kind", "clock_mhz", "pipes"),
    *("ub_bytes", "double_buffering", "bytes_read", "bytes_written", "l2_hit_ratio"),
    *(
        "l2",
        "cold_us",
        "band_us",
        "calibrated",
        "caveats",
        "handovers",
        "unknown_operations",
        "tools",
    ),
)


class Record:
    """The file. It is saved after every step, so that an interrupted run leaves its results."""

    def __init__(self, path: Path, chip_name: str) -> None:
        self.path, self.chip_name = path, chip_name
        self.chapters: list[dict[str, Any]] = []
        self.launches: list[dict[str, Any]] = []
        self._started = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        self.save()

    def save(self, complete: bool = False) -> None:
        tools = {"npulab": __version__, "python": platform.python_version(), **cann.tool_versions()}
        document = {
            "format": FORMAT,
            "kind": "selftest",
            "complete": complete,
            "started": self._started,
            "chip": self.chip_name,
            "tools": tools,
            "chapters": self.chapters,
            "launches": self.launches,
        }
        write_atomically(self.path, json.dumps(document, ensure_ascii=False, indent=1) + "\n")

    def problems(self) -> list[str]:
        """What went wrong on the board. A missing estimate is in the file, but is no failure."""
        cells = [f"{c['name']}: {error}" for c in self.chapters for error in c["errors"]]
        failed = [row for row in self.launches if "error" in row["measured"]]
        return cells + [f"{row['kernel']}: {row['measured']['error']}" for row in failed]

    def summary(self) -> str:
        labels = [provenance_label("measured"), provenance_label("estimated")]
        lines, errors = [], []
        for row in self.launches:
            # msprof op clears L2.
            times = [row["measured"].get("duration_us"), row["estimated"].get("cold_us")]
            shown = ("—" if t is None else wording.time(t) for t in times)
            both = "  ".join(f"{label} {t:>11}" for label, t in zip(labels, shown, strict=True))
            lines.append(f"{row['chapter']:22} {row['kernel']:32} {both}")
            if all(times):
                errors.append(abs(times[1] / times[0] - 1))
        lines += [problem.partition("\n")[0] for problem in self.problems()]
        if errors:
            lines.append(
                _(
                    "Median error of the estimates: {error:.0%}, over {count} launches.",
                    error=statistics.median(errors),
                    count=len(errors),
                )
            )
        return "\n".join([*lines, _("The results are in {path}.", path=self.path)])


def run(chapters: Sequence[Path], record: Record) -> None:
    seen: set[str] = set()
    for chapter in chapters:
        with tempfile.TemporaryDirectory(prefix="npulab-selftest-") as name:
            errors = _run_cells(chapter, Path(name))
            record.chapters.append({"name": chapter.stem, "errors": errors})
            record.save()
            for batch in _new_launches(Path(name), seen):
                record.launches += _rows(chapter.stem, batch, record.chip_name)
                record.save()
    record.save(complete=True)


def _run_cells(chapter: Path, folder: Path) -> list[str]:
    """Leaves the chapter's launches in `folder`; returns what went wrong."""
    progress, log = Progress(), folder / "log.txt"
    status = run_logged(
        [sys.executable, "-m", chapter_launches.__name__, str(chapter.absolute()), str(folder)],
        log=log,
        cwd=folder,
        timeout_s=CHAPTER_TIMEOUT_S,
        environment={**os.environ, "MPLBACKEND": "Agg"},
        tick=lambda: progress.at(_("Running the cells of {chapter}…", chapter=chapter.stem)),
    )
    failed = folder / chapter_launches.FAILED_CELLS
    cells = map(json.loads, failed.read_text("utf-8").splitlines() if failed.exists() else [])
    errors = [_("the cell at line {line} raised {error}", **cell) for cell in cells]
    if status is None:
        errors.append(_("the cells did not finish in {seconds} s", seconds=CHAPTER_TIMEOUT_S))
    elif status:
        said = complaint_in(log.read_text("utf-8", errors="replace"))
        errors.append(_("the process ended with status {status}. {said}", status=status, said=said))
    return errors


def _new_launches(folder: Path, seen: set[str]) -> Iterator[list[Launch]]:
    batch: list[Launch] = []
    size = 0
    for file in sorted(folder.glob("*.pt")):
        launch = Launch.load(file)
        if launch.fingerprint() not in seen:
            seen.add(launch.fingerprint())
            batch.append(launch)
            size += file.stat().st_size
        if size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _rows(chapter: str, launches: list[Launch], chip_name: str) -> list[dict[str, Any]]:
    try:
        measured = [_figures(outcome) for outcome in Npu(Npu.own_chip(0)).profile(launches)]
    except NpulabError as error:
        measured = [_figures(error)] * len(launches)
    return [
        {
            "chapter": chapter,
            **_described(launch),
            "measured": figures,
            "estimated": _estimate(launch, chip_name),
        }
        for launch, figures in zip(launches, measured, strict=True)
    ]


def _estimate(launch: Launch, chip_name: str) -> dict[str, Any]:
    try:
        return _figures(Cpu(find_chip(chip_name)).profile([launch])[0])
    except NpulabError as error:
        return _figures(error)


def _figures(outcome: Profile | NpulabError) -> dict[str, Any]:
    if isinstance(outcome, NpulabError):
        return {"error": outcome.message, "fault": outcome.fault}
    return {key: value for key, value in plain(outcome).items() if key in _PROFILE_KEYS}


def _described(launch: Launch) -> dict[str, Any]:
    """Enough to make the same launch again from the chapter's code."""
    arguments = {
        name: {"shape": list(v.shape), "strides": list(v.stride()), "dtype": str(v.dtype)}
        if is_tensor(v)
        else plain(v)
        for name, v in launch.arguments.items()
    }
    return {
        "kernel": launch.name,
        "fingerprint": launch.fingerprint(),
        "grid": list(launch.grid),
        "constants": launch.profile_fields()["constants"],
        "options": launch.options,
        "arguments": arguments,
    }
