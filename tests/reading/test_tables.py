"""A table saved again by a spreadsheet gives the same numbers, or a message with the cause."""

import csv
import dataclasses
import io
import re

import pytest
from hypothesis import given, settings, strategies as st

from npulab import msprof
from npulab.errors import InputError
from npulab.msprof.reading import table
from reading.samples import SUMMARY, SUMMARY_HEADER, SUMMARY_ROWS, TIMELINE, VECTOR_PIPES, write


def read(folder, content):
    return msprof.read(write(folder, {"t.csv": content}) / "t.csv")


def figures(trace):
    return [dataclasses.replace(profile, origins={}) for profile in trace]


def saved(text, delimiter=",", cell=lambda cell: cell, **options):
    rows = [[cell(value) for value in row] for row in csv.reader(io.StringIO(text))]
    output = io.StringIO()
    csv.writer(output, delimiter=delimiter, **options).writerows(rows)
    return output.getvalue()


def german(cell):
    is_figure = re.fullmatch(r"\d+\.\d+", cell)
    return f"{float(cell):,}".translate(str.maketrans(".,", ",.")) if is_figure else cell


def with_header(text, change):
    header, _, body = text.partition("\n")
    return f"{change(header)}\n{body}"


RESAVED = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "GBK": lambda text: text.encode("gbk"),
    "UTF-16 with tabs": lambda text: saved(text, "\t").encode("utf-16"),
    "semicolons": lambda text: saved(text, ";"),
    "decimal commas": lambda text: saved(text, ";", german),
    "thousands commas": lambda text: text.replace("1200.5", '"1,200.5"'),
    "percentages": lambda text: text.replace(",0.2,", ",20%,"),
    "all quoted": lambda text: saved(text, quoting=csv.QUOTE_ALL),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "no last line break": lambda text: text.rstrip("\n"),
    "no last comma": lambda text: text.replace(",\n", "\n"),
    "blank rows": lambda text: "\n" + text.replace("\n", "\n\n,,,\n"),
    "title": lambda text: "sep=,\n性能数据,Name,\n" + text,
    "totals": lambda text: text + "合计,,,,,1277.75\n",
    "header again": lambda text: text + text.partition("\n")[0] + "\n",
    "capitals": lambda text: with_header(text, str.upper),
    "full-width brackets": lambda text: with_header(text, lambda h: h.replace("(us)", "（μs）")),
    "#N/A": lambda text: re.sub(r"\bN/?A\b", "#N/A", text),
}


@pytest.mark.parametrize("form", RESAVED)
@pytest.mark.parametrize("original", [SUMMARY, VECTOR_PIPES], ids=["launches", "cores"])
def test_a_resaved_table_gives_the_same_figures(tmp_path, original, form):
    assert figures(read(tmp_path, RESAVED[form](original))) == figures(read(tmp_path, original))


def test_a_number_that_reads_two_ways_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"row 1, column Task Duration\(us\): '7,980' may have"):
        read(tmp_path, "Op Name;Task Duration(us);Block Dim\nk;7,980;1\n")


def test_a_cell_that_is_no_number_is_named(tmp_path):
    with pytest.raises(InputError, match=r"t.csv, data row 2, .*'#REF!' is not a number"):
        read(tmp_path, SUMMARY.replace("20.25", "#REF!"))


@pytest.mark.parametrize("rounded", ["1.78E+15", r"\g<1>0"])
def test_start_times_that_excel_rounded_are_left_out(tmp_path, rounded):
    trace = read(tmp_path, re.sub(r"(178\d{12})\d\.\d+\t", rounded, SUMMARY))
    assert [(p.start_us, p.duration_us) for p in trace][:2] == [(None, 1200.5), (None, 20.25)]
    assert "rounded the start times" in trace.notes[0]


@pytest.mark.parametrize("damaged", ["", "20.25,1,"])
def test_a_row_with_a_cell_lost_or_added_keeps_only_its_name(tmp_path, damaged):
    trace = read(tmp_path, SUMMARY.replace("20.25,", damaged))
    assert (trace[1].kernel, trace[1].duration_us, trace[1].pipes) == ("aclnnMm_MatMul", None, {})
    assert trace[2].duration_us == 50
    assert "data row 2" in trace.notes[0]


@pytest.mark.parametrize("text", [SUMMARY, VECTOR_PIPES], ids=["launches", "cores"])
def test_a_cut_inside_any_row_is_called_truncated(tmp_path, text):
    data = text.encode()
    for end in range(data.index(b"\n") + 1, len(data), 3):
        if data[end - 1 : end] == b"\n":
            continue
        try:
            said = " ".join(read(tmp_path, data[:end]).notes)
        except InputError as error:
            said = error.message
        assert "truncated" in said, end


def test_a_cut_timeline_is_called_truncated(tmp_path):
    data = (write(tmp_path, {"t.json": TIMELINE}) / "t.json").read_bytes()
    for end in range(60, len(data), 7):
        with pytest.raises(InputError, match="truncated"):
            read(tmp_path, data[:end])


@pytest.mark.parametrize(
    "text",
    [
        SUMMARY,
        SUMMARY.replace("20.25,", ""),
        SUMMARY.replace("20.25,", "20.25,1,"),
        SUMMARY + SUMMARY,
        SUMMARY + "Total,,,,,1277.75" + "," * 17 + "\n",
        SUMMARY.replace("\n", "\r\n").encode("gbk"),
        SUMMARY_HEADER + SUMMARY_ROWS[0] + ",,,\n" + SUMMARY_ROWS[1],
    ],
    ids=["plain", "short row", "long row", "joined", "totals", "GBK", "blank row"],
)
def test_the_rows_of_a_long_file_are_read_as_a_short_ones_are(tmp_path, monkeypatch, text):
    expected = read(tmp_path, text)
    monkeypatch.setattr(table, "_CHUNK_ROWS", 2)
    assert read(tmp_path, text) == expected


@settings(max_examples=150)
@given(
    text=st.sampled_from([SUMMARY, VECTOR_PIPES, str(TIMELINE).replace("'", '"')]),
    at=st.floats(0, 1),
    lost=st.integers(0, 12),
    junk=st.sampled_from([b"", b"\0", b'"', b"\n", b",", b"-", b"e999", b"nan", b"\xff\xfe", b"0"]),
)
def test_damage_gives_a_message_or_figures_that_can_be_true(tmp_path_factory, text, at, lost, junk):
    data = text.encode()
    place = int(at * len(data))
    try:
        trace = read(tmp_path_factory.getbasetemp(), data[:place] + junk + data[place + lost :])
    except InputError:
        return
    for profile in trace:
        assert 0 <= (profile.duration_us or 0) < float("inf")
        assert all(0 <= (pipe.ratio or 0) <= 1 for pipe in profile.pipes.values())
