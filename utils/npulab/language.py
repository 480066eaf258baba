"""The language of messages. Code holds the English; `locale/zh/*.yml` maps it to Chinese."""

import contextlib
import functools
import os
import re
from collections.abc import Iterator
from pathlib import Path

LANGUAGES = ("en", "zh")
# An environment variable, so that notebook kernels and child processes inherit the choice.
VARIABLE = "NPULAB_LANG"
CATALOGUES = Path(__file__).parent / "locale"
CHINESE = "[\u3000-\u303f\u4e00-\u9fff\uff00-\uffef]"
_SPACED_FIELD = re.compile(
    rf"(?P<before>(?<={CHINESE}) )?\{{(?P<name>\w+)\}}(?P<after> (?={CHINESE}))?"
)


def current() -> str:
    return "zh" if os.environ.get(VARIABLE, "").lower().startswith("zh") else "en"


def use(language: str) -> None:
    if language not in LANGUAGES:
        raise ValueError(f"Unknown language {language!r}. Use one of: {', '.join(LANGUAGES)}.")
    os.environ[VARIABLE] = language


@contextlib.contextmanager
def speaking(language: str | None) -> Iterator[None]:
    """Any choice made inside the block is undone after it."""
    before = current()
    use(language or before)
    try:
        yield
    finally:
        use(before)


@functools.cache
def catalogue(language: str) -> dict[str, str]:
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    entries: dict[str, str] = {}
    for path in sorted((CATALOGUES / language).glob("*.yml")):
        entries.update(yaml.load(path.read_text(encoding="utf-8"), loader) or {})
    return entries


def _(english: str, /, **fields: object) -> str:
    """Translate a literal message and fill in its `{fields}`."""
    language = current()
    if language == "en":
        return english.format(**fields)
    text = catalogue(language).get(english, english)
    return _SPACED_FIELD.sub(lambda field: _snug(field, fields), text).format(**fields)


def _snug(field: re.Match[str], fields: dict[str, object]) -> str:
    """A field is set off by spaces for Latin text. Chinese beside Chinese takes none."""
    value = str(fields.get(field["name"], ""))
    before = "" if re.match(CHINESE, value) else field["before"] or ""
    after = "" if re.match(CHINESE, value[-1:]) else field["after"] or ""
    return f"{before}{{{field['name']}}}{after}"


def sentences(*parts: str) -> str:
    """Chinese sentences follow each other with no space."""
    return "".join(p if p.endswith("。") else f"{p} " for p in parts if p).rstrip()
