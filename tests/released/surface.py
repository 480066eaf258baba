"""The public surface as data. `python tests/released/surface.py` prints it, to pin a release."""

import argparse
import dataclasses
import importlib
import inspect
import json

import npulab
from npulab import cli, views

# What the docs teach, and what the notebooks in learners' workspaces import.
TAUGHT = {
    "npulab.compiler": ["Compiled"],
    "npulab.course.content": ["listed_pages"],
    "npulab.course.labs": ["Spec", "example", "mystery"],
    "npulab.course.notebooks": ["definitions"],
    "npulab.diagnose": ["diagnose"],
    "npulab.diagnose.case": ["Case"],
    "npulab.diagnose.pipes": ["PIPE_COLOURS"],
    "npulab.diagnose.report": ["csv", "html", "markdown", "perfetto", "text"],
    "npulab.diagnose.rules": ["EXPLAINED_BY"],
    "npulab.faults": ["all_faults"],
    "npulab.model.accuracy": ["UNTESTED_FACTOR", "load"],
    "npulab.msprof": ["read"],
    "npulab.results": ["Pipe", "provenance_label"],
    "npulab.sweeps": ["Point"],
}
# Of these classes, only the members that the docs name are public.
MEMBERS = {
    "Case": ["cite", "gain", "severity", "time"],
    "Compiled": [
        *("after", "buffers", "double_buffering", "hivm", "kind", "launch", "linalg", "ttir"),
        *("ub_bytes", "with_lines"),
    ],
    "Launch": ["arguments", "blocks", "constexprs", "grid", "name", "options", "source"],
    "Spec": [],
    "View": ["alt", "html"],
}


def parameters(function):
    """Each as `name`, `name=default`, `*name` or `**name`; `*` comes before keyword-only ones."""
    bare = (p.replace(annotation=p.empty) for p in inspect.signature(function).parameters.values())
    return ["*, " * (p.kind is p.KEYWORD_ONLY) + str(p) for p in bare]


def describe(thing):
    if not inspect.isclass(thing):
        return {"parameters": parameters(thing)} if callable(thing) else {}
    fields = [f.name for f in dataclasses.fields(thing)] if dataclasses.is_dataclass(thing) else []
    members = {name for name in (*fields, *dir(thing)) if not name.startswith("_")}
    found = {"bases": [base.__name__ for base in thing.__mro__[1:-1]]}
    if thing.__name__ in MEMBERS:
        return found | {"members": sorted(members.intersection(MEMBERS[thing.__name__]))}
    members -= set(dir(Exception))
    return found | {"members": sorted(members), "parameters": parameters(thing)}


def names():
    own = [name for name in npulab.__all__ if name != "views"]
    modules = {"npulab": own, "npulab.views": views.__all__, **TAUGHT}
    return {
        f"{module}.{name}": describe(getattr(importlib.import_module(module), name))
        for module, members in modules.items()
        for name in members
    }


def commands():
    parser = cli.build_parser(list(cli.summaries()))
    (chooser,) = (a for a in parser._actions if isinstance(a, argparse._SubParsersAction))
    return {
        f"{name} {flag}": {
            "members": [f"default {action.default}", *map(str, action.choices or ())]
        }
        for name, command in chooser.choices.items()
        for action in command._actions
        for flag in action.option_strings or [action.metavar]
    }


def surface():
    return names() | commands()


if __name__ == "__main__":
    rows = (f" {json.dumps(name)}: {json.dumps(entry)}" for name, entry in surface().items())
    print("{\n" + ",\n".join(rows) + "\n}")
