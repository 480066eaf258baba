"""What a hand-in holds: whose it is, and the answers to check. Runs none of the learner's code."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from npulab import language
from npulab.course import records, updates, workspace
from npulab.course.grading import names, trees
from npulab.course.grading.arrivals import HandIn
from npulab.course.labs import statements, work
from npulab.course.labs.work import Attempt, Found, Work
from npulab.errors import InputError
from npulab.figures import wording
from npulab.language import _, sentences

MOST_NOTES, LONGEST_NAME = 20, 100


@dataclass(frozen=True)
class Submission:
    # Its path in the class's folder, through any archives. No two have the same.
    name: str
    learner: str
    lang: str | None = None
    # Why nothing of it could be graded.
    problem: str = ""
    # For the instructor, on what in it could not be read.
    notes: list[str] = field(default_factory=list)
    # Of its answers, by which it is known again under another name.
    digest: str = ""
    # What the learner chose to be called before the class. Empty: not to be shown.
    nickname: str = ""


@dataclass(frozen=True)
class Candidate:
    """One answer to an exercise, as plain data."""

    # Of all that its feedback depends on.
    text_digest: str
    # To go under its verdicts if it is the one that counts, in the learner's language.
    notes_if_passed: list[str]
    notes_if_failed: list[str]


@dataclass(frozen=True)
class Inventory:
    submission: Submission
    # By exercise, in the order of `Found.attempts`.
    candidates: dict[str, list[Candidate]] = field(default_factory=dict)
    # By exercise, what is said of its notebooks that cannot be read.
    unreadable: dict[str, str] = field(default_factory=dict)

    @staticmethod
    def from_json(data: dict[str, Any]) -> "Inventory":
        listed = {name: [Candidate(**c) for c in some] for name, some in data["candidates"].items()}
        return Inventory(Submission(**data["submission"]), listed, data["unreadable"])


def work_of(hand_in: HandIn) -> Work:
    return work.survey(trees.Files(hand_in.tree))


def refused(hand_in: HandIn, problem: str) -> Inventory:
    return Inventory(
        Submission(hand_in.name, printable(hand_in.learner)[:LONGEST_NAME], problem=problem)
    )


def inventory(hand_in: HandIn) -> Inventory:
    if hand_in.problem:
        return refused(hand_in, hand_in.problem)
    notes = _not_opened(hand_in)
    try:
        manifest = _record(hand_in, trees.MANIFEST, notes, learner=str)
        record = _record(hand_in, trees.WORKSPACE_RECORD, [])
    except InputError as error:
        return refused(hand_in, error.message)
    saved = work_of(hand_in)
    notes += map(str, saved.unreadable)
    said = (manifest.get("lang"), record.get("lang"), saved.lang)
    lang = next((one for one in said if one in language.LANGUAGES), None)
    problem = "" if saved.files else sentences(*notes[:3]) or _("It holds no lab notebook.")
    notes += _doubts(hand_in, saved)
    digests = [(f.exercise.name, sorted(one.digest for one in f.attempts)) for f in saved]
    signed = manifest.get("learner", "")
    if not signed or (names.is_a_shared_login(signed) and names.is_somebodys(hand_in.learner)):
        signed = hand_in.learner
    learner = printable(signed)[:LONGEST_NAME]
    digest = statements.hashed(repr([pair for pair in digests if pair[1]]))
    chosen = (manifest or record).get("nickname")
    nickname = chosen.strip() if isinstance(chosen, str) and workspace.is_nickname(chosen) else ""
    notes = [] if problem else notes[:MOST_NOTES]
    submission = Submission(hand_in.name, learner, lang, problem, notes, digest, nickname)
    with language.speaking(lang):
        return Inventory(
            submission,
            {f.exercise.name: [_candidate(f, one) for one in f.attempts] for f in saved},
            {f.exercise.name: "\n".join(map(str, f.unreadable[:MOST_NOTES])) for f in saved},
        )


def _candidate(found: Found, attempt: Attempt) -> Candidate:
    answer = attempt.answer
    texts = [answer.cells, {name: vars(module) for name, module in answer.modules.items()}]
    digest = statements.hashed(json.dumps([attempt.digest, texts], sort_keys=True))
    return Candidate(digest, found.notes(attempt, True), found.notes(attempt, False))


def _doubts(hand_in: HandIn, saved: Work) -> Iterator[str]:
    """Where another learner's work may have been taken for this one's, or passed over."""
    for found in saved:
        paths = sorted({attempt.path for attempt in found.attempts})
        # Each of these is in a workspace of its own.
        homes = {
            path.removeprefix(f"{updates.OFFERED}/")
            for path in paths
            if path.endswith(found.exercise.notebook)
        }
        if len(paths if hand_in.is_guessed else homes) > 1:
            yield _("These were taken as one learner's: {names}.", names=wording.enumerated(paths))
    for path in filter(trees.is_archive, trees.Files(hand_in.tree)):
        yield _("{path} is inside a workspace, so it was not opened.", path=path)


def _not_opened(hand_in: HandIn) -> list[str]:
    leaves = hand_in.tree.leaves()
    return [f"{path}: {leaf.reason}" for path, leaf in leaves if isinstance(leaf, trees.Refused)]


def _record(hand_in: HandIn, name: str, notes: list[str], **fields: type) -> dict[str, Any]:
    """A damaged one costs no mark."""
    files = trees.Files(hand_in.tree)
    paths = (path for path in files if f"/{path}".endswith(f"/{name}"))
    try:
        path = min(paths, key=lambda path: (path.count("/"), path), default=None)
        return records.parse(files[path], path, **fields) if path else {}
    except records.Damaged as error:
        notes.append(error.message)
        return {}


def printable(name: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in name)
