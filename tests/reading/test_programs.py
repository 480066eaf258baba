"""op_summary, kernel_details, op_statistic and the timelines of a whole program."""

import pytest

from npulab import msprof
from npulab.msprof.reading import bulk
from npulab.results import Origin, Pipe, Profile, TensorUse
from reading.samples import (
    STATISTIC,
    SUMMARY,
    SUMMARY_HEADER,
    SUMMARY_ROWS,
    TIMELINE,
    bar,
    process,
    write,
)


def read(folder, content, name="renamed.csv"):
    return msprof.read(write(folder, {name: content}) / name)


def test_each_row_is_a_launch(tmp_path):
    vector, cube, mix, collective = read(tmp_path, SUMMARY)
    assert (vector.kernel, vector.kind, vector.duration_us) == ("加法_kernel", "vector", 1200.5)
    assert vector.pipes == {"scalar": Pipe(100, 0.1), "vector": Pipe(250, 0.25)}
    assert (cube.kind, cube.operator_type, cube.block_dim) == ("cube", "MatMul", 20)
    assert cube.pipes == {"scalar": Pipe(2, 0.1), "cube": Pipe(15, 0.75)}
    assert cube.origins["pipes.scalar.ratio"] == Origin("renamed.csv", "aic_scalar_ratio")
    assert (mix.kind, mix.core_time_us) == ("mix", 48)
    assert (mix.pipes["scalar"], mix.pipes["cube_scalar"]) == (Pipe(24, 0.5), Pipe(8, 0.2))
    assert (collective.kind, collective.block_dim, collective.pipes) == (None, None, {})


def test_start_times_keep_their_last_digit(tmp_path):
    assert [p.start_us for p in read(tmp_path, SUMMARY)] == [0, 2000.003, 3000.006, 4000.009]


def test_shapes_become_tensors(tmp_path):
    trace = read(tmp_path, SUMMARY)
    assert trace[0].tensors == (
        TensorUse("input0", (8, 16), "float32", 512, "read"),
        TensorUse("input1", (16,), "bfloat16", 32, "read"),
        TensorUse("output0", (8, 16), "float32", 512, "write"),
    )
    assert trace[2].tensors == ()


def test_a_core_time_past_the_duration_rejects_that_rows_counters(tmp_path):
    first, second, *_ = read(tmp_path, SUMMARY.replace("1000.0", "9000.0"))
    assert (first.duration_us, first.core_time_us, first.pipes) == (1200.5, None, {})
    assert [(e.column, e.value) for e in first.rejected] == [("aiv_time(us)", 9000)]
    assert second.rejected == ()


def test_other_spellings_and_units(tmp_path):
    table = (
        "Name,Type,Accelerator Core,Duration(ns),Block Num,aicore_time(us),"
        "vec_exe_time(us),vec_exe_ratio,scalar_exe_ratio\nk,N/A,AI_CORE,2500,8,2,1,0.5,0.25\n"
    )
    (profile,) = read(tmp_path, table)
    assert (profile.duration_us, profile.block_dim, profile.operator_type) == (2.5, 8, None)
    assert profile.pipes["vector"] == Pipe(1, 0.5)


def test_other_metric_groups(tmp_path):
    table = (
        "Name,Accelerator Core,Duration(us),aicore_time(us),aic_cube_fops,aiv_time(us),"
        "aiv_vec_bank_cflt_ratio,aiv_write_cache_hit,aiv_write_cache_miss_allocate\n"
        "v,AI_VECTOR_CORE,3,0,0,2,0.5,1,3\nc,AI_CORE,3,2,8192,0,0,0,0\n"
    )
    figures = [(p.cube_flops, p.bank_conflict_ratio, p.l2_hit_ratio) for p in read(tmp_path, table)]
    assert figures == [(None, 0.5, 0.25), (8192, None, None)]


def test_a_statistic_row_totals_its_launches(tmp_path):
    trace = read(tmp_path, STATISTIC)
    rows = [(p.kernel, p.launches, p.duration_us, p.longest_launch_us) for p in trace]
    assert rows == [("Sum", 4, 10, 7), ("MatMul", 1, 15, 15)]


