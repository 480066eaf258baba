"""Which pages an edition has, and in what order."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from npulab import language
from npulab.course import content, myst, notebooks, translations
from npulab.course.myst import Cell
from npulab.course.site import progress
from npulab.errors import InputError, NpulabError
from npulab.language import _


@dataclass(frozen=True)
class Page:
    """`name` is its address without the suffix; `source` is the file that holds its prose."""

    name: str
    lang: str
    source: Path
    cells: list[Cell]
    placeholder: bool = False

    @property
    def english_source(self) -> Path:
        return content.root() / f"{self.name}.md"

    @property
    def code(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.kind == "code"]

    @property
    def is_chapter(self) -> bool:
        return PurePosixPath(self.name).parent.name == "chapters" and not self.placeholder


def _written(name: str, lang: str) -> Page:
    path = content.root() / f"{name}.md"
    if not path.is_file():
        raise InputError(
            _("_toc.yml lists {name}, but {path} is missing.", name=name, path=path),
            _("Write it, or build one page with --only."),
        )
    if lang == "en":
        return Page(name, lang, path, notebooks.cells(path))
    twin = translations.twin(path)
    if not twin.is_file():
        progress.warn(_("{path} is missing, so the English text stands in.", path=twin))
        return Page(name, lang, path, notebooks.cells(path))
    cells = notebooks.cells(path, lang)
    try:
        translations.check(path)
    except InputError as error:
        progress.warn(str(error))
    return Page(name, lang, twin, cells)


def _labs(lang: str, solutions: bool) -> list[Page]:
    from npulab.course.labs.pages import site_pages

    return [
        Page(file.removesuffix(".md"), lang, content.root() / file, myst.parse(text, file))
        for file, text in site_pages(lang, solutions).items()
    ]


def edition(lang: str, solutions: bool) -> list[Page]:
    return [*(_written(name, lang) for name in content.listed_pages()), *_labs(lang, solutions)]


def _placeholder(name: str, lang: str, text: str) -> Page:
    """Only a title and the labels, so that links to the page resolve."""
    title = myst.title([Cell("markdown", text)]) or name
    anchors = (f"({label})=\n## {label}" for label in myst.LABEL.findall(text))
    cell = Cell("markdown", "\n\n".join([f"# {title}", *anchors]))
    return Page(name, lang, content.root() / f"{name}.md", [cell], placeholder=True)


def _resolve(wanted: str, names: list[str]) -> str:
    ending = f"/{wanted.removesuffix('.md')}"
    found = next((name for name in names if f"/{name}".endswith(ending)), None)
    if found is None:
        known = ", ".join(names)
        message = _("No page is named {name}. The pages are: {known}.", name=wanted, known=known)
        raise InputError(message)
    return found


def preview(wanted: str, lang: str, solutions: bool) -> list[Page]:
    """One page among placeholders. Empty if the page has no translation yet."""
    try:
        labs = {page.name: page for page in _labs(lang, solutions)}
    except NpulabError as error:
        progress.warn(str(error))
        labs = {}
    names = [*content.listed_pages(), *labs]
    wanted = _resolve(wanted, names)
    if wanted in labs:
        chosen = labs[wanted]
    elif lang == "en" or translations.twin(content.root() / f"{wanted}.md").is_file():
        chosen = _written(wanted, lang)
    else:
        return []
    texts = {name: "\n".join(cell.source for cell in page.cells) for name, page in labs.items()}
    for path in content.written_pages():
        name = path.relative_to(content.root()).with_suffix("").as_posix()
        texts[name] = path.read_text(encoding="utf-8")
    missing = ", ".join(name for name in names if name not in texts)
    if missing and lang == "en":
        progress.warn(_("Listed in _toc.yml but not written: {names}.", names=missing))
    return [chosen if n == wanted else _placeholder(n, lang, texts.get(n, "")) for n in names]


def contents(pages: list[Page]) -> dict[str, Any]:
    """`_toc.yml` in the pages' language, with the labs before the reference pages."""
    with language.speaking(pages[0].lang):
        captions = {
            "Getting started": _("Getting started"),
            "Making kernels fast": _("Making kernels fast"),
            "Going further": _("Going further"),
            "At work": _("At work"),
            "Reference": _("Reference"),
            "Teaching": _("Teaching"),
        }
        generated = {"labs/": _("Labs"), "solutions/": _("Solutions")}
    toc = content.table_of_contents()
    order = [part["caption"] for part in toc["parts"]]
    place = order.index("Reference") if "Reference" in order else len(order)
    for part in toc["parts"]:
        part["caption"] = captions.get(part["caption"], part["caption"])
    for folder, caption in reversed(generated.items()):
        files = [{"file": page.name} for page in pages if page.name.startswith(folder)]
        if files:
            toc["parts"].insert(place, {"caption": caption, "chapters": files})
    return toc
