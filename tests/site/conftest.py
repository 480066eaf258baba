import functools
import http.server
import threading

import filelock
import pytest

from npulab.course import content
from npulab.course.site import builder, pages

CHAPTER = """\
(sample)=
# A sample

{.slide}
Marked prose with $a_i^2$ and a link to [the welcome](00_welcome.md#welcome).

Unmarked prose.

```{code-cell} ipython3
:tags: [definition]
import os

NAME = "before"
```

## A picture

::::{admonition} Predict
:class: predict
What is shown?

:::{dropdown} The `answer`
A dot.
:::
::::

```{code-cell} ipython3
from IPython.display import HTML

print("before", NAME, os.environ["NPULAB_LANG"], os.environ["NPULAB_STATIC"], os.getcwd())
HTML("<svg role='img' aria-label='dot'><circle r='4'/></svg>")
```

```{code-cell} ipython3
:tags: [raises-exception]
raise ValueError("“溢出”：$1 / 0")
```
"""

TRANSLATION = """\
---
labels:
  "before": "之前"
---
(sample)=
# 示例

双缓冲让搬运
与计算重叠。

<!-- cell -->
## 一张图
<!-- cell: any words -->
<!-- cell -->
"""

DECK = """\
- show: [{output: "import HTML"}]
  en: |
    # One point
    A slide's own $b_j$.
    Notes: Say this.
  zh: |
    # 一个要点
    Notes: 这样讲。
"""

CONTENTS = """\
format: jb-book
root: chapters/00_welcome
parts:
  - caption: Getting started
    chapters:
      - file: chapters/01_sample
"""


@pytest.fixture
def course(tmp_path, monkeypatch, root):
    """A course of two chapters and no labs, in place of the real one."""
    folder = tmp_path / "course"
    files = {
        "_config.yml": (root / "_config.yml").read_text(),
        "_toc.yml": CONTENTS,
        "chapters/00_welcome.md": "(welcome)=\n# Welcome\n",
        "chapters/zh/00_welcome.md": "(welcome)=\n# 欢迎\n",
        "chapters/01_sample.md": CHAPTER,
        "chapters/zh/01_sample.md": TRANSLATION,
        "chapters/slides/00_welcome.yml": "[]",
        "chapters/slides/01_sample.yml": DECK,
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    monkeypatch.setattr(content, "root", lambda: folder)
    monkeypatch.setattr(pages, "_labs", lambda lang, solutions: [])
    monkeypatch.setenv("NPULAB_CACHE", str(tmp_path / "cache"))
    return folder


@pytest.fixture
def chapter(course):
    return course / "chapters/01_sample.md"


@pytest.fixture(scope="session")
def site(root):
    """The real site, built first if it is missing or stale."""
    folder = root / "_build" / "html"
    folder.parent.mkdir(exist_ok=True)
    with filelock.FileLock(folder.parent / "tests.lock"):
        if not builder.is_current(folder):
            builder.build(folder)
    return folder


@pytest.fixture(scope="session")
def book_pages():
    """Every page of one edition, as in `chapters/04_sigmoid.html`."""
    return [f"{page.name}.html" for page in pages.edition("en", solutions=True)]


class SilentHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def served(site):
    """The site's address, which is a sub-path of its server."""
    handler = functools.partial(SilentHandler, directory=site.parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{site.name}/"
        server.shutdown()


@pytest.fixture(params=["served", "on disk"])
def base(request, site, served):
    return served if request.param == "served" else f"{site.as_uri()}/"


@pytest.fixture
def page(browser, served):
    """Fails its test after an outside request or an error in the console."""
    faults = []
    page = browser.new_page()

    def refuse(route):
        faults.append(f"outside request: {route.request.url}")
        route.abort()

    page.route(lambda url: not url.startswith((served, "file:")), refuse)
    page.on("pageerror", lambda error: faults.append(f"{page.url}: {error}"))
    page.on("console", lambda m: m.type == "error" and faults.append(f"{page.url}: {m.text}"))
    yield page
    page.close()
    assert faults == []
