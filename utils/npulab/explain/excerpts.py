"""Goes through the whole of a log, and keeps the parts around each fault's first showing.

A server's log has millions of lines, and only these few are worth taking apart.
"""

from collections.abc import Iterator

from npulab import faults
from npulab.explain.log_lines import lines_of, plain
from npulab.system.line_search import STRETCH

# In characters. One block on each side holds the tracebacks of some sixteen processes.
_BLOCK = 2**18


def around_faults(log: str) -> list[str]:
    blocks = list(_blocks(log))
    shown: set[tuple[str, bool]] = set()
    spans: list[list[int]] = []
    for number, (start, end) in enumerate(blocks):
        if (here := _shown_in(log[start:end], shown)) - shown:
            shown |= here
            first, last = blocks[max(number - 1, 0)][0], blocks[: number + 2][-1][1]
            if spans and first <= spans[-1][1]:
                spans[-1][1] = last
            else:
                spans.append([first, last])
    return [log[first:last] for first, last in spans]


def _blocks(log: str) -> Iterator[tuple[int, int]]:
    """Of whole lines. Where a line has to be cut, the blocks overlap."""
    start = 0
    while len(log) - start > 2 * _BLOCK:
        line_end = log.find("\n", start + _BLOCK, start + 2 * _BLOCK) + 1
        yield start, line_end or start + _BLOCK + STRETCH
        start = line_end or start + _BLOCK
    yield start, len(log)


def _shown_in(block: str, shown: set[tuple[str, bool]]) -> set[tuple[str, bool]]:
    """Each fault, and whether it shows as a mere warning."""
    likely = "\n".join(faults.search().likely_lines(plain(block)))
    if all((fault.id, False) in shown for fault in faults.sightings(likely)):
        return set()
    messages = [line for line in lines_of(likely) if not line.is_source]
    return {
        (fault.id, harmless)
        for harmless in (False, True)
        for fault in faults.sightings("\n".join(m.text for m in messages if m.harmless == harmless))
    }