def test_task_time_keeps_kernels_only(tmp_path):
    table = (
        "kernel_name,kernel_type,task_time(us),task_start(us)\n"
        "N/A,PROFILING_ENABLE,0.02,1.0\nk,KERNEL_AIVEC,3.5,11.5\nk,KERNEL_AIVEC,3.0,21.5\n"
    )
    trace = read(tmp_path, table)
    assert [(p.kernel, p.duration_us, p.start_us) for p in trace] == [("k", 3.5, 0), ("k", 3, 10)]


def test_operator_details_keeps_operators_with_device_time(tmp_path):
    table = (
        "Name,Call Stack,Host Self Duration(us),Device Self Duration(us)\n"
        'aten::add,"a.py(1);\nb.py(2)",9,0\naclnnAdd,,4,2.5\n'
    )
    assert [(p.kernel, p.duration_us) for p in read(tmp_path, table)] == [("aclnnAdd", 2.5)]


@pytest.mark.parametrize("document", [TIMELINE, {"traceEvents": TIMELINE}])
def test_a_timeline_gives_kernels_and_collectives_in_order(tmp_path, document):
    assert [(p.kernel, p.start_us, p.kind) for p in read(tmp_path, document, "t.json")] == [
        ("加法_kernel", 0, "vector"),
        ("attention", 3000.006, "mix"),
        ("hcom_allReduce_1", 4000.009, None),
    ]


def test_a_timeline_with_no_kernel_says_so(tmp_path):
    view = bar("aten::view", 1, 1, "5.0", 2.0) | {"cat": "cpu_op"}
    trace = read(tmp_path, [process(1, "Python"), view, view], "trace.json")
    assert (trace.profiles, trace.duration_us) == ((), None)
    assert "no device kernel" in trace.notes[0]
    assert [operator.name for operator in trace.untimed] == ["aten::view"] * 2


def test_a_launch_in_several_files_is_counted_once(tmp_path):
    raw = "x_ascend_pt/PROF_1/mindstudio_profiler_output"
    files = {
        "x_ascend_pt/ASCEND_PROFILER_OUTPUT/kernel_details.csv": SUMMARY,
        "x_ascend_pt/ASCEND_PROFILER_OUTPUT/trace_view.json": TIMELINE,
        f"{raw}/op_summary_1.csv": SUMMARY_HEADER + "".join(SUMMARY_ROWS[1:]),
        f"{raw}/op_statistic_1.csv": STATISTIC,
        "copies/timeline.json": TIMELINE,
    }
    trace = msprof.read(write(tmp_path, files))
    assert len(trace) == 4
    assert all(profile.operator_type for profile in trace)


def test_a_second_export_of_statistics_is_counted_once(tmp_path):
    write(tmp_path, {"op_statistic_1.csv": STATISTIC, "op_statistic_2.csv": STATISTIC})
    assert len(msprof.read(tmp_path)) == 2


def test_slices_share_a_clock_and_runs_do_not(tmp_path):
    first, second = (SUMMARY_HEADER + row for row in SUMMARY_ROWS[:2])
    slices = {"op_summary_slice_0_1.csv": first, "op_summary_slice_1_1.csv": second}
    runs = {"PROF_1/op_summary.csv": first, "PROF_2/op_summary.csv": second}
    assert [p.start_us for p in msprof.read(write(tmp_path / "a", slices))] == [0, 2000.003]
    assert [p.start_us for p in msprof.read(write(tmp_path / "b", runs))] == [0, 0]


def test_building_in_bulk_equals_building_one_by_one():
    names = [f"k{n}" for n in range(600)]
    built = bulk.build(Profile, 600, kernel=names, provenance=["measured"] * 600)
    assert built == [Profile(name, "measured") for name in names]
    assert built[0].pipes is not built[1].pipes
    assert not hasattr(Profile, "__post_init__")
    assert not hasattr(Pipe, "__post_init__")
