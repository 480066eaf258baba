"""Sorts what lies in a class's folder into hand-ins, one a learner, and a reason for the rest.

Two things whose names may be those of two learners get a row each: to join them could give one
learner another's marks.
"""

import collections
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from npulab.course import updates
from npulab.course.grading import names, trees
from npulab.course.grading.trees import Node, Refused, Tree, Unused
from npulab.course.labs import answers, catalogue, folders, work
from npulab.errors import InputError
from npulab.language import _

_CHECKED = re.compile(rb"""npulab\.check\(\\?["'](\w+)""")
_DEFINED = re.compile(rb"(?m)^(?:def )?(\w+) *[(=]")


@dataclass(frozen=True)
class HandIn:
    # Its path in the class's folder, through any archives.
    name: str
    # As far as that path tells.
    learner: str
    tree: Tree
    problem: str = ""
    # Only its files' names say that it is one learner's.
    is_guessed: bool = False


@dataclass(frozen=True)
class Skipped:
    name: str
    reason: str


@dataclass
class _Learners(Tree):
    """All that a platform says is one learner's."""

    learner: str = ""


def sort(folder: Path, scratch: Path, output: Path) -> tuple[list[HandIn], list[Skipped]]:
    """`folder` may be the archive that a platform gave."""
    if not folder.is_dir() and not (folder.is_file() and trees.is_archive(folder.name)):
        raise InputError(
            _("{path} is not a folder.", path=folder), _("Name the folder of submissions.")
        )
    top, listed = Tree(), sorted(folder.iterdir()) if folder.is_dir() else [folder]
    sorted_out: list[HandIn | Skipped] = []
    for number, path in enumerate(listed):
        if folders.is_clutter(path.name) or path.resolve() == output:
            continue
        parts, reader = (
            trees.parts_of(path.name) or ["_"],
            trees.Reader(scratch / f"{number}", output),
        )
        if (path / "gradebook.csv").is_file() and (path / "class.html").is_file():
            sorted_out.append(Skipped(parts[-1], _("It holds the results of an earlier run.")))
        else:
            top.add(parts, _opened(parts[-1], reader.on_disk(path.absolute()), reader, 0))
    if (folder / trees.WORKSPACE_RECORD).is_file():
        top = _as_a_workspace(top, folder)
    sorted_out += _each(_by_platform(top), "")
    hand_ins = [one for one in sorted_out if isinstance(one, HandIn)]
    skipped = [one for one in sorted_out if isinstance(one, Skipped)]
    if not hand_ins:
        reasons = (f"\n  {one.name}: {one.reason}" for one in skipped[:10])
        raise InputError(
            _("{path} holds no submission.", path=folder) + "".join(reasons),
            _("Put there the zip that each learner made with `npulab pack`."),
        )
    return hand_ins, skipped


def _as_a_workspace(top: Tree, folder: Path) -> Tree:
    """For a class's folder that is itself a workspace. Hand-ins may have been put into it."""
    own = Tree({trees.WORKSPACE_RECORD: folder.absolute() / trees.WORKSPACE_RECORD})
    rows = Tree({folders.readable(folder.resolve().name): own})
    for name, node in top.children.items():
        is_apart = trees.is_archive(name) or (isinstance(node, Tree) and _wraps_a_whole(node))
        (rows if is_apart and name != updates.OFFERED else own).add([name], node)
    return rows


def _opened(name: str, node: Node, reader: trees.Reader, nesting: int) -> Node:
    """An archive inside a workspace stays shut, as it does for the learner's own check."""
    if isinstance(node, Path) and trees.is_archive(name):
        node, nesting = reader.archive(node, nesting), nesting + 1
    if isinstance(node, Tree):
        node = _apart_from_archives(trees.stem_of(name), node)
    if not isinstance(node, Tree) or _is_a_workspace(node):
        return node
    inside = {key: _opened(key, one, reader, nesting) for key, one in node.children.items()}
    return _by_platform(Tree(inside))


def _apart_from_archives(name: str, tree: Tree) -> Tree:
    """`pack` puts no archive beside its manifest, so this hand-in was unpacked among others."""
    archives = {key: node for key, node in tree.children.items() if trees.is_archive(key)}
    if trees.MANIFEST not in tree.children or not archives:
        return tree
    own = {key: node for key, node in tree.children.items() if key not in archives}
    return Tree({name: Tree(own), **archives})


def _by_platform(tree: Tree) -> Tree:
    """Gathers each learner's files, under the name of the first."""
    tree = _gathered(_gathered(tree, names.MOODLE), names.BLACKBOARD)
    as_canvas = _gathered(tree, names.CANVAS)
    # `cs_2101_2021001_li.ipynb` has Canvas's form, but gives a class and a student's number.
    groups = (node for name, node in as_canvas.children.items() if name not in tree.children)
    shared = [_is_shared(Tree(one.children)) for one in groups if isinstance(one, Tree)]
    return as_canvas if 2 * sum(shared) < len(shared) else tree


def _gathered(tree: Tree, platform: re.Pattern[str]) -> Tree:
    gathered, theirs = Tree(), dict[str, _Learners]()
    for name, node in tree.children.items():
        match = platform.fullmatch(name)
        if not match or isinstance(node, _Learners):
            gathered.add([name], node)
            continue
        if match["who"] not in theirs:
            theirs[match["who"]] = _Learners(learner=match["name"])
            gathered.add([match["who"] if match["rest"] else name], theirs[match["who"]])
        theirs[match["who"]].add([match["rest"] or name], node)
    return gathered


