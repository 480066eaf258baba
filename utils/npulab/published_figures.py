"""Times that others measured on boards, for the book to set beside its own. Never a model input."""

from __future__ import annotations

from pathlib import Path

import yaml

from npulab.errors import InputError
from npulab.language import _
from npulab.results import Pipe, Profile


def lookup(name: str) -> Profile:
    rows = yaml.safe_load((Path(__file__).parent / "data" / "published.yml").read_text("utf-8"))
    if name not in rows:
        raise InputError(
            _("There is no published figure called {name}.", name=name),
            _("Choose one of: {names}.", names=", ".join(rows)),
        )
    row = rows[name]
    pipes = {pipe: Pipe(*figures) for pipe, figures in row.pop("pipes", {}).items()}
    return Profile(provenance="published", tools={"source": row.pop("source")}, pipes=pipes, **row)
