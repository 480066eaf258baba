"""Times taken elsewhere, for the book to set beside its own: those that others measured on boards,
and, under `gpu/`, the run of benchmarks/gpu.py. Never a model input."""

import json
from pathlib import Path
from typing import Any

import yaml

from npulab import language
from npulab.errors import InputError, SetupError, ran_out
from npulab.language import _
from npulab.msprof import layout
from npulab.msprof.reading import credit
from npulab.results import Pipe, Profile, TensorUse
from npulab.system.files import refuse_newer, write_atomically

DATA = Path(__file__).parents[1] / "data"
GPU_FORMAT = 1


def lookup(name: str) -> Profile:
    if name.startswith("gpu/"):
        return _from_gpu_run(name)
    row = _pick(yaml.safe_load((DATA / "published.yml").read_text("utf-8")), name)
    pipes = {pipe: Pipe(*figures) for pipe, figures in row.pop("pipes", {}).items()}
    source = row.pop("source")
    source = source if isinstance(source, str) else source[language.current()]
    return Profile(provenance="published", tools={"source": source}, pipes=pipes, **row)


def runs() -> dict[str, Any]:
    found: dict[str, Any] = yaml.safe_load((DATA / "published_runs.yml").read_text("utf-8"))
    return found


def write_folder(name: str, into: Path) -> Path:
    run, folder = _pick(runs(), name), into / name
    note = credit.Credit(run["source"], run.get("chip"))
    for table, text in run["tables"].items():
        columns, *rows = (line.split("|") for line in text.splitlines())
        path = folder / layout.place(run["tool"], table, run.get("core"))
        try:
            # The note first: no table is ever there without it.
            write_atomically(path.with_name(credit.FILE_NAME), note.text)
            write_atomically(path, layout.text(run["tool"], columns, rows))
        except OSError as error:
            raise (SetupError if ran_out(error) else InputError)(
                _("{path} cannot be written: {why}.", path=folder, why=error.strerror),
                _("Give `into` a folder that you can write in."),
            ) from None
    return folder


def _from_gpu_run(name: str) -> Profile:
    run = json.loads((DATA / "gpu.json").read_text("utf-8"))
    refuse_newer(name, run["format"], GPU_FORMAT)
    row = _pick(run["results"], name)
    return Profile(
        row["kernel"],
        "measured",
        run["card"],
        row["duration_us"],
        row.get("block_dim"),
        target="cuda",
        tools={**run["tools"], "source": f"{run['command']}, {run['date']}"},
        constants=row["settings"],
        tensors=(TensorUse("input", tuple(row["shape"]), row["dtype"]),),
    )


def _pick(rows: dict[str, Any], name: str) -> Any:
    if name not in rows:
        raise InputError(
            _("There is no published figure called {name}.", name=name),
            _("Choose one of: {names}.", names=", ".join(rows)),
        )
    return rows[name]
