"""Output of real boards and simulators, against figures worked out from the files beforehand."""

import json
import shutil
import statistics

import pytest

from npulab import cli, msprof, storage


@pytest.fixture
def data(shared):
    return shared / "msprof" / "data"


@pytest.mark.parametrize(
    ("name", "kind", "duration", "blocks", "cores", "ratios"),
    [
        ("op-vector-910c-cann91", "vector", 347.306946, 48, 48, {"mte2": 0.9931, "vector": 0.1705}),
        ("op-cube-910b3-2024", "cube", 22.000441, 20, 20, {"mte2": 0.7234, "cube": 0.0519}),
        ("op-mix-910b2-cann852", "mix", 7.98, 1, 3, {"vector": 0.0625, "cube_scalar": 0.2583}),
        ("op-vector-scalarbound", "vector", 9.22, 8, 3, {"scalar": 0.9826}),
        ("op-mix-basicinfo", "mix", 575.780029, 20, 0, {}),
        ("op-cube-basicinfo", "cube", 413.988281, 24, 0, {}),
        ("app-fastgelu-2024", "vector", 10.063, 1, 0, {"vector": 0.101}),
    ],
)
def test_single_launches(data, name, kind, duration, blocks, cores, ratios):
    (profile,) = msprof.read(data / name)
    assert (profile.kind, profile.duration_us, profile.block_dim) == (kind, duration, blocks)
    assert len(profile.cores) == cores
    assert {pipe: round(profile.pipes[pipe].ratio, 4) for pipe in ratios} == ratios
    assert profile.rejected == ()


@pytest.mark.parametrize(
    ("name", "kernel", "count", "median", "blocks"),
    [
        ("app-triton-vector-910b3", "add_kernel", 11, 307.028, 8192),
        ("app-triton-vector-910b3", "softmax_kernel", 11, 306.968, 8192),
        ("app-triton-vector-910b3", "rmsnorm_kernel", 11, 603.592, 8192),
        ("app-triton-e2e", "split_qkv_rmsnorm_mrope_kernel", 1, 2433.789, 20),
        ("torch-triton-muladd", "mul_add_kernel", 5, 3.24, 40),
    ],
)
def test_triton_kernels(data, name, kernel, count, median, blocks):
    launches = [profile for profile in msprof.read(data / name) if profile.kernel == kernel]
    assert [profile.block_dim for profile in launches] == [blocks] * count
    assert statistics.median(profile.duration_us for profile in launches) == median


@pytest.mark.parametrize(
    ("name", "rows", "duration", "blocks"),
    [
        ("torch-level1", 191, 53.741, 32),
        ("torch-level0", 191, 50.621, None),
        ("torch-2023-trimmed", 21, 496.8508, 48),
    ],
)
def test_training_steps(data, name, rows, duration, blocks):
    trace = msprof.read(data / name)
    assert (len(trace), trace[0].duration_us, trace[0].block_dim) == (rows, duration, blocks)


def test_a_triton_mix_kernel(data):
    trace = msprof.read(data / "app-triton-mix-910b3")
    mix = [profile for profile in trace if profile.kernel.startswith("chunk_kda")]
    assert (len(trace), len(mix), mix[0].duration_us) == (219, 6, 104316.524)
    assert (mix[0].kind, mix[0].pipes["scalar"].ratio) == ("mix", 0.845)


def test_counters_that_cannot_be_true(data):
    rejected = [p for p in msprof.read(data / "app-triton-vector-910b3") if p.rejected]
    assert [(p.duration_us, p.rejected[0].value, p.pipes) for p in rejected] == [
        (295.068, 751.179, {})
    ]


def test_simulator_tables(data):
    lines = {cost.line: cost.time_us for cost in msprof.read(data / "sim-code-910b2-cann852").lines}
    assert (lines[54], lines[37]) == (1.79, 1.07)
    note = msprof.read(data / "sim-instr-cast").notes[0]
    assert "133 instructions" in note
    assert "BAR (ALL) 1364" in note


def test_each_file_of_a_run_gives_the_same_launch(data):
    files = [f for f in data.glob("app-fastgelu-2024/*/*/*") if not f.name.startswith("api")]
    assert [round(msprof.read(file).duration_us, 2) for file in files] == [10.06] * 4


def test_every_set_reports_in_every_form_and_from_a_zip(data, tmp_path, capsys):
    folders = sorted(data.iterdir())
    assert len(folders) >= 17
    for folder in folders:
        archive = shutil.make_archive(str(tmp_path / folder.name), "zip", folder)
        assert msprof.read(archive).profiles == msprof.read(folder).profiles
        exports = ["--csv", f"{tmp_path}/r.csv", "--perfetto", f"{tmp_path}/r.json"]
        for form in ([], ["--html", f"{tmp_path}/r.html", *exports], ["--json"]):
            capsys.readouterr()
            assert cli.main(["report", str(folder), *form]) == 0
        saved = storage.from_document(json.loads(capsys.readouterr().out))
        assert len(saved) == len(msprof.read(folder))
