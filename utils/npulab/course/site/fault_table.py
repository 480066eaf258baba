"""The fault table as data for `static/faults.js`, which finds a pasted log's entry."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from npulab import explain, faults, language
from npulab.course import content
from npulab.course.site.js_patterns import translate
from npulab.explain import log_lines
from npulab.system import line_search
from npulab.system.text import width

# In characters. A text box with more than this makes the page slow.
LONGEST_LOG = 1_000_000
# In columns. Fewer words than these could stand in any text.
SHORTEST_QUOTE = 14


def _messages(node: ast.AST) -> list[str]:
    calls = (call for call in ast.walk(node) if isinstance(call, ast.Call))
    said = (call.args[0] for call in calls if getattr(call.func, "id", "") == "_")
    return [str(text.value) for text in said if isinstance(text, ast.Constant)]


def _own_messages() -> Iterator[tuple[str, str]]:
    """Each fault that an error of npulab's names, with the English words of that error."""
    sources = (path.read_text(encoding="utf-8") for path in content.PACKAGE.rglob("*.py"))
    nodes = (node for text in sources if 'fault="' in text for node in ast.walk(ast.parse(text)))
    for function in (node for node in nodes if isinstance(node, ast.FunctionDef)):
        for call in (node for node in ast.walk(function) if isinstance(node, ast.Call)):
            for keyword in call.keywords:
                if keyword.arg == "fault" and isinstance(keyword.value, ast.Constant):
                    # A message that is not written in the call is put together before it.
                    in_call = call.args and _messages(call.args[0])
                    texts = _messages(call) if in_call else _messages(function)
                    yield from ((str(keyword.value.value), text) for text in texts)


def _quote(message: str) -> tuple[str, ...]:
    """The text between its fields: the longest piece, or all of them if that one is short."""
    pieces = tuple(filter(None, map(str.strip, re.split(r"\{[^}]*\}", message))))
    longest = max(pieces, key=width, default="")
    return (longest,) if width(longest) >= SHORTEST_QUOTE else pieces


def _quotes() -> dict[str, list[tuple[str, ...]]]:
    """Words that npulab prints, in either language, for one fault and in no other message."""
    chinese, own = language.catalogue("zh"), list(_own_messages())
    own += [(fault.id, text) for fault in faults.all_faults() for text in fault.says]
    said = [*own, *((name, chinese.get(text, text)) for name, text in own)]
    unnamed = chinese.keys() - {text for _name, text in own}
    others = [*unnamed, *(chinese[text] for text in unnamed)]
    for lang in language.LANGUAGES:
        with language.speaking(lang):
            said += [(f.id, re.split(r"\. |。", f.cause)[0]) for f in faults.all_faults()]
    owners = defaultdict(set)
    for name, text in said:
        quote = _quote(text)
        alike = (other for other in others if quote[0] in other)
        if width("".join(quote)) >= SHORTEST_QUOTE and not any(
            all(piece in other for piece in quote) for other in alike
        ):
            owners[quote].add(name)
    quotes = defaultdict(list)
    for quote, names in sorted(owners.items()):
        if len(names) == 1:
            quotes[names.pop()].append(quote)
    return quotes


def table() -> dict[str, Any]:
    search, quotes, known = faults.search(), _quotes(), faults.all_faults()
    rows = [
        {
            "id": fault.id,
            "pattern": (text := search.patterns.get(fault.id)) and translate(re.compile(text)),
            "words": sorted(search.words.get(fault.id, ())),
            "lastResort": fault.is_marked("last_resort"),
            "beside": [main.id for main in known if faults.goes_beside(fault, main)],
            "oneCause": fault.area in explain.ONE_CAUSE and fault.area,
            "quotes": quotes.get(fault.id, []),
        }
        for fault in known
    ]
    return {
        "faults": rows,
        "patterns": {name: translate(pattern) for name, pattern in log_lines.PATTERNS.items()},
        "stretch": line_search.STRETCH,
        "overlap": line_search.OVERLAP,
        "longestLog": LONGEST_LOG,
    }
