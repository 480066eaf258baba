import pytest

from npulab import msprof
from npulab.results import Origin, Pipe
from reading import samples
from reading.samples import PIPES_HEADER, VECTOR_PIPES, basic, opprof, write


def test_a_launch_has_means_over_cores_and_their_origins(tmp_path):
    opprof(tmp_path / "OPPROF_1")
    (profile,) = msprof.read(tmp_path, chip="Ascend910B3")
    assert (profile.kernel, profile.kind, profile.provenance) == (
        "gelu_kernel",
        "vector",
        "measured",
    )
    assert (profile.duration_us, profile.block_dim, profile.core_time_us) == (12.5, 2, 7.5)
    assert (profile.chip, profile.clock_mhz) == ("Ascend910B3", 1800)
    assert set(profile.pipes) == {"vector", "scalar", "mte2"}
    assert profile.pipes["mte2"] == Pipe(6.25, 0.8)
    assert [(core.name, core.time_us) for core in profile.cores] == [
        ("block0.vector0", 10.0),
        ("block1.vector0", 5.0),
    ]
    pipes_file = "OPPROF_1/PipeUtilization.csv"
    assert profile.origins["pipes.mte2.ratio"] == Origin(pipes_file, "aiv_mte2_ratio")
    assert profile.origins["duration_us"].column == "Task Duration(us)"


def test_mix_ratios_are_over_the_time_of_the_longer_kind_of_core(tmp_path):
    rows = (
        "0,cube0,4.0,1.0,0.142857,2.0,0.285714,3.0,0.428571,NA,NA,NA,NA,NA,NA,NA,\n"
        "0,vector0,NA,NA,NA,NA,NA,NA,NA,7.8,7.8,1.114286,0.78,0.111429,3.9,0.557143,\n"
    )
    files = {"OpBasicInfo.csv": basic("k_mix_aic", "mix", 7.9, 1), "p.csv": PIPES_HEADER + rows}
    (profile,) = msprof.read(write(tmp_path, files))
    assert {name: pipe.ratio for name, pipe in profile.pipes.items()} == pytest.approx(
        {
            "cube": 1 / 7.8,
            "cube_scalar": 2 / 7.8,
            "cube_mte2": 3 / 7.8,
            "vector": 1,
            "scalar": 0.1,
            "mte2": 0.5,
        }
    )
    assert profile.origins["pipes.vector.ratio"].column == "aiv_vec_time(us) / aiv_time(us)"
    assert profile.rejected == ()


def test_a_cube_kernels_pipes_keep_their_plain_names(tmp_path):
    row = "0,cube0,4.0,1.0,0.25,2.0,0.5,3.0,0.75,N/A,N/A,N/A,N/A,N/A,N/A,N/A,\n"
    files = {
        "OpBasicInfo.csv": basic("mm", "cube", 5, 1),
        "PipeUtilization.csv": PIPES_HEADER + row,
    }
    assert set(msprof.read(write(tmp_path, files)).pipes) == {"cube", "scalar", "mte2"}


@pytest.mark.parametrize(
    ("true", "false", "column", "mte2"),
    [
        ("5.0,2.0", "500.0,2.0", "aiv_time(us)", Pipe(9.0, 0.9)),
        ("3.5,0.7", "3.5,70", "aiv_mte2_ratio", Pipe(9.0, 0.9)),
        ("3.5,0.7", "-3.5,0.7", "aiv_mte2_time(us)", Pipe(9.0, 0.9)),
        ("3.5,0.7", "inf,0.7", "aiv_mte2_time(us)", Pipe(9.0, 0.9)),
    ],
)
def test_an_impossible_counter_is_flagged_and_left_out(tmp_path, true, false, column, mte2):
    write(opprof(tmp_path), {"PipeUtilization.csv": VECTOR_PIPES.replace(true, false)})
    (profile,) = msprof.read(tmp_path)
    assert [(e.file, e.column) for e in profile.rejected] == [("PipeUtilization.csv", column)]
    assert profile.pipes["mte2"] == mte2


OTHER_TABLES = {
    "Memory.csv": "block_id,sub_block_id,aiv_time(us),read_main_memory_datas(KB),"
    "write_main_memory_datas(KB),\n0,vector0,10,2.5,1,\n1,vector0,5,1.5,NA,\n",
    "MemoryUB.csv": "block_id,sub_block_id,aiv_time(us),\n0,vector0,10,\n1,vector0,5,\n",
    "L2Cache.csv": "block_id,sub_block_id,aiv_write_cache_hit,aiv_r0_read_cache_hit,"
    "aiv_r0_read_cache_miss_allocate,\n0,vector0,10,10,70,\n1,vector0,0,5,5,\n",
    "ResourceConflictRatio.csv": "block_id,sub_block_id,aiv_vec_total_cflt_ratio,"
    "aiv_vec_bankgroup_cflt_ratio,aiv_vec_bank_cflt_ratio,\n"
    "0,vector0,0.9,0.25,0.25,\n1,vector0,0.9,0,0,\n",
}


