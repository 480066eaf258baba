"""Tables that open right in Excel."""

import csv
import io
from collections.abc import Iterable, Iterator

from npulab.results import PIPES, Trace

FORMULA_SIGNS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
# Without it, Excel reads UTF-8 in the system's code page.
BYTE_ORDER_MARK = "\ufeff"
COLUMNS = (
    *("kernel", "provenance", "target", "chip", "duration_us", "band_low_us", "band_high_us"),
    *("calibrated", "block_dim", "ub_bytes", "bytes_read", "bytes_written", "verdict", "findings"),
    *(f"{pipe}_{figure}" for pipe in PIPES for figure in ("time_us", "ratio")),
    *("l2", "cold_us", "launches"),
)


def safe_cell(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    if isinstance(value, str):
        value = value.replace("\0", "")
        if value.startswith(("\t", "\r", "\n")) or value.lstrip().startswith(FORMULA_SIGNS):
            return f"'{value}"
    return value


def to_csv(rows: Iterable[Iterable[object]]) -> str:
    """Save the result as UTF-8 with its line ends as they are. None is an empty cell."""
    text = io.StringIO()
    # Quoted text stays one cell where Excel splits at semicolons, too.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([safe_cell(value) for value in row] for row in rows)
    return BYTE_ORDER_MARK + text.getvalue()


def launch_rows(trace: Trace) -> Iterator[Iterable[object]]:
    yield COLUMNS
    for p in trace.profiles:
        row: list[object] = [p.kernel, p.provenance, p.target, p.chip, p.duration_us]
        row += [*(p.band_us or (None, None)), p.calibrated, p.block_dim, p.ub_bytes]
        row += [p.bytes_read, p.bytes_written, p.verdict, " ".join(f.rule for f in p.findings)]
        for pipe in map(p.pipes.get, PIPES):
            row += (pipe.time_us, pipe.ratio) if pipe else (None, None)
        yield [*row, p.l2, p.cold_us, p.launches]
