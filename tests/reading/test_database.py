"""The profiler's SQLite export, the chip's name, and files that are no table."""

import contextlib
import sqlite3
import zipfile

import pytest

from npulab import msprof
from npulab.errors import InputError
from npulab.msprof.reading import database
from reading.samples import SUMMARY, SUMMARY_HEADER, SUMMARY_ROWS, basic, opprof, write

START = 1_780_000_000_000_000_000
STRINGS = (
    *("加法_kernel", "AI_VECTOR_CORE", '"8,16"', "FLOAT", "hcom_allReduce__1_0_1"),
    *("hcom_allReduce_", "aiv_total_time", "aiv_vec_time", "aiv_vec_ratio", "aiv_scalar_ratio"),
    "aiv_mac_ratio",
)
SCHEMA = f"""
CREATE TABLE STRING_IDS (id INTEGER PRIMARY KEY, value);
CREATE TABLE NPU_INFO (id, name);
CREATE TABLE META_DATA (name, value);
CREATE TABLE TASK (startNs, endNs, globalTaskId);
CREATE TABLE COMPUTE_TASK_INFO (name, globalTaskId, blockDim, mixBlockDim, taskType, opType,
    inputShapes, inputDataTypes, outputShapes, outputDataTypes);
CREATE TABLE COMMUNICATION_OP (opName, startNs, endNs, opType);
CREATE TABLE TASK_PMU_INFO (globalTaskId, name, value);
INSERT INTO NPU_INFO VALUES (0, 'Ascend910B');
INSERT INTO META_DATA VALUES ('SCHEMA_VERSION_MAJOR', '1');
INSERT INTO TASK VALUES ({START + 9001}, {START + 21501}, 7), ({START - 50}, {START - 40}, 6);
INSERT INTO COMPUTE_TASK_INFO VALUES (0, 7, 40, 0, 1, 0, 2, 3, 2, 3);
INSERT INTO COMMUNICATION_OP VALUES (4, {START}, {START + 7000}, 5);
INSERT INTO TASK_PMU_INFO VALUES (7, 6, 10000), (7, 7, 2500), (7, 8, 0.25), (7, 9, 0.1), (7, 10, 0);
"""
NAME = "ascend_pytorch_profiler_0.db"


def export(folder, change="", name=NAME):
    folder.mkdir(parents=True, exist_ok=True)
    with contextlib.closing(sqlite3.connect(folder / name)) as db, db:
        db.executescript(SCHEMA + change)
        db.executemany("INSERT INTO STRING_IDS VALUES (?, ?)", enumerate(STRINGS))
    return folder / name


def test_an_export_gives_kernels_counters_and_communication_in_order(tmp_path):
    collective, kernel = msprof.read(export(tmp_path))
    assert (collective.operator_type, collective.duration_us) == ("hcom_allReduce_", 7.0)
    assert (kernel.kernel, kernel.start_us, kernel.duration_us) == ("加法_kernel", 9.001, 12.5)
    assert (kernel.chip, kernel.kind, kernel.block_dim) == ("Ascend910B", "vector", 40)
    assert (kernel.core_time_us, kernel.pipes["vector"].time_us) == (10.0, 2.5)
    assert set(kernel.pipes) == {"scalar", "vector"} and kernel.tensors[0].size_bytes == 512
    assert kernel.origins["pipes.vector.ratio"].column == "aiv_vec_ratio"


def test_a_later_schema_counts_blocks_in_another_column(tmp_path):
    change = "".join(
        f"ALTER TABLE COMPUTE_TASK_INFO ADD {name} DEFAULT 72;"
        for name in ("blockNum", "mixBlockNum")
    )
    assert msprof.read(export(tmp_path, change))[1].block_dim == 72


def test_an_export_is_left_as_it_is_and_read_under_any_name_or_in_a_zip(tmp_path):
    path = export(tmp_path / "a b?#%", "PRAGMA journal_mode = WAL;", name="改名.sqlite")
    before = path.read_bytes()
    assert len(msprof.read(path)) == 2
    assert list(path.parent.iterdir()) == [path] and path.read_bytes() == before
    with zipfile.ZipFile(tmp_path / "run.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(path, f"run/{NAME}")
    assert msprof.read(tmp_path / "run.zip").duration_us == 19.5


def test_two_exports_of_one_run_count_once(tmp_path):
    export(tmp_path / "ASCEND_PROFILER_OUTPUT")
    export(tmp_path / "PROF_1", name="msprof_1.db")
    assert len(msprof.read(tmp_path)) == 2


def test_a_table_comes_before_the_export_and_takes_its_chip(tmp_path):
    path = export(write(tmp_path, {"kernel_details.csv": SUMMARY}))
    assert [profile.chip for profile in msprof.read(tmp_path)] == ["Ascend910B"] * 4
    path.write_bytes(path.read_bytes()[:200])
    assert [profile.chip for profile in msprof.read(tmp_path)] == [None] * 4


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("UPDATE META_DATA SET value = '2';", "has schema 2"),
        ("UPDATE TASK SET startNs = NULL;", "cannot be read"),
        ("UPDATE COMPUTE_TASK_INFO SET blockDim = 'many';", "cannot be read"),
        ("ALTER TABLE TASK RENAME endNs TO stop;", "no such column"),
        ("DROP TABLE COMPUTE_TASK_INFO; DROP TABLE COMMUNICATION_OP;", "no list of kernels"),
    ],
)
def test_an_export_that_cannot_be_read_says_why(tmp_path, change, cause):
    with pytest.raises(InputError, match=cause):
        msprof.read(export(tmp_path, change))


