"""The comment that accepts a known finding: `# npulab: accept RULE, RULE`."""

import linecache
import re
from collections.abc import Sequence

from npulab.results import Finding, Location

_COMMENT = re.compile(r"#\s*npulab:\s*accept\s+([\w-]+(?:\s*,\s*[\w-]+)*)")


def is_accepted(finding: Finding, source: Sequence[Location]) -> bool:
    """On the finding's line, or alone on the line above. One with no line is accepted at the
    kernel's `def`. `source` is the kernel's text, which a saved profile carries with it."""
    if finding.line is None and not source:
        return False
    file = finding.file or (source[0].file if source else "")
    line = finding.line or source[0].line
    known = {at.line: at.text for at in source if at.file == file}
    own, above = (known.get(n) or linecache.getline(file, n) for n in (line, line - 1))
    comments = (_COMMENT.search(own), _COMMENT.match(above.lstrip()))
    return any(finding.rule in re.split(r"\s*,\s*", found[1]) for found in comments if found)
