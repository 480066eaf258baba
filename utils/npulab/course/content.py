"""Where the course's files are: in a checkout, or in `npulab/_course/` when installed."""

from pathlib import Path
from typing import Any

import yaml

from npulab.errors import InputError, SetupError
from npulab.language import _

PACKAGE = Path(__file__).resolve().parents[1]


def root() -> Path:
    """The folder that holds `_toc.yml`, `chapters/`, `labs/` and `solutions/`."""
    for folder in (PACKAGE / "_course", PACKAGE.parents[1]):
        if (folder / "_toc.yml").is_file():
            return folder
    raise SetupError(
        _("This copy of npulab lacks the course's files."),
        _("Install it again, from a wheel or from the git repository."),
    )


def table_of_contents() -> dict[str, Any]:
    contents: dict[str, Any] = yaml.safe_load((root() / "_toc.yml").read_text(encoding="utf-8"))
    return contents


def listed_pages() -> list[str]:
    """The pages that `_toc.yml` names, in order, as in `chapters/04_sigmoid`."""
    contents = table_of_contents()
    entries = (entry for part in contents["parts"] for entry in part["chapters"])
    return [contents["root"], *(entry["file"] for entry in entries)]


def find_page(name: str | Path) -> Path:
    """A page's English file, from its path or a name such as `04_sigmoid` or `errors`."""
    if Path(name).is_file():
        return Path(name)
    folders = ("", "chapters", "chapters/reference", "workshop")
    for folder in folders:
        path = root() / folder / f"{str(name).removesuffix('.md')}.md"
        if path.is_file():
            return path
    known = ", ".join(path.stem for path in written_pages())
    raise InputError(_("No page is named {name}. The pages are: {known}.", name=name, known=known))


def written_pages() -> list[Path]:
    paths = (root() / f"{name}.md" for name in listed_pages())
    return [path for path in paths if path.is_file()]
