"""The one place where CSV is parsed: find the header, check each row, keep the known columns."""

import csv
import io
import itertools
import operator
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from npulab.errors import InputError
from npulab.language import _
from npulab.msprof.reading import numbers
from npulab.msprof.reading.columns import Column, meaning
from npulab.msprof.reading.numbers import Numbers
from npulab.msprof.reading.sources import Source, truncated
from npulab.msprof.reading.unreadable import damaged_header
from npulab.results import Evidence, Origin
from npulab.system.text import decode

MAX_LINES = 2_000_000
_DELIMITERS = ",;\t|"
_LINES_ABOVE_HEADER = 30
# Rows become columns while they are still in the CPU's cache.
_CHUNK_ROWS = 256
_UNIT = re.compile(r"[(\[]?([muµμn]?s|%|[KMG]B(/s)?|MHz|-+|```)[)\]]?", re.IGNORECASE)
_SUMMARY = re.compile(
    r"((grand )?totals?|sum|average|mean|合计|总计|汇总|平均值?):?$", re.IGNORECASE
)


@dataclass(frozen=True)
class Header:
    line: int
    delimiter: str
    cells: list[str]
    columns: dict[str, Column]
    positions: dict[str, int]


def find_header(head: str) -> Header | None:
    """The line near the top that names the most known columns. A title may stand above it."""
    best = None
    lines = io.StringIO(head, newline=None)
    for number, line in enumerate(itertools.islice(lines, _LINES_ABOVE_HEADER)):
        for delimiter in filter(line.__contains__, _DELIMITERS):
            cells = next(_reader([line.replace("\0", "")], delimiter))
            known = [(i, column) for i, cell in enumerate(cells) if (column := meaning(cell))]
            # A 310P's L2Cache.csv has a single column.
            if len(known) > (len(best.columns) if best else 0):
                columns = {column.key: column for _i, column in reversed(known)}
                positions = {column.key: i for i, column in reversed(known)}
                best = Header(number, delimiter, cells, columns, positions)
        if best and len(best.columns) > 2:
            break
    return best


