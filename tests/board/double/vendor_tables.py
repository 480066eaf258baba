"""Tables with the vendor's columns and quirks, and made-up figures."""

import json

RATIOS = {"vec": 0.25, "scalar": 0.1, "mte2": 0.5, "mte3": 0.2}
PIPE_COLUMNS = "aiv_time(us)," + ",".join(f"aiv_{p}_time(us),aiv_{p}_ratio" for p in RATIOS)


def duration_us(blocks):
    """Different for each grid, so that a test can tell whose result it holds."""
    return 10.0 + blocks


def time_of(event):
    return event.get("duration_us") or duration_us(event["blocks"])


def _pipes(core_us):
    return [core_us, *(figure for ratio in RATIOS.values() for figure in (core_us * ratio, ratio))]


def _write(path, header, rows, end=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = [header, *(",".join(map(str, row)) for row in rows)]
    path.write_text("".join(f"{line}{end}\n" for line in lines))


def write_operator(folder, stamp, event):
    time, blocks = time_of(event), event["blocks"]
    _write(
        folder / f"OpBasicInfo{stamp}.csv",
        "Op Name,Op Type,Task Duration(us),Block Dim,Mix Block Dim,Device Id,Pid,Current Freq,"
        "Rated Freq",
        [[event["name"], event["kind"], time, blocks, "NA", event["device"], "NA", 1800, 1800]],
        end=",",
    )
    _write(
        folder / f"PipeUtilization{stamp}.csv",
        f"block_id,sub_block_id,aic_time(us),{PIPE_COLUMNS}",
        [[block, "vector0", "NA", *_pipes(max(time - 2, time / 2))] for block in range(blocks)],
        end=",",
    )


def write_simulation(folder, event, core_id, with_lines):
    core, time = f"core{core_id}.veccore0", time_of(event)
    folder = folder / "simulator" / core
    _write(
        folder / f"{core}_instr_exe.csv",
        "instr,addr,pipe,call_count,cycles,running_time(us),detail",
        [
            ["MOV_OUT_TO_UB", 4096, "MTE2", 1, 1800, 1.0, '"SRC:OUT,DST:UB"'],
            ["VADD", 4100, "VECTOR", 1, int(1800 * (time - 1)), time - 1, '"DTYPE:F32,"'],
        ],
    )
    lines = [[f"{event['file']}:{event['line']}", 1, 1800, 1.0]] if with_lines else []
    _write(folder / f"{core}_code_exe.csv", "code,call_count,cycles,running_time(us)", lines)
    bars = [
        {"ph": "X", "name": "MOV_OUT_TO_UB", "pid": core, "tid": "MTE2", "ts": 0, "dur": 1.0},
        {"ph": "X", "name": "VADD", "pid": core, "tid": "VECTOR", "ts": 1.0, "dur": time - 1},
    ]
    for place in (folder, folder.parent):
        (place / "trace.json").write_text(
            json.dumps({"displayTimeUnit": "ns", "traceEvents": bars})
        )


def write_summary(path, events):
    """op_summary, or torch_npu's kernel_details."""
    header = "Op Name,OP Type,Task Type,Task Start Time(us),Task Duration(us)"
    if path.name == "kernel_details.csv":
        header = "Name,Type,Accelerator Core,Start Time(us),Duration(us)"
    rows = []
    for number, event in enumerate(events):
        name = event["name"][-49:]
        time = time_of(event) + (500 if event.get("first") else 0)
        start = f"{1781160965688494 + 1000 * number}.250\t"
        task = [name, name, "AI_VECTOR_CORE", start, time, event["blocks"]]
        rows.append([*task, 0, 0, *_pipes(min(8.0, time))])
    _write(path, f"{header},Block Num,aic_mac_time(us),aic_mac_ratio,{PIPE_COLUMNS}", rows)