def _is_a_workspace(node: Node) -> bool:
    if not isinstance(node, Tree):
        return False
    labs = node.children.get("labs")
    ours = isinstance(labs, Tree) and any(lab.name in labs.children for lab in catalogue.labs())
    return ours or not {trees.MANIFEST, trees.WORKSPACE_RECORD}.isdisjoint(node.children)


def _may_hold_work(name: str, node: Node) -> bool:
    if isinstance(node, Tree):
        inside = itertools.starmap(_may_hold_work, node.children.items())
        return isinstance(node, _Learners) or trees.is_archive(name) or any(inside)
    if answers.is_code(name) and not answers.is_notebook(name):
        return work.named_in(answers.stem_of(name)) is not None
    return answers.is_notebook(name) or trees.is_archive(name)


def _holders(tree: Tree) -> dict[str, Node]:
    """Beside a notebook, a module that bears no exercise's name is only its helper."""
    inside = tree.children.items()
    holders = {name: node for name, node in inside if _may_hold_work(name, node)}
    return holders or {name: node for name, node in inside if _exercises_in(name, node)}


def _each(group: Tree, under: str) -> Iterator[HandIn | Skipped]:
    """Of a folder that several learners share."""
    loose: dict[str, list[str]] = collections.defaultdict(list)
    for name, node in sorted(group.children.items()):
        if isinstance(node, Tree):
            yield from _in_folder(node, f"{under}{name}")
        elif isinstance(node, Refused):
            yield HandIn(f"{under}{name}", trees.stem_of(name), Tree(), node.reason)
        elif isinstance(node, Unused) or not answers.is_code(name):
            reason = _("It is no notebook, Python file, folder or archive.")
            yield Skipped(f"{under}{name}", reason)
        else:
            signed = work.named_in(answers.stem_of(name)) and names.is_somebodys(name)
            loose[names.owner(name) if signed else name].append(name)
    for owner, files in loose.items():
        tree = Tree({name: group.children[name] for name in files})
        yield HandIn(under + " + ".join(files), answers.stem_of(owner), tree)


def _in_folder(tree: Tree, name: str) -> Iterator[HandIn | Skipped]:
    signed = [part for part in name.split("/") if names.is_somebodys(part)]
    inner, path, learner = tree, name, trees.stem_of(signed[-1] if signed else name)
    is_known = False
    # Through the folders and archives that only wrap one thing.
    while not _is_a_workspace(inner) and not _is_shared(inner):
        if isinstance(inner, _Learners):
            learner, is_known = inner.learner, True
        holders = _holders(inner)
        only = next(iter(holders.values())) if len(holders) == 1 else None
        if (
            not isinstance(only, Tree)
            or not _wraps_a_whole(only)
            or (is_known and _is_shared(only))
        ):
            break
        path = f"{path}/{next(iter(holders))}"
        yield from _beside(inner, only, path.rpartition("/")[0])
        inner = only
    if _is_shared(inner):
        yield from _each(inner, f"{path}/")
    else:
        yield HandIn(name, learner, inner, is_guessed=not (is_known or _is_a_workspace(inner)))


def _wraps_a_whole(tree: Tree) -> bool:
    """Whether nothing outside it can be a part of the same answer."""
    inside = (node for node in _holders(tree).values() if isinstance(node, Tree))
    whole = _is_a_workspace(tree) or isinstance(tree, _Learners) or _is_shared(tree)
    return whole or any(map(_wraps_a_whole, inside))


def _beside(tree: Tree, taken: Tree, under: str) -> Iterator[Skipped]:
    for name, node in tree.children.items():
        if node is not taken:
            yield Skipped(f"{under}/{name}", _("It holds no lab notebook."))


def _is_shared(tree: Tree) -> bool:
    """Whether it holds the work of several learners."""
    holders = _holders(tree)
    if _is_a_workspace(tree) or isinstance(tree, _Learners) or len(holders) < 2:
        return False
    named = {name: node for name, node in holders.items() if names.is_somebodys(name)}
    wholes = sum(isinstance(node, Tree) and _wraps_a_whole(node) for node in holders.values())
    if wholes:
        return wholes > 1 or bool(named)
    if sum(not isinstance(node, Path) for node in named.values()) >= 2:
        return True
    # In a class a few forget to sign. One learner's files bear few names, such as `scale_fast`.
    if len(named) <= 2 * (len(holders) - len(named)):
        return False
    owners = collections.defaultdict(set)
    for name, node in named.items():
        for exercise in _exercises_in(name, node):
            owners[exercise].add(names.owner(name))
    return any(len(signers) > 1 for signers in owners.values())


def _exercises_in(name: str, node: Node) -> set[str]:
    """At a glance: no learner's code is parsed in the grader's own process."""
    if isinstance(node, Tree):
        return set().union(*itertools.starmap(_exercises_in, node.children.items()))
    if not (isinstance(node, Path) and answers.is_code(name)):
        return set()
    text = folders.read(node)
    if checked := _CHECKED.search(text):
        return {checked[1].decode()}
    if exercise := work.named_in(answers.stem_of(name)):
        return {exercise.name}
    defined = {word.decode() for word in _DEFINED.findall(text)}
    return {e.name for e in catalogue.exercises() if defined.issuperset(e.own_names)}
