"""Tables with the vendor's columns and quirks, and made-up figures."""

import json


def duration_us(blocks):
    """Different for each grid, so that a test can tell whose result it holds."""
    return 10.0 + blocks


def _write(path, header, rows, end=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = [header, *(",".join(map(str, row)) for row in rows)]
    path.write_text("".join(f"{line}{end}\n" for line in lines))


def write_operator(folder, stamp, event):
    time, blocks = duration_us(event["blocks"]), event["blocks"]
    _write(
        folder / f"OpBasicInfo{stamp}.csv",
        "Op Name,Op Type,Task Duration(us),Block Dim,Mix Block Dim,Device Id,Pid,Current Freq,"
        "Rated Freq",
        [[event["name"], event["kind"], time, blocks, "NA", event["device"], "NA", 1800, 1800]],
        end=",",
    )
    core = time - 2
    _write(
        folder / f"PipeUtilization{stamp}.csv",
        "block_id,sub_block_id,aic_time(us),aiv_time(us),aiv_vec_time(us),aiv_vec_ratio,"
        "aiv_scalar_time(us),aiv_scalar_ratio,aiv_mte2_time(us),aiv_mte2_ratio,"
        "aiv_mte3_time(us),aiv_mte3_ratio",
        [
            [
                block,
                "vector0",
                "NA",
                core,
                *(x for r in (0.25, 0.1, 0.5, 0.2) for x in (core * r, r)),
            ]
            for block in range(blocks)
        ],
        end=",",
    )


def write_simulation(folder, event, core_id, with_lines):
    core, time = f"core{core_id}.veccore0", duration_us(event["blocks"])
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
        time = duration_us(event["blocks"]) + (500 if event.get("first") else 0)
        start = f"{1781160965688494 + 1000 * number}.250\t"
        rows.append([name, name, "AI_VECTOR_CORE", start, time, event["blocks"], 8.0, 2.0, 0.25])
    _write(path, f"{header},Block Num,aiv_time(us),aiv_vec_time(us),aiv_vec_ratio", rows)
