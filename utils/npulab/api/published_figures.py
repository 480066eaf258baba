"""Times taken elsewhere, for the book to set beside its own: those that others measured on boards,
and, under `gpu/`, the run of benchmarks/gpu.py. Never a model input."""

import json
from pathlib import Path
from typing import Any

import yaml

from npulab import language
from npulab.errors import InputError
from npulab.language import _
from npulab.results import Pipe, Profile, TensorUse
from npulab.system.files import refuse_newer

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
