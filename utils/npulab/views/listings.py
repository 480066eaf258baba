"""A change as a diff, and an excerpt of IR."""

import difflib
import inspect
import re
import textwrap
from collections.abc import Iterable
from typing import Any

from npulab.errors import InputError
from npulab.language import _
from npulab.results import Location
from npulab.views.code import code_row, dedented
from npulab.views.markup import View, captioned, note, tag

MOST_IR_LINES = 40
MOST_DIFF_LINES = 80

_LOCATION = re.compile(r"\s*\bloc\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)")
_IR_NOISE = (
    (re.compile(r", strided<\[[^\]]*\](?:, offset: [^>]+)?>"), ""),
    (re.compile(r"#hivm\.address_space<(\w+)>"), r"\1"),
    (re.compile(r" attributes \{.*\}(?= \{$|$)"), ""),
    (re.compile(r"^(\s*(?:func|tt)\.func [^(]*)\(.{80,}\)(?= \{$|$)"), r"\1(…)"),
    (re.compile(r"(\bcall @.*?\)) : \(.*"), r"\1"),
)


def _ir_lines(text: str) -> list[str]:
    """Locations are no part of the program."""
    kept = (line for line in text.splitlines() if line.strip() and not line.startswith("#loc"))
    return [_LOCATION.sub("", line).rstrip() for line in kept]


def _trimmed(line: str) -> str:
    for noise, replacement in _IR_NOISE:
        line = noise.sub(replacement, line)
    return line


def _source_of(subject: Any) -> str:
    """Looks through autotune and heuristics to the jit function."""
    while not hasattr(subject, "src") and hasattr(subject, "fn"):
        subject = subject.fn
    try:
        return textwrap.dedent(getattr(subject, "src", None) or inspect.getsource(subject))
    except (OSError, TypeError):
        raise InputError(
            _("A {kind} has no source to compare.", kind=type(subject).__name__),
            _("Pass two functions, or two texts such as compiled.hivm."),
        ) from None


def _comparable(subject: Any) -> tuple[list[str], list[str]]:
    """The lines to show, and what each is compared by."""
    if isinstance(subject, str):
        # One new value renumbers all the later ones, which is no change worth showing.
        rows = _ir_lines(subject)
        return [_trimmed(row) for row in rows], [re.sub(r"%[\w-]+", _unnumbered, r) for r in rows]
    rows = _source_of(subject).splitlines()
    return rows, rows


def _unnumbered(value: re.Match[str]) -> str:
    """`%c64_i32` keeps its name, which is its value; `%12` and `%view_3` lose their counter."""
    name = re.sub(r"_\d+$", "", value[0])
    return "%" if name[1:].isdigit() else name


def diff(before: Any, after: Any) -> View:
    """What changed between two functions, or between two IR texts."""
    (old, old_keys), (new, new_keys) = _comparable(before), _comparable(after)
    matcher = difflib.SequenceMatcher(None, old_keys, new_keys, autojunk=False)
    rows: list[tuple[str, str]] = []
    for group in matcher.get_grouped_opcodes(2):
        rows += [("⋮", "")] * bool(rows)
        for change, i, j, k, m in group:
            if change == "equal":
                rows += [(" ", line) for line in new[k:m]]
            else:
                rows += [*(("-", line) for line in old[i:j]), *(("+", line) for line in new[k:m])]
    signs = [sign for sign, _line in rows]
    if not rows:
        if old == new:
            return note(_("No difference: the two are the same, line for line."))
        return note(_("No difference, apart from the numbers that name values."))
    alt = _(
        "Lines added: {added}. Lines removed: {removed}.",
        added=signs.count("+"),
        removed=signs.count("-"),
    )
    if len(rows) > MOST_DIFF_LINES:
        alt += " " + _("Only the first {count} lines are shown.", count=MOST_DIFF_LINES)
    rows = rows[:MOST_DIFF_LINES]
    texts = dedented([line for _sign, line in rows])
    kinds = {"+": "added", "-": "removed"}
    code = (code_row(kinds.get(s, ""), s, text) for s, text in zip(signs, texts, strict=False))
    return captioned(alt, tag("div.code", code), details=(f"{sign} {line}" for sign, line in rows))


def ir(
    text: str | list[tuple[int | None, str]],
    around: str | None = None,
    context: int = 3,
    source: Iterable[Location] = (),
) -> View:
    """A short excerpt of IR: the lines that match the regular expression `around`, in context.

    Given `compiled.with_lines(stage)` and the `source`, each stretch stands under the Python line
    that made it, and `around` may match that line.
    """
    if not isinstance(text, str | list):
        raise InputError(
            _("This view draws text, not a {kind}.", kind=type(text).__name__),
            _("Pass one stage, such as compiled.hivm."),
        )
    located = [(None, text)] if isinstance(text, str) else text
    every = [(number, line) for number, piece in located for line in _ir_lines(piece)]
    # MLIR writes a loop's location after its closing brace.
    for i in reversed(range(len(every) - 1)):
        if every[i][0] is None and "scf." in every[i][1]:
            every[i] = (every[i + 1][0], every[i][1])
    python: dict[int | None, str] = {at.line: at.text.strip() for at in source}
    hits: set[int] = set()
    wanted, alt = list(range(len(every))), _("Lines of IR: {count}.", count=len(every))
    if around is not None:
        hits = _matches(around, [line for _number, line in every])
        found = hits | _matches(around, [python.get(number, "") for number, _line in every])
        if not found:
            return note(_("No line of this IR matches {pattern}.", pattern=around))
        wanted = [i for i in wanted if i in hits or "memref.cast" not in every[i][1]]
        rank = [row for row, i in enumerate(wanted) if i in found]
        near = {row + step for row in rank for step in range(-context, context + 1)}
        wanted = [i for row, i in enumerate(wanted) if row in near]
        alt = _(
            "Lines that match {pattern}: {count} of {total}.",
            pattern=around,
            count=len(found),
            total=len(every),
        )
    if len(wanted) > MOST_IR_LINES:
        alt += " " + _("Only the first {count} lines are shown.", count=MOST_IR_LINES)
    wanted = wanted[:MOST_IR_LINES]
    texts = dedented([_trimmed(every[i][1]) for i in wanted])
    rows, under = [], None
    for row, (i, line) in enumerate(zip(wanted, texts, strict=False)):
        skipped = every[wanted[row - 1] + 1 : i] if row else []
        if any("memref.cast" not in line for _number, line in skipped):
            rows.append(code_row("", "⋮", ""))
        number = every[i][0]
        if number in python and number != under:
            rows.append(code_row("python", number, python[number]))
            under = number
        rows.append(code_row("hot" if i in hits else "", None if python else i + 1, line))
    trimmed = tag(
        "div.small", _("Locations, layouts, memref.cast and long lists of types may be left out.")
    )
    return captioned(alt, tag("div.code", rows), trimmed, details=texts)


def _matches(around: str, rows: list[str]) -> set[int]:
    """Text that is no regular expression is looked for as it stands."""
    try:
        pattern = re.compile(around)
    except re.error:
        pattern = re.compile(re.escape(around))
    found = {i for i, row in enumerate(rows) if pattern.search(row)}
    # A library call is declared far from where it is used, and the reader wants the use.
    return {i for i in found if "func.func private" not in rows[i]} or found