def _reader(lines: Iterator[str] | list[str], delimiter: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


@dataclass
class Table:
    """Columns by their key in `columns.py`. A column that the file lacks reads as absent."""

    file: str
    columns: dict[str, Column]
    rows: int = 0
    notes: list[str] = field(default_factory=list)
    _text: dict[str, list[str]] = field(default_factory=dict)
    _numbers: dict[str, Numbers] = field(default_factory=dict)

    def __contains__(self, key: str) -> bool:
        return key in self.columns

    def text(self, key: str) -> list[str]:
        return self._text.get(key) or [""] * self.rows

    def numbers(self, key: str) -> Numbers:
        return self._numbers[key] if key in self._numbers else np.full(self.rows, np.nan)

    def family(self, name: str) -> list[str]:
        return sorted(key for key in self.columns if key.startswith(f"{name}."))

    def origin(self, *keys: str, joined_by: str = " + ") -> Origin:
        return Origin(self.file, joined_by.join(self.columns[key].header for key in keys))

    def evidence(self, name: str, key: str, row: int) -> Evidence:
        column = self.columns[key]
        value = self._text[key][row] if column.is_text else float(self._numbers[key][row])
        return Evidence(name, value, self.file, column.header)


def read_table(source: Source) -> Table:
    text = decode(source.content())
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise InputError(
            _("{file} has more than {limit:,} lines.", file=source, limit=MAX_LINES),
            _("Profile fewer steps, or name a smaller file of the same run."),
        )
    if not (header := find_header(text[: len(source.head)])):
        raise damaged_header(source)
    table = Table(str(source), header.columns)
    _fill(table, header, text)
    if not table.rows:
        raise InputError(
            _("{file} has a header and no rows: no kernel ran, or it is truncated.", file=source),
            _("Check the profiler's log and its --kernel-name, then profile again."),
        )
    return table


def table_of(file: str, cells: dict[Column, Sequence[Any]]) -> Table:
    """From columns of values, with None for what is absent."""
    table = Table(file, {column.key: column for column in cells}, min(map(len, cells.values())))
    for column, values in cells.items():
        if column.is_text:
            table._text[column.key] = ["" if v is None else sys.intern(str(v)) for v in values]
        else:
            table._numbers[column.key] = np.array(values, np.float64) * column.scale
    return table


def _fill(table: Table, header: Header, text: str) -> None:
    parts: dict[str, list[Numbers]] = {k: [] for k, c in header.columns.items() if not c.is_text}
    marks: dict[str, str | None] = {}
    for chunk in _Rows(table, header, text).chunks():
        cells = list(zip(*chunk, strict=True))
        marks = marks or numbers.decimal_marks({key: cells[header.positions[key]] for key in parts})
        for key, position in header.positions.items():
            if key in parts:
                parts[key].append(_parse(table, header.columns[key], cells[position], marks[key]))
            else:
                stripped = map(str.strip, cells[position])
                # Names and shapes repeat, so one copy of each serves.
                kept = stripped if key == "start" else map(sys.intern, stripped)
                table._text.setdefault(key, []).extend(kept)
        table.rows += len(chunk)
    table._numbers = {key: np.concatenate(arrays) for key, arrays in parts.items() if arrays}


def _parse(table: Table, column: Column, cells: tuple[str, ...], mark: str | None) -> Numbers:
    try:
        return numbers.parse(cells, mark, column.scale)
    except numbers.NotANumber as error:
        problem = (
            _("may have a decimal comma or a thousands comma")
            if error.ambiguous
            else _("is not a number")
        )
        raise InputError(
            _(
                "{file}, data row {row}, column {column}: {value!r} {problem}.",
                file=table.file,
                row=table.rows + error.row + 1,
                column=column.header,
                value=cells[error.row][:40],
                problem=problem,
            ),
            _("Use the file as the profiler wrote it."),
        ) from None


class _Rows:
    """The rows under a header, each as wide as the header."""

    def __init__(self, table: Table, header: Header, text: str) -> None:
        self.table = table
        self.header = header
        self.width = len(header.cells)
        self.misfits = 0
        # msprof op ends each line with a comma, and a spreadsheet may drop that empty column.
        self.named = max(i for i, cell in enumerate(header.cells) if cell.strip()) + 1
        self.titles = header.cells[: self.named]
        self.text_positions = [
            i for key, i in header.positions.items() if header.columns[key].is_text
        ]
        # StringIO would take four bytes a character.
        self.lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")
        self.ends_a_line = text[-8:].rstrip("\0\x1a").endswith(("\n", "\r"))

    def chunks(self) -> Iterator[list[list[str]]]:
        body = itertools.islice(self.lines, self.header.line + 1, None)
        rows = _reader(body, self.header.delimiter)
        try:
            chunk = list(itertools.islice(rows, _CHUNK_ROWS))
            while chunk:
                following = list(itertools.islice(rows, _CHUNK_ROWS))
                if kept := self._checked(chunk, is_last=not any(following)):
                    yield kept
                chunk = following
        except csv.Error as error:
            raise InputError(
                _("{file} is not valid CSV: {why}.", file=self.table.file, why=error),
                _("Use the file as the profiler wrote it."),
            ) from None

    def _checked(self, chunk: list[list[str]], is_last: bool) -> list[list[str]]:
        width, rows = self.width, chunk
        if not self._all_hold_data(chunk):
            rows = list(filter(self._holds_data, chunk))
        fitted = [
            row if len(row) == width else self._fitted(row, self.table.rows + number)
            for number, row in enumerate(rows, 1)
        ]
        if self.misfits > max((self.table.rows + len(rows)) / 2, 2):
            raise InputError(
                _(
                    "{file} is not a table: most of its lines do not fit its header.",
                    file=self.table.file,
                ),
                _("Use the file as the profiler wrote it."),
            )
        if is_last and rows:
            self._check_ending(rows[-1])
        return fitted

    def _all_hold_data(self, chunk: list[list[str]]) -> bool:
        """`_holds_data` for most chunks, whose first two text columns have few distinct cells."""
        positions = sorted(self.text_positions)[:2]
        if len(positions) < 2 or min(map(len, chunk)) <= positions[1]:
            return False
        return all(
            cell != self.titles[position] and cell.strip() not in numbers.ABSENT
            for position in positions
            for cell in set(map(operator.itemgetter(position), chunk))
        )

    def _holds_data(self, row: list[str]) -> bool:
        """Not a blank row, a row of units or totals, nor the header again in joined files."""
        if row[: self.named] == self.titles:
            return False
        # An operator can be called Sum, but then its other text columns are filled too.
        texts = 0
        for position in self.text_positions:
            texts += position < len(row) and row[position].strip() not in numbers.ABSENT
            if texts > 1:
                return True
        filled = [text for cell in row if (text := cell.strip(" \t\0\x1a"))]
        return not all(map(_UNIT.fullmatch, filled)) and not _SUMMARY.match(filled[0])

    def _check_ending(self, row: list[str]) -> None:
        if len(row) < (self.named if self.ends_a_line else self.width):
            raise truncated(self.table.file)
        if not self.ends_a_line:
            self.table.notes.append(
                _(
                    "{file} does not end with a line break, so it may be truncated.",
                    file=self.table.file,
                )
            )

    def _fitted(self, row: list[str], number: int) -> list[str]:
        fitted = [""] * self.width
        if len(row) >= self.named and not "".join(row[self.width :]).strip():
            return (row + fitted)[: self.width]
        self.misfits += 1
        # Which cell was lost or added cannot be told, so no figure of the row can be trusted.
        self.table.notes.append(
            _(
                "{file}, data row {row}, has {count} cells under {width} columns. "
                "Its figures are left out.",
                file=self.table.file,
                row=number,
                count=len(row),
                width=self.named,
            )
        )
        position = self.header.positions.get("name", len(row))
        if position < len(row):
            fitted[position] = row[position]
        return fitted
