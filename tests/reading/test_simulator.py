import pytest

from npulab import msprof
from npulab.msprof.reading.simulator import trace as simulator_trace
from npulab.results import LineCost, Pipe
from reading.samples import bar, opprof, process, write

VECTOR, CUBE = "core0.veccore0", "core0.cubecore0"
LIBRARY = "/cann/tikcpp/tikcfw/impl/binary.h:105"
WORK = [
    ("MOV_OUT_TO_UB", "MTE2", 1.0, 4.0, "k.py:5"),
    ("VADD", "VECTOR", 5.0, 2.0, f"{LIBRARY}\nk.py:7\nk.py:20"),
    ("VADD", "VECTOR", 6.0, 2.0, f"{LIBRARY}\nk.py:7\nk.py:20"),
    ("WAIT_FLAG", "VECTOR", 1.0, 4.0, "k.py:7"),
    ("BAR", "ALL", 8.0, 3.0, "k.py:0"),
]
INSTRUCTIONS = (
    "instr,addr,pipe,call_count,cycles,running_time(us),detail\n"
    'WAIT_FLAG,8,MTE3,1,1800,1.0,"PIPE:VEC,FLAGID:0,"\nVADD,12,VECTOR,2,900,0.5,"a,b"\n'
    "VMUL,16,VECTOR,1,450,0.25,\nJUMP,20,FLOWCTRL,1,18,0.01,\n"
)
CODE = (
    "code,call_count,cycles,running_time(us)\n"
    f"k.py:20,9,900,7.0\n{LIBRARY},2,500,3.0\nk.py:7,2,500,3.0\nk.py:0,1,1,0.0\n"
)


def trace_json(events):
    return {"displayTimeUnit": "ns", "profilingType": "op", "traceEvents": events}


def merged(core=VECTOR):
    return [bar(name, core, pipe, ts, dur, code=code) for name, pipe, ts, dur, code in WORK]


def of_one_core():
    lanes = {"MTE2": 10, "VECTOR": 20, "ALL": 30}
    bars = [bar(name, lanes[pipe], 1, ts, dur, code=code) for name, pipe, ts, dur, code in WORK]
    return [*(process(pid, name) for name, pid in lanes.items()), *bars]


MERGED = {"simulator/trace.json": trace_json(merged())}
PER_CORE = {f"simulator/{VECTOR}/trace.json": trace_json(of_one_core())}


@pytest.mark.parametrize("files", [MERGED, PER_CORE, MERGED | PER_CORE])
def test_a_trace_gives_busy_time_without_waits_or_overlap(tmp_path, files):
    (profile,) = msprof.read(write(tmp_path, files))
    assert (profile.provenance, profile.kind, profile.duration_us) == ("simulated", "vector", 10)
    assert profile.pipes == {"mte2": Pipe(4, 0.4), "vector": Pipe(3, 0.3)}
    assert [(e.pipe, e.start_us, e.core, e.line) for e in profile.timeline] == [
        ("mte2", 0, VECTOR, 5),
        ("vector", 4, VECTOR, 7),
        ("vector", 5, VECTOR, 7),
    ]
    assert profile.lines == (
        LineCost("k.py", 5, 4, {"mte2": 4}),
        LineCost("k.py", 7, 3, {"vector": 3}),
    )


def test_a_wait_written_as_begin_and_end_counts_towards_the_duration(tmp_path):
    flag = {"name": "WAIT_FLAG", "pid": VECTOR, "tid": "MTE3", "id": "1"}
    events = [*merged(), flag | {"ph": "B", "ts": 2}, flag | {"ph": "E", "ts": 21}]
    (profile,) = msprof.read(write(tmp_path, {"t.json": trace_json(events)}))
    assert profile.duration_us == 20
    assert "mte3" not in profile.pipes


def test_a_mix_kernel_names_the_cube_cores_pipes_apart(tmp_path):
    cube = [bar("MMAD", CUBE, "CUBE", 2.0, 3.0), bar("MOV_OUT_TO_L1", CUBE, "MTE2", 1.0, 1.0)]
    (profile,) = msprof.read(write(tmp_path, {"t.json": trace_json(merged() + cube)}))
    assert profile.kind == "mix"
    assert (profile.pipes["cube"], profile.pipes["cube_mte2"]) == (Pipe(3, 0.3), Pipe(1, 0.1))
    assert profile.pipes["mte2"] == Pipe(4, 0.4)
    assert {event.core for event in profile.timeline} == {VECTOR, CUBE}


def test_tables_alone_give_lines_and_pipe_times_but_no_duration(tmp_path):
    files = {f"{VECTOR}_instr_exe.csv": INSTRUCTIONS, f"{VECTOR}_code_exe.csv": CODE}
    trace = msprof.read(write(tmp_path, files))
    assert trace.duration_us is None
    assert trace.pipes == {"scalar": Pipe(0.01), "vector": Pipe(0.75)}
    assert trace.lines == (LineCost("k.py", 7, 3), LineCost("k.py", 20, 7))
    assert "WAIT_FLAG (MTE3) 1800" in trace.notes[0]
    assert "no duration" in trace.notes[-1]


def test_several_kernels_are_named_by_their_folders(tmp_path):
    for launch in ("add/0", "add/1", "mul/0"):
        tables = {
            f"simulator/{core}/{core}_code_exe_20260101120000123.csv": CODE
            for core in (VECTOR, "core1.veccore0")
        }
        write(tmp_path / "OPPROF_1" / launch, MERGED | tables)
    assert [profile.kernel for profile in msprof.read(tmp_path)] == ["add", "add", "mul"]


def test_a_trace_taken_on_the_board_is_not_a_second_launch(tmp_path):
    write(opprof(tmp_path), {"trace.json": trace_json(merged())})
    assert [profile.provenance for profile in msprof.read(tmp_path)] == ["measured"]


def test_past_the_size_limit_the_largest_cores_are_read(tmp_path, monkeypatch):
    small = {"simulator/core1.veccore0/trace.json": trace_json(of_one_core()[:4])}
    write(tmp_path, PER_CORE | small | {"simulator/trace.json": trace_json(merged() * 2)})
    limit = (tmp_path / "simulator" / VECTOR / "trace.json").stat().st_size
    monkeypatch.setattr(simulator_trace, "MAX_FILE_BYTES", limit)
    trace = msprof.read(tmp_path)
    assert [core.name for core in trace.cores] == [VECTOR]
    assert "1 largest of 2 cores" in trace.notes[0]
