"""Code on the page: source with its cost, a change as a diff, an excerpt of IR."""

from __future__ import annotations

import difflib
import inspect
import itertools
import re
import textwrap
from typing import Any

from markupsafe import Markup

from npulab.diagnose.pipes import pipe_label
from npulab.errors import InputError
from npulab.language import _
from npulab.results import LineCost, Location, Profile
from npulab.views import parts, units
from npulab.views.markup import View, bar, captioned, join, legend, note, tag

MOST_IR_LINES = 40
MOST_DIFF_LINES = 80
MOST_COSTLY_LINES = 30

_TOKENS = re.compile(
    r"(?P<comment>(?:^|\s)(?:#\s|//).*)"
    r"|(?P<call>\b(?:tl|tt|hivm|hfusion|linalg|arith|math|memref|tensor|scf|func)\.[\w.]+|@\w+)"
    r"|(?P<keyword>\b(?:def|for|in|if|else|elif|while|return)\b)"
)
_LOCATION = re.compile(r"\s*loc\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)")
_IR_NOISE = (
    (re.compile(r", strided<\[[^\]]*\](?:, offset: [^>]+)?>"), ""),
    (re.compile(r"#hivm\.address_space<(\w+)>"), r"\1"),
    (re.compile(r" attributes \{.*\}(?= \{$|$)"), ""),
    (re.compile(r"^(\s*(?:func|tt)\.func [^(]*)\(.{80,}\)(?= \{$|$)"), r"\1(…)"),
    (re.compile(r"(\bcall @.*?\)) : \(.*"), r"\1"),
)


def _coloured(text: str) -> Markup:
    pieces: list[str] = []
    done = 0
    for token in _TOKENS.finditer(text):
        pieces += [text[done : token.start()], tag(f"span.{token.lastgroup}", token[0])]
        done = token.end()
    return join(pieces, text[done:])


def _code_row(kind: str, gutter: object, text: str, *before: Markup) -> Markup:
    """A line that wraps keeps its indentation."""
    indent = len(text) - len(text.lstrip())
    style = f"padding-left:{indent + 2}ch"
    code = tag("span.text", _coloured(text.lstrip()), style=style)
    return tag(f"div.{kind}", before, tag("span.gutter", gutter), code)


def lines(result: parts.Result) -> View:
    """The kernel's source, with the pipe time that each line causes on one core."""
    return parts.each_launch(result, _lines)


def _lines(profile: Profile) -> View:
    costs = {(cost.file, cost.line): cost for cost in profile.lines if cost.time_us > 0}
    if not costs:
        return parts.lacks(profile, _("cost per line"))
    ranked = sorted(costs.values(), key=lambda cost: -cost.time_us)
    hottest, total = ranked[0], sum(cost.time_us for cost in ranked)
    source = {(at.file, at.line): at for at in profile.source}
    # A simulator's table also holds lines whose text we do not have.
    for cost in ranked[:MOST_COSTLY_LINES]:
        name = Location(cost.file, cost.line).short_file
        source.setdefault((cost.file, cost.line), Location(cost.file, cost.line, name))
    rows = [
        _code_row(
            "hot" if costs.get(key) is hottest else "",
            at.line,
            at.text,
            _cost(costs.get(key), hottest),
        )
        for key, at in source.items()
    ]
    alt = _(
        "Line {line} costs most: {time} ({source}), {share} of all pipe time.",
        line=hottest.line,
        time=units.time(hottest.time_us),
        source=parts.provenance(profile),
        share=units.share(hottest.time_us / total),
    )
    pipes = parts.in_pipe_order(pipe for cost in ranked for pipe in cost.pipes)
    return captioned(
        alt,
        parts.heading(_("Cost per line"), profile),
        tag("div.code", rows),
        legend((parts.pipe_colour(pipe), pipe_label(pipe)) for pipe in pipes),
        tag(
            "div.small",
            _("Busy time on one core. Pipes overlap, so the sum can pass the duration."),
        ),
        parts.conditions(profile),
        details=(
            f"{units.time(costs[key].time_us):>10} {at.line:>4} {at.text}"
            for key, at in source.items()
            if key in costs
        ),
    )


def _cost(cost: LineCost | None, hottest: LineCost) -> Markup:
    if cost is None:
        return tag("span.cost")
    split = cost.pipes or {"": cost.time_us}
    fill, start = [], 0.0
    for pipe in parts.in_pipe_order(split):
        width = split[pipe] / hottest.time_us
        tip = f"{pipe_label(pipe)} {units.time(split[pipe])}"
        fill.append(bar(start, width, parts.pipe_colour(pipe), title=tip))
        start += width
    time = units.time(cost.time_us) if cost.time_us >= 0.1 else f"{cost.time_us:.3f} µs"
    return tag("span.cost", tag("span.number", time), tag("span.track", fill))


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
        return [_trimmed(row) for row in rows], [
            re.sub(r"%[\w-]*?\d+\b(?<=\d)", _unnumbered, r) for r in rows
        ]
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
    texts = _dedented([line for _sign, line in rows])
    kinds = {"+": "added", "-": "removed"}
    code = (_code_row(kinds.get(s, ""), s, text) for s, text in zip(signs, texts, strict=False))
    return captioned(alt, tag("div.code", code), details=(f"{sign} {line}" for sign, line in rows))


def _dedented(texts: list[str]) -> list[str]:
    return textwrap.dedent("\n".join(texts)).split("\n")


def ir(text: str, around: str | None = None, context: int = 3) -> View:
    """A short excerpt of IR: the lines that match the regular expression `around`, in context."""
    if not isinstance(text, str):
        raise InputError(
            _("This view draws text, not a {kind}.", kind=type(text).__name__),
            _("Pass one stage, such as compiled.hivm."),
        )
    every = _ir_lines(text)
    if around is None:
        hits, wanted = set(), list(range(len(every)))
        alt = _("Lines of IR: {count}.", count=len(every))
    else:
        try:
            pattern = re.compile(around)
        except re.error:
            pattern = re.compile(re.escape(around))
        # A library call is declared far from where it is used, which is what the reader wants.
        matches = {i for i, line in enumerate(every) if pattern.search(line)}
        hits = {i for i in matches if "func.func private" not in every[i]} or matches
        if not hits:
            return note(_("No line of this IR matches {pattern}.", pattern=around))
        near = {i + step for i in hits for step in range(-context, context + 1)}
        wanted = sorted(near & set(range(len(every))))
        alt = _(
            "Lines that match {pattern}: {count} of {total}.",
            pattern=around,
            count=len(hits),
            total=len(every),
        )
    if len(wanted) > MOST_IR_LINES:
        alt += " " + _("Only the first {count} lines are shown.", count=MOST_IR_LINES)
    wanted = wanted[:MOST_IR_LINES]
    texts = _dedented([_trimmed(every[i]) for i in wanted])
    rows = []
    for (previous, i), line in zip(itertools.pairwise([None, *wanted]), texts, strict=False):
        assert i is not None
        if previous is not None and i > previous + 1:
            rows.append(_code_row("", "⋮", ""))
        rows.append(_code_row("hot" if i in hits else "", i + 1, line))
    trimmed = tag("div.small", _("Locations, layouts and long lists of types are left out."))
    return captioned(alt, tag("div.code", rows), trimmed, details=texts)
