"""Who has the fastest answer to each speed exercise, and what the others can learn from it."""

import collections
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from npulab.course.labs.catalogue import Exercise
from npulab.course.labs.traits import Traits, advantages
from npulab.figures import wording
from npulab.language import _
from npulab.model import accuracy
from npulab.results import provenance_label

RANKED_KINDS = ("speed", "mystery", "capstone")


@dataclass(frozen=True)
class Entry:
    """One learner's timed answer. `result` is the check's JSON."""

    learner: str
    nickname: str
    result: dict[str, Any]

    @property
    def time_us(self) -> float:
        return float(self.result["timing"]["time_us"])

    @property
    def conditions(self) -> tuple[str, str]:
        """Times that differ in these cannot be compared."""
        return self.result["timing"]["provenance"], self.result["chip"]

    def is_by_the_author_of(self, other: "Entry") -> bool:
        """Two learners may have one name, but hardly one nickname too."""
        same = (self.learner, self.nickname) == (other.learner, other.nickname)
        return same and bool(self.nickname)

    @property
    def traits(self) -> Traits | None:
        """A mark of the first release has none."""
        return (
            Traits(**{"busy_us": {}, **self.result["traits"]}) if "traits" in self.result else None
        )


@dataclass(frozen=True)
class Board:
    exercise: Exercise
    provenance: str
    chip: str
    # The fastest first, each with its rank. Ties share one.
    places: list[tuple[int, Entry]]

    @property
    def method(self) -> str:
        source = provenance_label(self.provenance)
        if self.provenance == "measured":
            return _("Times: {source}, on the {chip}.", source=source, chip=self.chip)
        return _(
            "Times: {source}, for the {chip}. Answers tie with the first of their rank while they "
            "are within the model's error of it, which is {factor} or more.",
            source=source,
            chip=self.chip,
            factor=wording.factor(min(_error_factor(entry) for _rank, entry in self.places)),
        )

    def table(self, name_of: Callable[[Entry], str]) -> dict[str, Any]:
        """All that a page is given of the board, so it can show no name but those of `name_of`."""
        source = provenance_label(self.provenance)
        tied = collections.Counter(rank for rank, _entry in self.places)
        rows = [
            (
                _("{rank} (tie)", rank=rank) if tied[rank] > 1 else rank,
                name_of(entry),
                wording.time(entry.time_us),
                wording.factor(entry.result["timing"]["ratio"]),
            )
            for rank, entry in self.places
        ]
        figures = [wording.marked(what, source) for what in (_("Time"), _("Speed against ours"))]
        return {
            "title": self.exercise.prose.title,
            "name": f"{self.exercise.lab}/{self.exercise.name}",
            "headings": [_("Rank"), _("Learner"), *figures],
            "rows": rows,
            "method": self.method,
        }


def public_name(entry: Entry) -> str:
    return entry.nickname or _("(no name chosen)")


def full_name(entry: Entry) -> str:
    return wording.marked(entry.learner, entry.nickname) if entry.nickname else entry.learner


def is_ranked(exercise: Exercise) -> bool:
    return not exercise.questions and exercise.spec.kind in RANKED_KINDS


def _error_factor(entry: Entry) -> float:
    if entry.conditions[0] == "measured":
        return 1
    return entry.traits.error_factor if entry.traits else accuracy.load().band_factor


def _tied(first: Entry, other: Entry) -> bool:
    return other.time_us <= first.time_us * max(_error_factor(first), _error_factor(other))


def _ranked(entries: list[Entry]) -> list[tuple[int, Entry]]:
    places: list[tuple[int, Entry]] = []
    # Equal times go by nickname: the order of real names would give them away.
    for entry in sorted(entries, key=lambda entry: (entry.time_us, entry.nickname)):
        if any(entry.is_by_the_author_of(faster) for _rank, faster in places):
            continue
        rank = places[-1][0] if places else 0
        tied = bool(places) and _tied(places[rank - 1][1], entry)
        places.append((rank if tied else len(places) + 1, entry))
    return places


def boards(exercise: Exercise, entries: Iterable[Entry]) -> list[Board]:
    """Only a pass is ranked, since only its timed launches were also run for their values."""
    alike = collections.defaultdict(list)
    for entry in entries:
        if entry.result["passed"]:
            alike[entry.conditions].append(entry)
    return [Board(exercise, *key, _ranked(alike[key])) for key in sorted(alike)]


def feedback(entry: Entry, among: Iterable[Board]) -> list[str]:
    """Names nobody, and shows no code."""
    board = next((b for b in among if (b.provenance, b.chip) == entry.conditions), None)
    if board is None:
        return []
    fastest = board.places[0][1]
    rank = next((rank for rank, placed in board.places if placed.result is entry.result), None)
    lines = [_("Rank {rank} of {count}.", rank=rank, count=len(board.places))] if rank else []
    if entry.time_us <= fastest.time_us:
        return [*lines, _("No answer in the class that passes is faster than yours.")]
    lines.append(
        _(
            "The fastest answer in the class takes {time}, and yours {factor} as long.",
            time=wording.timed(fastest.time_us, provenance_label(board.provenance)),
            factor=wording.factor(entry.time_us / fastest.time_us),
        )
    )
    if _tied(fastest, entry):
        lines.append(_("That is within the model's error: on a board, yours might be the faster."))
    if not (fastest.traits and entry.traits):
        return lines
    found = advantages(fastest.traits, entry.traits)
    if not found:
        nothing = _(
            "Its launches, blocks, traffic and pipes' work are close to yours. What is left is "
            "the size of the tiles, and how well the pipes overlap."
        )
        return [*lines, nothing]
    return [*lines, _("What its compiled program does better:"), *(f"- {one}" for one in found)]
