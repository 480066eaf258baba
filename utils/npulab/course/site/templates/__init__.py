"""The site's own HTML."""

from pathlib import Path

import jinja2

_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True
)


def render(name: str, /, **values: object) -> str:
    return _ENVIRONMENT.get_template(name).render(values)