def test_the_other_tables_give_bytes_l2_hits_and_bank_conflicts(tmp_path):
    (profile,) = msprof.read(write(opprof(tmp_path), OTHER_TABLES))
    assert (profile.bytes_read, profile.l2_hit_ratio, profile.bank_conflict_ratio) == (
        4096,
        0.25,
        0.25,
    )
    assert profile.bytes_written is None
    assert profile.origins["bytes_read"] == Origin("Memory.csv", "read_main_memory_datas(KB)")


def test_cube_flops_are_summed_over_cube_cores(tmp_path):
    table = (
        "block_id,sub_block_id,aic_time(us),aic_cube_fops,aiv_time(us),\n"
        "0,cube0,4,8192,NA,\n0,vector0,NA,NA,4,\n1,cube0,4,16384,NA,\n"
    )
    files = {"OpBasicInfo.csv": basic(kind="mix"), "ArithmeticUtilization.csv": table}
    assert msprof.read(write(tmp_path, files)).cube_flops == 24576


def test_missing_rows_are_named_and_give_no_totals(tmp_path):
    trace = msprof.read(write(opprof(tmp_path, blocks=8), OTHER_TABLES))
    assert trace.bytes_read is None
    assert len(trace.notes) == 1
    assert "2 of the launch's 8 blocks: it is truncated" in trace.notes[0]


def test_several_kernels_launches_and_devices(tmp_path):
    for device, kernel, launch in [(0, "a", 10), (0, "a", 2), (0, "b", 0), (1, "a", 0)]:
        files = {
            "OpBasicInfo_20260101120000123.csv": basic(kernel, duration=20 + launch + device),
            "PipeUtilization_20260101120000124.csv": VECTOR_PIPES,
            "dump/kernel.o": b"\x7fELF",
        }
        write(tmp_path / f"OPPROF_1/device{device}/{kernel}/{launch}", files)
    trace = msprof.read(tmp_path)
    assert [(p.kernel, p.duration_us) for p in trace] == [
        ("a", 22),
        ("a", 30),
        ("b", 20),
        ("a", 21),
    ]
    assert all(len(profile.cores) == 2 for profile in trace)


@pytest.mark.parametrize(
    "labels",
    [
        ("before_{}.csv", "then_{}.csv"),
        ("{}_20260101120000123.csv", "{}_20260101120000900.csv"),
    ],
)
def test_launches_gathered_in_one_folder_stay_apart(tmp_path, labels):
    for label, ratio in zip(labels, ("0.9", "0.5"), strict=True):
        pipes = VECTOR_PIPES.replace("0.9", ratio)
        write(
            tmp_path, {label.format("OpBasicInfo"): basic(), label.format("PipeUtilization"): pipes}
        )
    assert [p.pipes["mte2"].ratio for p in msprof.read(tmp_path)] == [0.8, 0.6]


def test_a_core_table_takes_its_name_from_beside_it_or_says_that_it_has_none(tmp_path):
    opprof(tmp_path)
    assert msprof.read(tmp_path / "PipeUtilization.csv").duration_us == 12.5
    alone = msprof.read(write(tmp_path, {"mine.dat": VECTOR_PIPES}) / "mine.dat")
    assert (alone.duration_us, alone.kind, alone.pipes["mte2"].ratio) == (None, "vector", 0.8)
    assert "no OpBasicInfo.csv" in alone.notes[0]


def test_a_310p_has_one_kind_of_core_and_no_block_columns(tmp_path):
    files = {
        "OpBasicInfo.csv": samples.basic(kind="AiCore", blocks=8),
        "PipeUtilization.csv": "aic_time(us),aic_vec_time(us),aic_vec_ratio,aic_scalar_ratio,\n"
        "10,4,0.4,0.1,\n",
        "L2Cache.csv": "aic_l2_cache_hit_rate(%),\n62.5,\n",
    }
    trace = msprof.read(write(tmp_path, files))
    assert trace.pipes == {"scalar": Pipe(None, 0.1), "vector": Pipe(4, 0.4)}
    assert (trace.kind, trace.l2_hit_ratio, trace.notes) == (None, 0.625, ())


def test_a_950_gives_l2_hits_as_a_rate(tmp_path):
    table = (
        "block_id,sub_block_id,aiv_read_close_hit,aiv_read_hit_rate(%),\n"
        "0,vector0,5,50,\n1,vector0,5,25,\n"
    )
    assert msprof.read(write(opprof(tmp_path), {"L2Cache.csv": table})).l2_hit_ratio == 0.375
