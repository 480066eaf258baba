"""Which top-level statements of a notebook a set of names depends on, and a digest of them.

A notebook also holds experiments, earlier versions and half-written cells, which must not count.
"""

import ast
import dis
import functools
import hashlib
import inspect
import re
import types
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

Names = frozenset[str]

# What a cell that does not parse was meant to define.
_DEFINED = re.compile(r"(?<=^def )\w+|^\w+(?= *=)", re.MULTILINE)
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
_ALWAYS_BIND = (*_DEFINITIONS, ast.Assign, ast.AnnAssign, ast.AugAssign, ast.ImportFrom, ast.Import)
_COMPREHENSIONS = ("<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>")
# The methods that change their object. Any other call that stands alone only shows something.
_CHANGES = re.compile(
    r"append|extend|insert|update|add|pop|remove|discard|clear|sort|reverse|.*_|(set|register).*"
)
_NOT_THE_NOTEBOOKS_CODE = re.compile(r"\s*%%(?!time\b|capture\b|prun\b)")
_MAGICS = (
    (r"^( *)%run +(?:-i +)?(?:\./)?(\w+)(?:\.py)? *$", r"\1from \2 import *"),
    (r"^( *)%time +", r"\1"),
    (r"^( *)(?:[\w, ]+= *%\w.*|(?:[\w, ]+= *)?!(?!=).*|[%?]\S.*|[\w.]+\?\??)$", r"\1pass"),
)


@dataclass(frozen=True, eq=False)
class Statement:
    # None: a whole cell that does not parse, with its `mistake`.
    node: ast.stmt | None
    shape: str
    binds: Names
    # Of `binds`, those that lose their earlier value whatever happens.
    replaces: Names
    changes: Names = frozenset()
    reads: Names = frozenset()
    # By its functions, when they are called.
    reads_later: Names = frozenset()
    assigns_later: Names = frozenset()
    loops: bool = False
    loop_variables: Names = frozenset()
    mistake: SyntaxError | None = None

    @property
    def imports_everything(self) -> bool:
        return isinstance(self.node, ast.ImportFrom) and self.node.names[0].name == "*"


@dataclass(frozen=True)
class Selection:
    # Each with its cell, in the notebook's order.
    needed: list[tuple[str, Statement]]
    # The cell and line of each loop that does not count, and the name that it would have set.
    experiments: list[tuple[str, int, str]]

    def digest(self, imports: bool = True) -> str:
        """Blind to comments and layout, and to the order of statements that share no name."""
        history: dict[str, list[str]] = {}
        for _cell, statement in self.needed:
            is_import = isinstance(statement.node, ast.Import | ast.ImportFrom)
            if is_import and not imports:
                continue
            names = {"*", *history} if statement.imports_everything else statement.binds
            for name in {*names, *statement.changes}:
                shapes = history.setdefault(name, [])
                if not (is_import and shapes[-1:] == [statement.shape]):
                    shapes.append(statement.shape)
        return hashed(repr(sorted(history.items())))