def test_a_cut_export_is_refused(tmp_path):
    path = export(tmp_path)
    path.write_bytes(path.read_bytes()[:-5000])
    with pytest.raises(InputError, match="cannot be read"):
        msprof.read(tmp_path)


def test_an_export_with_no_launch_says_so(tmp_path):
    trace = msprof.read(export(tmp_path, "DELETE FROM TASK; DELETE FROM COMMUNICATION_OP;"))
    assert not trace.profiles and "no device kernel" in trace.notes[0]


def test_an_export_past_the_limits_is_refused(tmp_path, monkeypatch):
    joined = "INSERT INTO TASK SELECT a.* FROM TASK a, TASK, TASK, TASK;" * 2
    path = export(tmp_path, joined)
    monkeypatch.setattr(database, "MAX_LINES", 100)
    with pytest.raises(InputError, match="more than 100 launches"):
        msprof.read(path)
    monkeypatch.undo()
    monkeypatch.setattr(database, "MAX_STEPS", 0)
    with pytest.raises(InputError, match="interrupted"):
        msprof.read(path)


def test_a_real_export(shared):
    trace = msprof.read(shared / "msprof/more/torch-db")
    kernels = [profile for profile in trace if not profile.kernel.startswith("hcom_")]
    assert (len(trace), len(kernels)) == (191, 187)
    assert sum(profile.duration_us for profile in kernels) == pytest.approx(8903.431)
    assert sum(bool(profile.pipes) for profile in kernels) == 185


HARDWARE = {"HardwareInfo.jsonl": '{"npu_count":1}\n{"chip_info":"Ascend 950PR_9599 V100"}'}
PLATFORM = {"device_0/info.json.0": {"platform_version": "5"}}


@pytest.mark.parametrize(
    ("files", "given", "chip", "noted"),
    [
        (HARDWARE, None, "Ascend950PR_9599", False),
        (HARDWARE, "Ascend950", "Ascend950PR_9599", False),
        (HARDWARE, "Ascend910B3", "Ascend950PR_9599", True),
        (PLATFORM, None, "Ascend910B", False),
        (PLATFORM, "Ascend910_9382", "Ascend910_9382", False),
        ({"HardwareInfo.jsonl": '{"chip_info":"unknown"}'}, "Ascend310P3", "Ascend310P3", False),
    ],
)
def test_the_chip_comes_from_a_file_that_names_it(tmp_path, files, given, chip, noted):
    write(opprof(tmp_path / "a"), files)
    opprof(tmp_path / "b")
    trace = msprof.read(tmp_path, given)
    assert ([profile.chip for profile in trace], bool(trace.notes)) == ([chip, given], noted)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("out.rep", b"cann-rep\0\0\1\0" + bytes(150) + b"\n" + basic().encode(), "container"),
        ("op_summary.csv", b"\x7fELF\2\1" + bytes(90) + b"\n" + SUMMARY.encode(), "container"),
        ("run.log", "It printed:\n" + SUMMARY_HEADER + "[INFO] step done\n" * 5, "not a table"),
    ],
    ids=["container", "renamed", "log"],
)
def test_a_file_that_only_holds_a_header_is_no_table(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=cause):
        msprof.read(write(tmp_path, {name: content}) / name)


def test_a_collective_on_vector_cores_counts_once(tmp_path):
    again = SUMMARY_ROWS[3].replace("hcom_allReduce_1", "AivKernel")
    assert len(msprof.read(write(tmp_path, {"op_summary.csv": SUMMARY + again}))) == 4


def test_a_stray_number_is_no_data_type(tmp_path):
    table = SUMMARY.replace("FLOAT;DT_BF16", "1769422848;DT_BF16")
    first, second, _output = msprof.read(write(tmp_path, {"op_summary.csv": table}))[0].tensors
    assert (first.dtype, first.size_bytes, second.size_bytes) == ("", None, 32)


def test_one_stray_zero_does_not_make_a_table_binary(tmp_path):
    table = write(tmp_path, {"op_summary.csv": SUMMARY.replace("Device_id", "Device\0id")})
    assert len(msprof.read(table)) == 4
