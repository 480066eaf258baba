"""The Sphinx extension that `_config.yml` loads."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

from docutils import nodes
from pygments.lexers.special import TextLexer
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import SphinxError

from npulab import __version__, language
from npulab.course.site import (
    anchors,
    fault_table,
    mathml,
    navigation,
    publishing,
    search,
    staging,
    templates,
)
from npulab.errors import NpulabError
from npulab.language import _

STATIC = Path(__file__).parent / "static"
THEME = Path(__file__).parent / "theme"


def _stage_sources(app: Sphinx) -> None:
    """Lets plain `jupyter-book build .` give the site that `npulab build` gives."""
    from npulab.course.site import builder

    site = Path(app.outdir)
    folder = site.parent / ".npulab-stage"
    shutil.rmtree(folder, ignore_errors=True)
    try:
        written_earlier = set(publishing.manifest(site)["files"])
        others_files = publishing.files_in(site) - written_earlier
        publishing.record(site, written_earlier)
        chinese = builder.stage(folder)[1]
    except NpulabError as error:
        raise SphinxError(str(error)) from None
    app.srcdir = type(app.srcdir)(folder / "en")
    app.config.external_toc_path = str(folder / "en" / "_toc.yml")

    def add_chinese(app: Sphinx, failure: Exception | None) -> None:
        try:
            if failure is None and app.builder.name == "html":
                shutil.copytree(builder.render(folder, chinese), site / "zh", dirs_exist_ok=True)
        except NpulabError as error:
            raise SphinxError(str(error)) from None
        finally:
            publishing.record(site, publishing.files_in(site) - others_files)

    app.connect("build-finished", add_chinese, priority=990)


def _configure(app: Sphinx, config: Config) -> None:
    if not (Path(app.srcdir) / staging.EDITION_FILE).is_file():
        _stage_sources(app)
    config.npulab_edition = json.loads((Path(app.srcdir) / staging.EDITION_FILE).read_bytes())
    language.use(config.npulab_edition["lang"])
    config.html_static_path = [str(STATIC), str(mathml.font_file())]
    config.html_favicon = str(STATIC / "favicon.svg")
    config.html_extra_path = [str(Path(app.srcdir) / staging.DOWNLOADS)]
    config.exclude_patterns = [*config.exclude_patterns, staging.DOWNLOADS]
    config.templates_path = [str(THEME), *config.templates_path]
    config.html_additional_pages = {"search": "search.html"}


def _drop_sphinx_search(app: Sphinx) -> None:
    app.builder.search = False  # type: ignore[attr-defined]


def _mark_places(app: Sphinx, doctree: nodes.document) -> None:
    navigation.number_chapter(app.env.docname, doctree)
    anchors.add(app.env.docname, doctree)


def _join_chinese_lines(app: Sphinx, doctree: nodes.document) -> None:
    """A browser shows a line break in the source as a space, which Chinese does not use."""
    for paragraph in doctree.findall(nodes.paragraph):
        texts = list(paragraph.findall(nodes.Text))
        for before, text, after in zip(texts, texts[1:], texts[2:], strict=False):
            if text == "\n" and re.fullmatch(language.CHINESE * 2, before[-1:] + after[:1]):
                siblings = text.parent.children
                del siblings[next(i for i, node in enumerate(siblings) if node is text)]


def _add_page_links(
    app: Sphinx, name: str, template: str, context: dict[str, Any], doctree: nodes.document | None
) -> None:
    if doctree is None:
        return
    edition = app.config.npulab_edition
    top = "../" * name.count("/")
    stem = name.rpartition("/")[2]
    links = [{"text": _("Download .ipynb"), "href": f"{stem}.ipynb", "download": ""}]
    if name in edition["slides"]:
        links.append({"text": _("Slides"), "href": f"{top}slides/{stem}.html"})
    bar = templates.render("page_links.html", links=links, label=_("This page in other forms"))
    context["body"] = bar + context["body"]


def _write_search_data(app: Sphinx, failure: Exception | None) -> None:
    """As scripts, which a page may load even from disk."""
    if failure is None and app.builder.name == "html":
        tables = {"search_index": search.index(app.env), "fault_table": fault_table.table()}
        for name, data in tables.items():
            text = f"const {name.upper()} = {json.dumps(data, ensure_ascii=False)};"
            Path(app.outdir, "_static", f"{name}.js").write_text(text, encoding="utf-8")


def _finish(app: Sphinx, failure: Exception | None) -> None:
    if failure is None and app.builder.name == "html":
        site = Path(app.outdir)
        for source_map in site.glob("_static/**/*.map"):
            source_map.unlink()
        # Without this file GitHub Pages hides folders such as `_static`.
        (site / ".nojekyll").touch()


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_config_value("npulab_edition", {}, "html")
    app.add_html_math_renderer("mathml", (mathml.inline, None), (mathml.block, None))
    app.add_lexer("mlir", TextLexer)  # Pygments has none for it.
    app.add_css_file("npulab.css")
    app.add_js_file("npulab.js")
    app.add_js_file("tables.js")
    app.connect("config-inited", _configure, priority=10)
    app.connect("doctree-read", _join_chinese_lines)
    app.connect("builder-inited", _drop_sphinx_search)
    # Sphinx copies the titles, and the theme draws its header and makes its sidebar, at 500.
    app.connect("doctree-read", _mark_places, priority=400)
    app.connect("html-page-context", navigation.add_to_page, priority=400)
    app.connect("html-page-context", navigation.fold_sidebar, priority=600)
    app.connect("html-page-context", _add_page_links)
    app.connect("build-finished", _write_search_data)
    app.connect("build-finished", _finish)
    return {"version": __version__, "parallel_read_safe": True, "parallel_write_safe": True}