def hashed(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def parse(text: str) -> ast.Module:
    """A cell, with IPython's own syntax turned into Python or left out."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return ast.parse(text)
        except SyntaxError:
            for magic, python in _MAGICS:
                text = re.sub(magic, python, text, flags=re.MULTILINE)
            # IPython takes a cell that is indented as a whole.
            indent = re.match(r"\n*( *)", text)
            return ast.parse(re.sub(f"(?m)^{indent and indent[1]}", "", text))


@functools.lru_cache(maxsize=4096)
def of_cell(text: str) -> tuple[Statement, ...]:
    if _NOT_THE_NOTEBOOKS_CODE.match(text):
        return ()
    try:
        return tuple(_analysed(node) for node in parse(text).body)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        mistake = error if isinstance(error, SyntaxError) else SyntaxError(str(error))
        meant = frozenset(_DEFINED.findall(text))
        return (Statement(None, hashed(text), meant, meant, mistake=mistake),)


def compiled(node: ast.stmt, file: str) -> types.CodeType:
    return compile(ast.Module([node], []), file, "exec", dont_inherit=True)


def _analysed(node: ast.stmt) -> Statement:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        uses = set(_uses(compiled(node, "")))

    def used(how: str) -> Names:
        return frozenset(name for use, name in uses if use == how)

    run_now = [] if isinstance(node, _DEFINITIONS) else list(ast.walk(node))
    targets = (part for one in run_now if isinstance(one, ast.For) for part in ast.walk(one.target))
    variables = frozenset(part.id for part in targets if isinstance(part, ast.Name))
    # `import a.b` adds to what `import a.c` gave.
    adds = isinstance(node, ast.Import) and any("." in a.name and not a.asname for a in node.names)
    return Statement(
        node,
        hashed(_shape(node)),
        binds=used("binds"),
        replaces=used("binds") if isinstance(node, _ALWAYS_BIND) and not adds else frozenset(),
        changes=frozenset(filter(None, map(_changed_name, run_now))),
        reads=used("reads") - variables,
        reads_later=used("reads later"),
        assigns_later=used("assigns later"),
        loops=any(isinstance(one, ast.For | ast.While) for one in run_now),
        loop_variables=variables,
    )


def _uses(code: types.CodeType, top: bool = True, later: bool = False) -> Iterator[tuple[str, str]]:
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_NAME", "LOAD_GLOBAL"):
            yield "reads later" if later else "reads", step.argval
        elif step.opname == "STORE_GLOBAL" or (top and step.opname == "STORE_NAME"):
            yield "assigns later" if later else "binds", step.argval
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            called = inner.co_flags & inspect.CO_OPTIMIZED and inner.co_name not in _COMPREHENSIONS
            yield from _uses(inner, False, later or bool(called))


def _shape(node: object) -> str:
    """Like `ast.dump`, but the same under each Python."""
    if isinstance(node, ast.AST):
        parts = (f"{k}={_shape(v)}" for k, v in ast.iter_fields(node) if v not in (None, []))
        return f"{type(node).__name__}({','.join(parts)})"
    return f"[{','.join(map(_shape, node))}]" if isinstance(node, list) else ascii(node)


def _changed_name(node: ast.AST) -> str | None:
    """The `table` of `table[key] = value`, `table.size = 1` and `table.append(value)`."""
    owner = None
    if isinstance(node, ast.Subscript | ast.Attribute) and not isinstance(node.ctx, ast.Load):
        owner = node.value
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        called, in_place = node.value.func, any(k.arg == "inplace" for k in node.value.keywords)
        if isinstance(called, ast.Attribute) and (in_place or _CHANGES.fullmatch(called.attr)):
            owner = called.value
    while isinstance(owner, ast.Subscript | ast.Attribute):
        owner = owner.value
    return owner.id if isinstance(owner, ast.Name) else None


def select(cells: Mapping[str, str], names: Sequence[str], fixed: Names) -> Selection:
    """The last definition of each name, and what that needs. No change to `fixed` counts."""
    listed = [(cell, s) for cell, text in cells.items() for s in of_cell(text) if not _sets_up(s)]
    defined = frozenset(name for _cell, statement in listed for name in statement.replaces)
    steps = list(zip(listed, _with_calls([s for _cell, s in listed]), strict=True))
    read_in_calls: set[str] = set()
    while True:
        now, later, chosen = set(names), set(read_in_calls), Selection([], [])
        for (cell, statement), (reads, assigns) in reversed(steps):
            gives = statement.binds | assigns | (statement.changes - fixed)
            # A loop that tries the answer out leaves its last values behind by accident.
            tries = statement.loops and not reads.isdisjoint({*names, "npulab"})
            own = statement.loop_variables & defined
            not_now, not_later = (own, gives & defined) if tries else (frozenset(), own)
            if (
                statement.imports_everything
                or (gives - not_now) & now | (gives - not_later) & later
            ):
                chosen.needed.insert(0, (cell, statement))
                now = (now - statement.replaces) | reads
                later -= statement.replaces
            elif statement.node and gives & (now | later):
                chosen.experiments.append((cell, statement.node.lineno, min(gives & (now | later))))
        found = {name for _cell, statement in chosen.needed for name in statement.reads_later}
        if found <= read_in_calls:
            return chosen
        read_in_calls |= found


def _with_calls(statements: list[Statement]) -> Iterator[tuple[Names, Names]]:
    """What each reads and assigns, with the functions that it may call."""
    latest: dict[str, Statement] = {}
    for statement in statements:
        reads, assigns, waiting = set(statement.reads), set[str](), list(statement.reads)
        while waiting:
            if called := latest.get(waiting.pop()):
                waiting += called.reads_later - reads
                reads |= called.reads_later
                assigns |= called.assigns_later
        yield frozenset(reads), frozenset(assigns)
        latest |= dict.fromkeys(statement.binds, statement)


def _sets_up(statement: Statement) -> bool:
    """The check has its own target, and supplies DEVICE."""
    node = statement.node
    call = node.value if isinstance(node, ast.Assign) and "npulab" in statement.reads else None
    return isinstance(call, ast.Call) and ast.unparse(call.func) == "npulab.setup"
