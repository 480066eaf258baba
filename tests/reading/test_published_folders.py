"""Published profiles: each figure is its source's, and stays marked as published."""

import csv
import shutil

import pytest

import npulab
from npulab import cli
from npulab.api.published_figures import runs
from npulab.errors import InputError

# Under ../shared/msprof. `{table}` stands for the table's name.
ORIGINALS = {
    "softmax-program": "data/app-triton-vector-910b3/softmax_{table}_910b3.csv",
    "add-program": "data/app-triton-vector-910b3/vector_add_{table}_910b3.csv",
    "rmsnorm-program": "data/app-triton-vector-910b3/rmsnorm_{table}_910b3.csv",
    "kda-program": "data/app-triton-mix-910b3/chunk_kda_{table}_910b3.csv",
    "convolution-step": "data/torch-level1/*/*/{table}.csv",
    "llm-operators": "more/torch-llm-step/{table}.csv",
    "exp-kernel": "data/op-vector-910c-cann91/{table}.csv",
    "small-add-kernel": "data/op-mix-910b2-cann852/*/{table}.csv",
    "matmul-kernel": "data/op-cube-910b3-2024/*/{table}.csv",
    "cast-simulation": "data/sim-instr-cast/*/simulator/*/*_{table}.csv",
    "lines-simulation": "data/sim-code-910b2-cann852/*/simulator/*/*_{table}.csv",
}
every_run = pytest.mark.parametrize("name", runs())


def rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@every_run
def test_every_cell_is_as_in_its_source(shared, tmp_path, name):
    folder = npulab.published_folder(name, tmp_path)
    for table in runs()[name]["tables"]:
        (ours,) = map(rows, folder.rglob(f"*{table}*.csv"))
        (theirs,) = map(rows, (shared / "msprof").glob(ORIGINALS[name].format(table=table)))
        theirs = [{column: row[column] for column in ours[0]} for row in theirs]
        places = [theirs.index(row) for row in ours]
        assert places == sorted(set(places))
        if any("Start Time" in column for column in ours[0]):
            assert places[-1] - places[0] == len(places) - 1, "a row left out would be a false gap"


@every_run
def test_it_is_read_back_as_published(tmp_path, name):
    trace = npulab.load(npulab.published_folder(name, tmp_path))
    assert trace.provenance == "published"
    assert {(p.tools["source"], p.chip) for p in trace} == {
        (runs()[name]["source"], runs()[name].get("chip"))
    }


def test_one_table_or_a_zip_is_published_too(tmp_path):
    folder = npulab.published_folder("matmul-kernel", tmp_path)
    archive = shutil.make_archive(tmp_path / "sent", "zip", folder)
    for path in (next(folder.rglob("Pipe*.csv")), archive):
        assert npulab.load(path).provenance == "published"


def test_a_run_of_ones_own_beside_it_stays_measured(tmp_path):
    npulab.published_folder("matmul-kernel", tmp_path)
    own = next(npulab.published_folder("exp-kernel", tmp_path).rglob("published.json"))
    own.write_text('{"about": "something else"}')
    found = {p.kernel[:3]: p.provenance for p in npulab.load(tmp_path)}
    assert found == {"exp": "measured", "mat": "published"}


def test_the_report_finds_the_gap_and_the_transdata_and_calls_nothing_measured(tmp_path, capsys):
    folder = npulab.published_folder("convolution-step", tmp_path)
    assert {f.rule for f in npulab.load(folder).findings} == {"gaps", "format-casts"}
    assert cli.main(["report", str(folder)]) == 0
    report = capsys.readouterr().out
    assert "Ascend/msinsight" in report and "measured" not in report


def test_mistakes_are_named(tmp_path):
    with pytest.raises(InputError, match="softmax-program"):
        npulab.published_folder("softmax", tmp_path)
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot be written"):
        npulab.published_folder("exp-kernel", tmp_path / "file")
    note = next(npulab.published_folder("exp-kernel", tmp_path).rglob("published.json"))
    note.write_text(note.read_text()[:40])
    with pytest.raises(InputError, match="damaged"):
        npulab.load(note.parent)
