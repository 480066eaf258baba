"""Makes the starter from the solution's markers, and the solution without them.

# SOLUTION                     BLOCK = 8192  # STARTER: BLOCK = 128
lines of the solution
# STARTER                      (optional; without it the starter has a gap)
# lines of the starter, commented out
# END
"""

import ast
import re

from npulab.language import _

_BLOCK = re.compile(
    r"^(?P<indent> *)# SOLUTION\n(?P<solution>.*?)"
    r"(?:^ *# STARTER\n(?P<starter>.*?))?^ *# END\n",
    re.MULTILINE | re.DOTALL,
)
_LINE = re.compile(r"^(?P<indent> *)(?P<solution>\S.*?) +# STARTER: (?P<starter>.*)$", re.MULTILINE)
_MARKER = re.compile(r"# (SOLUTION|STARTER|END)\b")
_FOR_THE_FORMATTER = re.compile(r" +# fmt: skip$", re.MULTILINE)
_CELL = re.compile(r"^# %%.*\n", re.MULTILINE)


def solution_of(marked: str) -> str:
    return _finished(_LINE.sub(r"\g<indent>\g<solution>", _BLOCK.sub(r"\g<solution>", marked)))


def starter_of(marked: str) -> str:
    def replace(block: re.Match[str]) -> str:
        if block["starter"] is not None:
            return re.sub(r"^( *)# ?", r"\1", block["starter"], flags=re.MULTILINE)
        gap = _("Your code here. Lines in ours: {count}.", count=_count(block["solution"]))
        comment = f"{block['indent']}# {gap}\n"
        rest = marked[: block.start()] + marked[block.end() :]
        return comment if _parses(rest) else f"{comment}{block['indent']}pass\n"

    return _finished(_LINE.sub(r"\g<indent>\g<starter>", _BLOCK.sub(replace, marked)))


def changed_lines(marked: str) -> int:
    """How many lines of the solution the starter lacks."""
    in_blocks = sum(_count(block["solution"]) for block in _BLOCK.finditer(marked))
    return in_blocks + len(_LINE.findall(marked))


def cells_of(source: str) -> list[str]:
    """A line `# %%` starts a new cell of the notebook."""
    return [cell.strip("\n") for cell in _CELL.split(source) if cell.strip()]


def _count(code: str) -> int:
    return sum(not line.lstrip().startswith("#") for line in code.splitlines() if line.strip())


def _parses(source: str) -> bool:
    try:
        ast.parse(source)
    except SyntaxError:
        return False
    return True


def _finished(source: str) -> str:
    stray = _MARKER.search(source)
    if stray:
        raise ValueError(f"The marker {stray[0]!r} is out of place; see docs/labs.md.")
    return _FOR_THE_FORMATTER.sub("", source)
