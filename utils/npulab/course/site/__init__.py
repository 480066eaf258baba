"""Builds the site: gather the pages, run their cells, stage a book a language, render, publish."""

import sys

# jsonschema, which every Jupyter package imports, would spend seconds building this optional
# checker of web addresses. A build starts three processes, and none of them checks an address.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
