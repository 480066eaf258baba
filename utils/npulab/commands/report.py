"""`npulab report`: read profiler output or a saved profile, diagnose it, and render it."""

import argparse
import dataclasses
import fnmatch
import json
import math
import sys
from collections.abc import Sequence
from pathlib import Path

from npulab import chips, msprof, report, storage
from npulab.api import gate
from npulab.commands import options
from npulab.diagnose import diagnose
from npulab.diagnose.operators import is_library
from npulab.errors import InputError
from npulab.language import _
from npulab.msprof.reading.bulk import without_garbage_collection
from npulab.results import Profile, Trace
from npulab.system.files import write_atomically
from npulab.system.text import print_json

NAMES_LISTED = 20
LARGE_TRACE = 50_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("path", type=Path, metavar="PATH", help=_("a folder, one file or a zip"))
    form = parser.add_mutually_exclusive_group().add_argument
    form("--json", action="store_true", help=_("print the profiles and findings as JSON"))
    form("--html", type=Path, metavar="F", help=_("write the report as one HTML page"))
    form("--markdown", type=Path, metavar="F", help=_("write the report as Markdown"))
    add("--against", type=Path, metavar="BEFORE", help=_("show an earlier profile beside it"))
    options.add_short(parser)
    options.add_fail_on(parser)
    add(
        "--max-slowdown",
        type=float,
        metavar="RATIO",
        help=_("with --against: exit with status 1 past this ratio of total times, such as 1.1"),
    )
    add("--kernel", metavar="NAME", help=_("keep one kernel's launches: a name, prefix or glob"))
    add("--chip", help=_("the chip that it ran on, where the files do not say"))
    add(
        "--own",
        action="append",
        default=[],
        metavar="NAME",
        help=_("an operator named like CANN's that is your own: a name, prefix or glob"),
    )
    add("--perfetto", type=Path, metavar="F", help=_("also write the timeline for Perfetto"))
    add("--csv", type=Path, metavar="F", help=_("also write a row for each launch as CSV"))


def run(args: argparse.Namespace) -> int:
    outputs = [path for path in (args.html, args.markdown, args.perfetto, args.csv) if path]
    _check_outputs(outputs, [path for path in (args.path, args.against) if path])
    _check_flags(args)
    chip = chips.any_chip(args.chip) if args.chip else None
    with without_garbage_collection() as spared:
        trace = _read(args.path, args.kernel, chip, args.own)
        before = _read(args.against, args.kernel, chip, args.own) if args.against else None
        # The earlier profile may lack the operator; this one must have it.
        for name in args.own if not args.kernel else ():
            _launches_of(name, trace, args.path)
        if len(trace) > LARGE_TRACE:
            spared.append(trace)
        _render(args, trace, before)
        if args.fail_on:
            findings = gate.Gate(args.fail_on)
            findings.see_trace(diagnose(trace))
            findings.close()
        if args.max_slowdown and before is not None:
            gate.check_slowdown(trace, before, args.max_slowdown)
    return 0


def _check_flags(args: argparse.Namespace) -> None:
    if args.short and (args.html or args.markdown):
        raise InputError(_("--short is a form of the JSON."), _("Leave it out for a page."))
    if args.max_slowdown is not None and not (args.against and 0 < args.max_slowdown < math.inf):
        raise InputError(
            _("--max-slowdown needs an earlier profile and a ratio above 0."),
            _("Write it as `--against before.json --max-slowdown 1.1`."),
        )


def _render(args: argparse.Namespace, trace: Trace, before: Trace | None) -> None:
    if args.perfetto:
        _write(args.perfetto, json.dumps(report.perfetto(trace), ensure_ascii=False))
    if args.kernel:
        trace, before = _without_gaps(trace), before and _without_gaps(before)
    if args.csv:
        _write(args.csv, report.csv(trace))
    if args.html:
        _write(args.html, report.html(trace, before))
    elif args.markdown:
        _write(args.markdown, report.markdown(trace, before))
    elif args.json or args.short:
        written = storage.to_short_document if args.short else storage.to_document
        document = written(diagnose(trace))
        if before is not None:
            document["before"] = written(diagnose(before))
        print_json(document)
        for note in trace.notes:
            print(note, file=sys.stderr)
    else:
        print(report.text(trace, before))


