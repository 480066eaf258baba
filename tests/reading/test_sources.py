"""Folders, zips, limits, and paths that hold nothing to read."""

import zipfile

import pytest

from npulab import msprof, storage
from npulab.errors import InputError
from npulab.msprof.reading import sources, table
from reading.samples import SUMMARY, SUMMARY_HEADER, VECTOR_PIPES, basic, opprof, write


def zipped(path, files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def test_a_zip_reads_as_its_folder_does(tmp_path):
    files = {"运行 1/OpBasicInfo.csv": basic(), "运行 1/PipeUtilization.csv": VECTOR_PIPES}
    clutter = {"__MACOSX/运行 1/._OpBasicInfo.csv": "\0\5", ".ipynb_checkpoints/a.csv": basic()}
    folder = write(tmp_path / "folder", files | clutter)
    assert len(msprof.read(folder)) == 1
    assert msprof.read(zipped(tmp_path / "a.zip", files | clutter)) == msprof.read(folder)


def test_a_zip_writes_nothing_wherever_its_paths_point(tmp_path):
    (tmp_path / "inner").mkdir()
    files = {"../up.csv": basic("up"), f"{tmp_path}/absolute.csv": basic("absolute")}
    archive = zipped(tmp_path / "inner/a.zip", files)
    assert {profile.kernel for profile in msprof.read(archive)} == {"up", "absolute"}
    assert set(tmp_path.rglob("*")) == {archive, archive.parent}


def test_a_zip_that_expands_too_far_is_refused_unread(tmp_path, monkeypatch):
    archive = zipped(tmp_path / "a.zip", {"op_summary.csv": b"0" * (20 << 20)})
    monkeypatch.delattr(zipfile.ZipFile, "open")
    with pytest.raises(InputError, match="would expand to 20 MiB"):
        msprof.read(archive)


def test_a_compression_method_with_no_bound_is_refused(tmp_path):
    with pytest.raises(InputError, match="compression method"):
        msprof.read(zipped(tmp_path / "a.zip", {"a.csv": basic()}, zipfile.ZIP_BZIP2))


def test_a_cut_or_corrupt_zip_is_named(tmp_path):
    archive = zipped(tmp_path / "a.zip", {"a.csv": SUMMARY}, zipfile.ZIP_STORED)
    data = archive.read_bytes()
    archive.write_bytes(data[:-40])
    with pytest.raises(InputError, match=r"a\.zip is truncated"):
        msprof.read(archive)
    archive.write_bytes(data.replace(b"1200.5", b"1200.6"))
    with pytest.raises(InputError, match=r"a\.csv cannot be read"):
        msprof.read(archive)


def test_a_file_past_the_limit_is_refused(tmp_path):
    with (write(tmp_path, {"a.csv": SUMMARY}) / "a.csv").open("r+b") as file:
        file.truncate(sources.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="limit is 512 MiB"):
        msprof.read(tmp_path)


def test_too_many_lines_or_files_are_refused(tmp_path, monkeypatch):
    write(tmp_path, {"a.csv": SUMMARY + "\n" * table.MAX_LINES, "b": "", "c": ""})
    with pytest.raises(InputError, match="more than 2,000,000 lines"):
        msprof.read(tmp_path)
    monkeypatch.setattr(sources, "MAX_FILES", 2)
    with pytest.raises(InputError, match="more than 2 files"):
        msprof.read(tmp_path)


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"PROF_1/device_0/data/stars.slice_0": "x"}, "msprof --export=on --output={}/PROF_1"),
        (
            {"a_ascend_pt/FRAMEWORK/torch.op_range": "x", "a_ascend_pt/PROF_1/host/data/x": "x"},
            "analyse('{}/a_ascend_pt')",
        ),
    ],
)
def test_raw_data_gets_the_command_that_parses_it(tmp_path, files, command):
    with pytest.raises(InputError) as raised:
        msprof.read(write(tmp_path, files))
    assert raised.value.fault == "prof-unparsed"
    assert command.format(tmp_path) in raised.value.fix


def test_a_raw_run_beside_a_parsed_one_is_noted(tmp_path):
    raw = "device_0/data/stars.slice_0"
    parsed = {f"PROF_1/{raw}": "x", "PROF_1/mindstudio_profiler_output/op_summary.csv": SUMMARY}
    (note,) = msprof.read(write(tmp_path, parsed | {f"PROF_2/{raw}": "x"})).notes
    assert note.startswith("PROF_2 holds raw")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"notes.txt": "hello", "data.csv": "name,age\na,3\n"}, "no table or timeline"),
        ({"OPPROF_1/dump/a.bin": "x"}, "no kernel matched"),
        ({"ascend_pytorch_profiler.db": "x", "profiler_info.json": "{}"}, "database"),
        ({"run.tar.gz": "x"}, "archive"),
        ({"op_summary_1.csv": ""}, "op_summary_1.csv is empty"),
        ({"op_summary.csv": SUMMARY_HEADER}, "header and no rows"),
        ({"OpBasicInfo.csv": basic(), "PipeUtilization.csv": "0,vector0,NA\n"}, "lost its header"),
        ({"a.json": '{"format": 99, "profiles": []}'}, "newer npulab"),
    ],
)
def test_nothing_to_read_names_the_cause(tmp_path, files, cause):
    with pytest.raises(InputError, match=cause):
        msprof.read(write(tmp_path, files))


def test_a_workbook_and_a_missing_path_are_named(tmp_path):
    with pytest.raises(InputError, match="workbook"):
        msprof.read(zipped(tmp_path / "op_summary.csv", {"xl/workbook.xml": "<x/>"}))
    with pytest.raises(InputError, match="no file or folder"):
        msprof.read(tmp_path / "absent")


def test_a_saved_profile_reads_back_and_is_not_counted_beside_its_source(tmp_path):
    trace = msprof.read(opprof(tmp_path))
    storage.save(trace, tmp_path / "saved.json")
    assert msprof.read(tmp_path / "saved.json") == trace
    assert msprof.read(tmp_path) == trace
