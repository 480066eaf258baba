"""What a learner has passed and how many hints they have seen, kept in their workspace.

A grade is kept with the digest of the answer that earned it, and shown only while that is saved.
"""

import ast
import contextlib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from npulab.course import records
from npulab.course.labs import marking, statements, work
from npulab.course.labs.catalogue import Exercise
from npulab.course.labs.verdicts import PASSING, Result, status_label
from npulab.course.labs.work import Attempt, Found
from npulab.language import _

FOLDER = ".npulab"
# For each exercise, so that an undone edit gets its grade back.
MOST_CHECKS = 40
# In place of a digest: the first release kept some passes without saying of what.
_UNKNOWN_ANSWER = "unknown"

Entry = dict[str, Any]


@dataclass(frozen=True)
class Standing:
    # A grade, "unchecked", "not-started", or "error" for a notebook that cannot be read.
    status: str
    # From the workspace.
    path: str
    # The grade that passed before the check became stricter.
    earlier: str | None = None
    # A pass is on record, and only a new check can tell whether the saved work earns it.
    doubtful: bool = False


def find_workspace(start: Path) -> Path | None:
    start = start.resolve()
    for folder in (start, *start.parents):
        lost_its_record = (folder / FOLDER).is_dir() and (folder / "labs").is_dir()
        if lost_its_record or (folder / FOLDER / "workspace.json").is_file():
            return folder
    return None


def read(workspace: Path) -> dict[str, Entry]:
    path = workspace / FOLDER / "progress.json"
    entries = records.read(path, exercises=dict)["exercises"] if path.exists() else {}
    return {name: entry for name, entry in entries.items() if isinstance(entry, dict)}


def update(workspace: Path, exercise: Exercise, change: Callable[[Entry], Entry]) -> str | None:
    """Gives a warning if the workspace is full or read-only, which must not cost the verdict."""
    import filelock

    try:
        # Several notebooks may be open, each with a kernel of its own.
        with filelock.FileLock(workspace / FOLDER / "progress.lock"):
            entries = read(workspace)
            entry = entries.get(exercise.name, {})
            entries[exercise.name] = entry | change(entry)
            records.write(workspace / FOLDER / "progress.json", {"exercises": entries})
    except OSError as error:
        return _(
            "Your progress was not saved, because {path} cannot be written ({cause}). Free some "
            "space or make it writable, and check again.",
            path=workspace / FOLDER,
            cause=error.strerror,
        )
    return None


def record(workspace: Path, found: Found, results: Mapping[str, Result]) -> str | None:
    """`results` are by the digest of what was checked."""
    return update(workspace, found.exercise, lambda entry: with_results(found, entry, results))


def with_results(found: Found, entry: Entry, results: Mapping[str, Result]) -> Entry:
    checks = {key: one for key, one in _checks(found, entry).items() if key not in results}
    if any(attempt.digest in results for attempt in found.to_check):
        checks.pop(_UNKNOWN_ANSWER, None)
    for digest, result in results.items():
        grade, ratio = marking.outcome_of(result)
        checks[digest] = {"grade": grade, "ratio": ratio, "revision": found.exercise.revision}
    # Those of the saved answers are the last to go.
    saved = {attempt.digest for attempt in found.everything}
    kept = sorted(checks.items(), key=lambda item: item[0] in saved)[-MOST_CHECKS:]
    last = work.best(list(results), lambda digest: marking.outcome_of(results[digest]))
    changed = {"grade": results[last].grade, "digest": last, "checks": dict(kept)}
    earlier = _earlier(found, entry)
    return entry | changed | ({"earlier": earlier} if earlier else {})


def pin(workspace: Path, found: Found) -> None:
    """Before a notebook is rewritten: the first release's digest would no longer match it."""
    if "grade" in read(workspace).get(found.exercise.name, {}):
        update(workspace, found.exercise, lambda entry: {"checks": _checks(found, entry)})


def _checks(found: Found, entry: Entry) -> dict[str, Entry]:
    if isinstance(entry.get("checks"), dict):
        return {key: one for key, one in entry["checks"].items() if _is_sound(one)}
    # The first release kept one grade, with a digest of the whole notebook and of no module.
    check = {"grade": entry.get("grade"), "ratio": None, "revision": 1}
    if not _is_sound(check):
        return {}
    for attempt in found.everything:
        answer = attempt.answer
        plain = not (answer.modules or answer.selection(found.exercise.names).experiments)
        if plain and not attempt.above_check and entry.get("digest") == _released_digest(attempt):
            return {attempt.digest: check}
    return {_UNKNOWN_ANSWER: check} if check["grade"] in PASSING else {}


def _is_sound(check: object) -> bool:
    return (
        isinstance(check, dict)
        and isinstance(check.get("revision"), int)
        and isinstance(check.get("ratio"), int | float | None)
        and check.get("grade") in (*PASSING, "fail")
    )


def _released_digest(attempt: Attempt) -> str:
    def normal(text: str) -> str:
        for python in (text, re.sub(r"^( *)[%!]\S.*$", r"\1pass", text, flags=re.MULTILINE)):
            with contextlib.suppress(SyntaxError, ValueError, RecursionError):
                return ast.unparse(ast.parse(python))
        return text

    return statements.hashed("".join(map(normal, attempt.answer.cells.values())))


def _is_outdated(found: Found, check: Entry) -> bool:
    return check["grade"] in PASSING and bool(check["revision"] < found.exercise.revision)


def _earlier(found: Found, entry: Entry) -> str | None:
    grades = [one["grade"] for one in _checks(found, entry).values() if _is_outdated(found, one)]
    passes = [grade for grade in (entry.get("earlier"), *grades) if grade in PASSING]
    return max(passes, key=PASSING.index, default=None)


def standing(found: Found, entry: Entry) -> Standing:
    checks, saved, earlier = _checks(found, entry), found.to_check, _earlier(found, entry)
    if not saved:
        if found.unreadable:
            return Standing("error", found.unreadable[0].path, earlier)
        return Standing("not-started", found.exercise.notebook, earlier)
    valid = {key: one for key, one in checks.items() if not _is_outdated(found, one)}
    known = [(attempt, valid[attempt.digest]) for attempt in saved if attempt.digest in valid]
    unchecked = [attempt for attempt in saved if attempt.digest not in valid]
    if known:
        taken, check = work.best(known, lambda one: (one[1]["grade"], one[1].get("ratio")))
        if check["grade"] in PASSING or not unchecked:
            return Standing(check["grade"], taken.path, earlier)
    if found.attempts:
        doubtful = _UNKNOWN_ANSWER in checks or any(one.digest in checks for one in unchecked)
        return Standing("unchecked", unchecked[0].path, earlier, doubtful)
    passed_once = any(check["grade"] in PASSING for check in checks.values())
    return Standing("unchecked" if passed_once else "not-started", unchecked[0].path, earlier)


def described(found: Found, now: Standing) -> str:
    """The status in words, with where the work is if it is not in its own notebook."""
    words = [status_label(now.status)]
    if now.doubtful:
        words = [_("passed before the upgrade; `npulab check` checks it again")]
    if now.status == "error" or now.path != found.exercise.notebook:
        words.append(now.path)
    if now.earlier and now.status not in PASSING and not now.doubtful:
        words.append(
            _(
                "your grade before this check became stricter: {grade}",
                grade=status_label(now.earlier),
            )
        )
    return "  ".join([words[0], *(f"({word})" for word in words[1:])])
