"""A mention of a chapter, which is a link wherever that chapter's address is known."""

import os
from pathlib import Path
from urllib.parse import quote

from markupsafe import Markup

from npulab.language import _
from npulab.views.markup import tag


def _from_this_notebook(number: int) -> str | None:
    """The chapter's notebook in the same workspace. Jupyter's server names the one that runs."""
    notebook = Path(os.environ.get("JPY_SESSION_NAME", ""))
    if os.environ.get("NPULAB_STATIC") == "1" or not notebook.is_absolute():
        return None
    # An exercise lies deepest, in labs/NAME/.
    folders = (folder for folder in notebook.parents[:3] if (folder / ".npulab").is_dir())
    found = (path for folder in folders for path in folder.glob(f"chapters/{number:02}_*.ipynb"))
    # A learner's copy of a chapter has the longer name.
    chapter = min(found, key=lambda path: len(path.name), default=None)
    return quote(os.path.relpath(chapter, notebook.parent)) if chapter else None


def chapter_link(number: int) -> Markup:
    """The site's build turns `data-chapter` into the address of its own page."""
    text, address = _("chapter {number}", number=number), _from_this_notebook(number)
    return tag("a.chapter", text, href=address, data_chapter=None if address else number)
