"""Source locations in MLIR text.

Each function is compiled as line 1 of a stand-in file, so that a cached result serves the same
code wherever it stands. `restore` puts the learner's files and lines back.
"""

import re

from npulab.launching.launch import Launch
from npulab.results import Location

# A module's lines, each beside the learner's line that caused it.
Ir = list[tuple[Location | None, str]]

_STAND_IN = re.compile(r'"?npulab_function_(\d+)\.py"?:(\d+)')
_ALIAS = re.compile(r"^(#loc\d*) = loc\((.*)\)$", re.MULTILINE)
_TRAILING_LOCATION = re.compile(
    r' ?\bloc\((?:"[^"]*"|[^()"]|\((?:"[^"]*"|[^()"]|\([^()]*\))*\))*\)'
)


def stand_in_file(number: int) -> str:
    return f"npulab_function_{number}.py"


def quotable(file: str) -> str:
    """A file's name as it can stand between quotes in MLIR."""
    return file.replace("\\", "/").replace('"', "'")


def place(launch: Launch, function: int, line: int) -> Location:
    source = launch.functions[function]
    texts = source.text.splitlines()
    index = min(max(line, 1), len(texts)) - 1
    return Location(source.file, source.first_line + index, texts[index])


def restore(text: str, launch: Launch) -> str:
    def real(match: re.Match[str]) -> str:
        at = place(launch, int(match[1]), int(match[2]))
        return f'"{quotable(at.file)}":{at.line}'

    return _STAND_IN.sub(real, text)


def places_in(text: str, launch: Launch) -> list[Location]:
    """The learner's lines that a text names, in order: a callee comes before its caller."""
    return [place(launch, int(number), int(line)) for number, line in _STAND_IN.findall(text)]


def locate_lines(module: str, launch: Launch) -> Ir:
    """Each line of a module without its location, beside the learner's line that caused it."""
    aliases = dict(_ALIAS.findall(module))

    def expand(text: str) -> str:
        return re.sub(r"#loc\d*", lambda alias: expand(aliases.get(alias[0], "")), text)

    lines = [line for line in _ALIAS.sub("", module).splitlines() if line]
    return [
        (next(iter(places_in(expand(line), launch)), None), _TRAILING_LOCATION.sub("", line))
        for line in lines
    ]


def without_locations(module: str) -> str:
    return _TRAILING_LOCATION.sub("", _ALIAS.sub("", module)).strip() + "\n"
