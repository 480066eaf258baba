"""The learner's own modules and data files that an answer uses: finding and importing them."""

import ast
import contextlib
import importlib.machinery
import linecache
import posixpath
import re
import sys
import types
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from npulab.course.labs import statements
from npulab.system.text import decode

# No file of the learner's stands in for one of these.
LIBRARIES = frozenset(
    {*sys.stdlib_module_names, "npulab", "torch", "torch_npu", "triton", "numpy", "pandas"}
)
DATA_SUFFIXES = (".json", ".csv", ".txt", ".yml", ".yaml", ".toml")
LARGEST_DATA_BYTES = 1 << 20
# `npulab.published_folder` writes it afresh at each check.
PUBLISHED = "published"
_WRITTEN_BY_A_CELL = re.compile(r"\s*%%(?:write)?file +(?:\./)?(\w+)\.py *\n")


@dataclass(frozen=True)
class Module:
    # Among the learner's files. Empty where a cell holds it, or it is only a folder.
    path: str
    # As errors give it.
    label: str
    text: str
    is_package: bool = False


def text_of(data: bytes) -> str:
    return re.sub(r"\r\n?", "\n", decode(data))


def imported_by(nodes: Iterable[ast.AST], package: str = "") -> Iterator[str]:
    """Every dotted name that may be a module, except those of LIBRARIES."""
    for node in (part for whole in nodes for part in ast.walk(whole)):
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            above = package.rsplit(".", node.level - 1)[0] if node.level else ""
            module = ".".join(filter(None, (above, node.module)))
            names = [module, *(f"{module}.{alias.name}" for alias in node.names)]
        elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "import_module":
            names = [str(given.value) for given in node.args if isinstance(given, ast.Constant)]
        yield from (name for name in names if name.partition(".")[0] not in {"", *LIBRARIES})


def modules_for(
    nodes: list[ast.stmt],
    cells: Mapping[str, str],
    files: Mapping[str, bytes],
    folders: list[str],
    shown_under: str,
) -> dict[str, Module]:
    """`folders` are searched in order, and so is any that a line with `sys.path` may mean."""
    found: dict[str, Module] = {}
    lines = "\n".join(re.findall(r"^[^#\n]*sys\.path.*", "\n".join(cells.values()), re.MULTILINE))
    written = ((_WRITTEN_BY_A_CELL.match(text), label, text) for label, text in cells.items())
    in_cells = {m[1]: Module("", label, f"#{text.lstrip()}") for m, label, text in written if m}
    waiting, seen = list(imported_by(nodes)), set()
    while waiting:
        name = waiting.pop(0)
        if name in seen:
            continue
        seen.add(name)
        path = _locate(name, files, folders, lines)
        if path:
            label, text = posixpath.join(shown_under, path), text_of(files[path])
            found[name] = Module(path, label, text, path.endswith("/__init__.py"))
        elif name in in_cells:
            found[name] = in_cells[name]
        else:
            continue
        parents = [name.rsplit(".", up)[0] for up in range(1, name.count(".") + 1)]
        found = dict.fromkeys(parents, Module("", "", "", True)) | found
        inside = [s.node for s in statements.of_cell(found[name].text) if s.node]
        package = name if found[name].is_package else name.rpartition(".")[0]
        waiting += [*parents, *imported_by(inside, package)]
    return found


def _locate(name: str, files: Mapping[str, bytes], folders: list[str], lines: str) -> str | None:
    endings = [name.replace(".", "/") + ending for ending in ("/__init__.py", ".py")]
    if lines:
        # The line's own path is one on the learner's machine, so only its last part can tell.
        ends = ((f"/{path}", f"/{ending}") for path in files for ending in endings)
        others = sorted(path.removesuffix(end)[1:] for path, end in ends if path.endswith(end))
        words = set(re.findall(r"[\w-]+", lines))
        named = [folder for folder in others if posixpath.basename(folder) in words]
        first = 0 if "insert" in words else 1
        folders = [*folders[:first], *named, *folders[first:], *others]
    paths = (posixpath.join(folder, ending) for folder in folders for ending in endings)
    return next((path for path in paths if path in files), None)


def data_for(nodes: list[ast.stmt], files: Mapping[str, bytes], folder: str) -> dict[str, bytes]:
    """The small files at or under `folder` whose names the code spells out."""
    constants = (n.value for node in nodes for n in ast.walk(node) if isinstance(n, ast.Constant))
    found = {}
    for name in constants:
        if isinstance(name, str) and name.endswith(DATA_SUFFIXES) and len(name) < 200:
            parts, path = PurePosixPath(name).parts, posixpath.normpath(f"./{folder}/{name}")
            allowed = not {"..", "/", "//", PUBLISHED} & set(parts) and name.isprintable()
            if allowed and path in files and len(files[path]) <= LARGEST_DATA_BYTES:
                found[posixpath.normpath(name)] = files[path]
    return found


def show_to_inspect(label: str, text: str) -> None:
    """Triton reads a kernel's text through `inspect`, which looks here."""
    linecache.cache[label] = (len(text), None, f"{text}\n".splitlines(True), label)


class _Importer:
    def __init__(self, modules: Mapping[str, Module]) -> None:
        self.modules = modules

    def find_spec(self, name: str, *_where: Any) -> importlib.machinery.ModuleSpec | None:
        if name not in self.modules:
            return None
        loader: Any = self
        spec = importlib.machinery.ModuleSpec(name, loader)
        spec.submodule_search_locations = [] if self.modules[name].is_package else None
        return spec

    def create_module(self, spec: object) -> None:
        return None

    def exec_module(self, module: types.ModuleType) -> None:
        source = self.modules[module.__name__]
        module.__file__ = source.label
        show_to_inspect(source.label, source.text)
        exec(compile(source.text, source.label, "exec", dont_inherit=True), vars(module))


@contextlib.contextmanager
def importable(modules: Mapping[str, Module]) -> Iterator[None]:
    """Afresh, and only inside the block: the next answer may have a `kernels.py` of its own."""
    importer: Any = _Importer(modules)
    before = {name: sys.modules.pop(name) for name in modules if name in sys.modules}
    sys.meta_path.insert(0, importer)
    try:
        yield
    finally:
        sys.meta_path.remove(importer)
        for name in modules:
            sys.modules.pop(name, None)
        sys.modules.update(before)
