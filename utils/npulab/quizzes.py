"""The questions that end a chapter, read from `data/quizzes/NAME.yml`."""

from dataclasses import dataclass
from pathlib import Path

import yaml

from npulab import language
from npulab.errors import InputError
from npulab.language import _

FOLDER = Path(__file__).parent / "data" / "quizzes"


@dataclass(frozen=True)
class Choice:
    say: str
    why: str
    right: bool


@dataclass(frozen=True)
class Question:
    ask: str
    choices: tuple[Choice, ...]


def names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.yml"))


def questions(name: str) -> list[Question]:
    """In the current language."""
    if name not in names():
        raise InputError(
            _("There is no quiz called {name!r}.", name=name),
            _("The quizzes are: {names}.", names=", ".join(names())),
        )
    lang = language.current()
    return [
        Question(
            entry["ask"][lang],
            tuple(
                Choice(each["say"][lang], each["why"][lang], each.get("right", False))
                for each in entry["choices"]
            ),
        )
        for entry in yaml.safe_load((FOLDER / f"{name}.yml").read_text(encoding="utf-8"))
    ]
