"""A test double of `msprof`, written from the vendor's user guides and source.

It refuses what the guides do not allow, really runs the program, and writes tables for the
launches that the stand-in torch_npu reports. Its times are made up: see vendor_tables.py.
MSPROF_DOUBLE_PLAYS names a failure to play.
"""

import fnmatch
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import account
import vendor_tables as tables

PLAY = os.environ.get("MSPROF_DOUBLE_PLAYS", "")
METRICS = (
    "ArithmeticUtilization|L2Cache|Memory|MemoryL0|MemoryUB|PipeUtilization|ResourceConflictRatio"
)
SWITCH = "on|off"
OUTPUT = r"[^\"'\\`|%<>&$;\x00-\x1f]{1,200}"
OPERATOR_FLAGS = {
    "kernel-name": r"(?=.{1,1022}$)[A-Za-z0-9_*]+(\|[A-Za-z0-9_*]+)*",
    "launch-count": range(1, 5001),
    "output": OUTPUT,
    "mstx": SWITCH,
    "dump": SWITCH,
    "core-id": r"[1-4]?\d(\|[1-4]?\d)*",
}
FLAGS = {
    "op": OPERATOR_FLAGS
    | {
        "launch-skip-before-match": range(1001),
        "warm-up": range(501),
        "aic-metrics": rf"(({METRICS}|Default|BasicInfo|Roofline|Occupancy|Source)(,|$))+",
        "replay-mode": "kernel|application|range",
        "kill": SWITCH,
    },
    "simulator": OPERATOR_FLAGS
    | {
        "soc-version": r"Ascend\w+",
        "timeout": range(1, 2881),
        "aic-metrics": r"((PipeUtilization|ResourceConflictRatio|PMSampling)(,|$))+",
    },
    "whole": {
        "output": OUTPUT,
        "task-time": "on|off|l0|l1|l2",
        "ai-core": SWITCH,
        "aic-mode": "task-based|sample-based",
        "aic-metrics": METRICS,
    },
}


def refuse(reason):
    print(f"[ERROR] {reason}", flush=True)
    # The front end of `msprof op` drops its back end's status.
    sys.exit(0 if sys.argv[1:2] == ["op"] else 1)


def parse(words):
    mode = (
        "simulator" if words[:2] == ["op", "simulator"] else "op" if words[0] == "op" else "whole"
    )
    words = words[{"simulator": 2, "op": 1, "whole": 0}[mode] :]
    flags = {}
    while words and words[0].startswith("--"):
        name, _, value = words.pop(0)[2:].partition("=")
        rule = FLAGS[mode].get(name)
        if rule is None:
            refuse(f"argument --{name} is not supported")
        if not (re.fullmatch(rule, value) if isinstance(rule, str) else int(value) in rule):
            refuse(f"--{name} has an invalid value")
        flags[name] = value
    program = " ".join(words).split()
    if not program or not shutil.which(program[0]):
        refuse("application to be profiled is not exist or not executable.")
    return mode, flags, program


def check_output(output):
    if output.resolve() != output or not str(output).isascii() or " " in str(output):
        refuse("--output parameter contains a soft link or an invalid character")
    for folder in (output, output.parent):
        if folder.stat().st_uid != os.getuid() or folder.stat().st_mode & 0o022:
            refuse(f"{folder} is writable by group or other users")


def check_simulator(flags):
    folder = Path(os.environ["ASCEND_HOME_PATH"], "tools/simulator", flags["soc-version"])
    if not folder.is_dir():
        refuse("--soc-version is invalid")
    if str(folder / "lib") not in os.environ.get("LD_LIBRARY_PATH", "").split(":"):
        refuse("Failed to load simulator so, please check your LD_LIBRARY_PATH")


def hang():
    """With a child in the group and one outside it, none of which obeys SIGTERM."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    children = [subprocess.Popen(["sleep", "120"], start_new_session=own) for own in (False, True)]
    print("[INFO] pids", os.getpid(), *(child.pid for child in children), flush=True)
    time.sleep(120)


def run(program, mode):
    with tempfile.NamedTemporaryFile("r") as events:
        variables = {"MSPROF_DOUBLE_EVENTS": events.name, "MSPROF_DOUBLE_STARTS": "1"}
        variables["MSPROF_DOUBLE_MODE"] = mode
        status = subprocess.run(program, env=os.environ | variables)
        if status.returncode:
            print("[WARN] Running task failed, data parsing start")
        return [json.loads(line) for line in events]


def select(events, flags):
    if PLAY == "no-match":
        events = []
    if PLAY == "other-kernel":
        events = [event | {"name": event["name"] + "_v2"} for event in events]
    patterns = flags.get("kernel-name", "*").split("|")
    chosen = []
    for event in events:
        name = event["name"] + ("_mix_aic" if event["kind"] == "mix" else "")
        if any(name.startswith(p) or fnmatch.fnmatchcase(name, p) for p in patterns):
            chosen.append(event | {"name": name})
        else:
            print(f"[INFO] Kernel {name} skipped: not selected via --kernel-name.")
    return chosen[: int(flags.get("launch-count", 1))]


def write_operators(mode, flags, events, output):
    run_folder = output / time.strftime("OPPROF_%Y%m%d%H%M%S_ABCDEFGHIJKLMNOP")
    run_folder.mkdir()
    if not events:
        print(f"[WARN] No profiling data matched --kernel-name={flags.get('kernel-name')}.")
        print("[ERROR] Profiling data parse failed. Please check")
        return
    counts = Counter()
    for number, event in enumerate(events):
        folder, stamp = run_folder, ""
        if len(events) > 1:
            folder = run_folder / event["name"] / str(counts[event["name"]])
            stamp = f"_{20260101000000000 + number}"
        counts[event["name"]] += 1
        (folder / "dump").mkdir(parents=True)
        if PLAY == "first-unparsed" and number == 0:
            print(f"[ERROR] Analyzing kernel data failed, kernel: {event['name']}")
        elif mode == "simulator":
            lines = os.environ.get("TRITON_DISABLE_LINE_INFO") == "0"
            tables.write_simulation(folder, event, flags.get("core-id", "0"), lines)
        else:
            tables.write_operator(folder, stamp, event)
    print(f"[INFO] Profiling results saved in {run_folder}")


def main():
    with open(os.environ["MSPROF_DOUBLE_CALLS"], "a") as calls:
        calls.write(json.dumps(sys.argv[1:]) + "\n")
    mode, flags, program = parse(sys.argv[1:])
    if PLAY == "no-msopprof" or (mode != "whole" and "ASCEND_TOOLKIT_HOME" not in os.environ):
        refuse("Cannot find msopprof, Maybe you shoule source set_env.sh in advance.")
    output = Path(flags["output"]).absolute()
    output.mkdir(mode=0o750, exist_ok=True)
    check_output(output)
    if mode == "simulator":
        check_simulator(flags)
    if PLAY == "hang":
        hang()
    account.note(bytes=sum(file.stat().st_size for file in output.parent.glob("inputs/*")))
    events = run(program, mode)
    if mode == "whole":
        folder = output / f"PROF_000001_20260101000000000_{os.getpid():08}"
        folder /= "mindstudio_profiler_output"
        folder.mkdir(parents=True)
        if events:
            tables.write_summary(folder / "op_summary_20260101000000.csv", events)
    else:
        with account.vendors_time():
            write_operators(mode, flags, select(events, flags), output)
        print("[INFO] Op profiling finish. Welcome to next use.")


if __name__ == "__main__":
    main()