def _without_gaps(trace: Trace) -> Trace:
    """Other kernels ran between one kernel's launches, so that time must not pass for idle."""
    profiles = tuple(dataclasses.replace(profile, start_us=None) for profile in trace)
    return dataclasses.replace(trace, profiles=profiles)


def _write(path: Path, content: str) -> None:
    try:
        write_atomically(path, content)
    except OSError as error:
        raise InputError(
            _("{path} cannot be written: {why}.", path=path, why=error.strerror),
            _("Choose another file name."),
        ) from None
    print(_("Wrote {path}", path=path), file=sys.stderr)


def _read(path: Path, kernel: str | None, chip: str | None, own: Sequence[str]) -> Trace:
    trace = msprof.read(path, chip)
    if mine := {id(profile) for name in own for profile in _matching(name, trace)}:
        profiles = (dataclasses.replace(p, library=False) if id(p) in mine else p for p in trace)
        trace = dataclasses.replace(trace, profiles=tuple(profiles))
    return Trace(_launches_of(kernel, trace, path), notes=trace.notes) if kernel else trace


def _matching(wanted: str, trace: Trace) -> tuple[Profile, ...]:
    """By exact name, else by operator type, else by prefix or glob, as msprof matches."""
    names = {profile.kernel for profile in trace}
    whole = {wanted, f"{wanted}_mix_aic", f"{wanted}_mix_aiv"}
    loose = {name for name in names if name.startswith(wanted) or fnmatch.fnmatchcase(name, wanted)}
    return (
        tuple(p for p in trace if p.kernel in whole)
        or tuple(p for p in trace if p.operator_type == wanted)
        or tuple(p for p in trace if p.kernel in loose)
    )


def _launches_of(wanted: str, trace: Trace, path: Path) -> tuple[Profile, ...]:
    if launches := _matching(wanted, trace):
        return launches
    # Users look for their own kernels, which CANN's operators would crowd out.
    library = {profile.kernel: is_library(profile) for profile in trace}
    names = sorted(library, key=library.__getitem__)
    shown = (name if name.isprintable() else repr(name) for name in names[:NAMES_LISTED])
    listed = ", ".join(shown) + ", …" * (len(names) > NAMES_LISTED)
    raise InputError(
        _("{path} has no kernel named {name}.", path=path, name=wanted),
        _("Its kernels are: {names}", names=listed) if names else "",
    )


def _check_outputs(outputs: list[Path], inputs: list[Path]) -> None:
    for output in outputs:
        if any(_would_overwrite(output, source.expanduser()) for source in inputs):
            problem = _("{path} is part of the input, so it is not overwritten.", path=output)
        elif [other.resolve() for other in outputs].count(output.resolve()) > 1:
            problem = _("{path} is named for two outputs.", path=output)
        elif output.exists() and not output.is_file():
            problem = _("{path} is a folder or a device, not a file.", path=output)
        else:
            continue
        raise InputError(problem, _("Choose another file name."))


def _would_overwrite(output: Path, source: Path) -> bool:
    if not (output.exists() and source.exists()):
        return False
    if source.is_dir():
        # The profiler writes no such file, so one found there is an earlier report.
        is_report = output.resolve().suffix.lower() in (".html", ".htm", ".md")
        places = (output.resolve(), output.parent.resolve() / output.name)
        return not is_report and any(place.is_relative_to(source.resolve()) for place in places)
    return any(map(output.samefile, (source, *source.parent.glob("OpBasicInfo*.csv"))))
