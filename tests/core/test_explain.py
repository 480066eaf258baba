import io
import json
import re
from pathlib import Path

import pytest

import npulab
from npulab import cli, explain as logs, faults, language
from npulab.explain import excerpts, log_lines
from npulab.explain.log_lines import read_log
from npulab.system.line_search import LineSearch

OVERFLOW = """\
Traceback (most recent call last):
  File "/home/li/sigmoid.py", line 31, in <module>
    kernel[grid](x, out, n, BLOCK=25000)
  File "/opt/conda/lib/python3.11/site-packages/triton/runtime/jit.py", line 635, in run
    kernel = self.compile(
triton.compiler.errors.MLIRCompilationError:
loc("/tmp/k/kernel.ttadapter.mlir":2:3): error: Failed to run BiShengHIR pipeline
\x1b[31mloc("/tmp/k/kernel.ttadapter.mlir":3:3): error: ub overflow, requires 3072000 bits \
while 1572864 bits available!\x1b[0m
"""
CHAINED = """\
triton.compiler.errors.UnsupportedLanguageConstruct: at 3:7:
def mark(out_ptr, last):
    p = tl.program_id(0)
    if p == 0 or p == 1 or p == last:
       ^
chained boolean operators (A or B or C) are not supported; use parentheses to split the chain.
"""


def explain(capsys, tmp_path, data, *flags):
    (tmp_path / "error.log").write_bytes(data)
    return cli.main(["explain", str(tmp_path / "error.log"), *flags]), capsys.readouterr()


@pytest.mark.parametrize("fault", [f for f in faults.all_faults() if f.example], ids=lambda f: f.id)
def test_each_example_is_recognised_as_its_own_fault(fault):
    assert [found.id for found in faults.recognise(f"noise\n{fault.example}\nnoise")] == [fault.id]


def test_every_fault_that_the_code_names_is_in_the_index_in_both_languages():
    paths = Path(npulab.__file__).parent.rglob("*.py")
    # The lab checker has verdicts of its own, which are no errors to look up.
    code = "".join(path.read_text() for path in paths if path.parent.name != "labs")
    with language.speaking("zh"):
        index = {fault.id for fault in faults.all_faults() if re.search("[一-鿿]", fault.cause)}
    assert set(re.findall(r'\b(?:fault=|by_id\()"([\w-]+)"', code)) - index == set()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_an_overflow_is_explained_at_the_learners_line(capsys, tmp_path, encoding):
    data = f"运行失败\n{OVERFLOW}".replace("\n", "\r\n").encode(encoding)
    status, printed = explain(capsys, tmp_path, data, "--json")
    (fault,) = json.loads(printed.out)["faults"]
    assert (status, fault["fault"], fault["line"]) == (0, "ub-block", 31)
    assert "375 KiB of UB" in fault["message"] and "51%" in fault["message"]


def test_the_kernels_line_is_quoted_from_a_front_end_error(capsys, tmp_path):
    _, printed = explain(capsys, tmp_path, CHAINED.encode())
    assert "In the kernel: if p == 0 or p == 1 or p == last:" in printed.out


def test_an_empty_log_is_called_so(capsys, tmp_path):
    status, printed = explain(capsys, tmp_path, b"\n")
    assert status == 2 and "is empty" in printed.err


def test_an_unknown_log_is_not_guessed_at(capsys, tmp_path):
    status, printed = explain(capsys, tmp_path, b"ZeroDivisionError: division by zero\n")
    assert status == 2 and "No known fault" in printed.err and not printed.out


LIBRARY = "/opt/env/lib/python3.11/site-packages"
LAUNCH = f"""\
Traceback (most recent call last):
  File "/srv/app/main.py", line 9, in <module>
    print(scale(x))
  File "/srv/app/ops/triton/scale.py", line 40, in scale
    scale_kernel[grid](x, out, n)
  File "{LIBRARY}/tuner/entry.py", line 7, in run
    return self.fn.run(*args)
  File "/src/triton-ascend/python/triton/runtime/jit.py", line 690, in run
    check(grid)
"""
GRID = "RuntimeError: grid should be less than 65536!\n"
TOO_BIG = "error: ub overflow, requires 2097152 bits while 1572864 bits avaliable!\n"
CORE_FAULT = """\
RuntimeError: NPU function error: synchronize, error code is 507035
EZ9999: there is an exception of aivec error, core id is 3
    TraceBack (most recent call last):
    The extend info: errcode:(0, 0, 0) errorStr: {} fixp_error0 info: 0x1
    Aicore kernel execute failed, fault kernel_name=scale_kernel_0, program id=2
"""
GOOD_RUNS_PRINT = """\
UserWarning: Warning: The /usr/local/Ascend/cann owner does not match the current owner.
Warning: Device do not support double dtype now, dtype cast repalce with float.
[WARN] /home/li is not recommended to be writable by group or other users
"""


def only(log):
    (explanation,) = logs.explain(log)
    return explanation


def place(log):
    explanation = only(log)
    return explanation.fault.id, str(explanation.location), explanation.location.text


@pytest.mark.parametrize(
    "prefix",
    [
        "",
        "[rank3]: ",
        "(Worker_TP1 pid=77) ERROR 03-01 10:00:00 [executor.py:12] ",
        "(Engine pid=5, ip=10.0.0.1) [2026-03-01 10:00:00 TP0] ",
        "2026-03-01T10:00:00.1234567Z ",
        "server-1  | ",
        "E       ",
    ],
)
def test_the_launch_is_found_behind_any_prefix(prefix):
    log = "".join(prefix + line for line in (LAUNCH + GRID).splitlines(keepends=True))
    assert place(log) == ("grid-limit", "scale.py:40", "scale_kernel[grid](x, out, n)")
    assert only(log).fault.seen == GRID.strip()


def test_two_processes_that_write_at_once_are_read_apart():
    other = LAUNCH.replace("scale", "shift") + "KeyboardInterrupt\n"
    pairs = zip((LAUNCH + GRID).splitlines(), other.splitlines(), strict=True)
    log = "".join(f"[rank0]: {first}\n[rank1]: {second}\n" for first, second in pairs)
    assert place(log)[1:] == ("scale.py:40", "scale_kernel[grid](x, out, n)")


@pytest.mark.parametrize(
    ("traceback", "where"),
    [
        ("Cell In[4], line 2\n      1 n = 8\n----> 2 k[grid](x)\n", "In[4]:2"),
        ("File ~/ops.py:12, in f(x)\n     11 def f(x):\n---> 12     k[grid](x)\n", "ops.py:12"),
        ("<ipython-input-4-ab> in <module>\n----> 2 k[grid](x)\n", "cell:2"),
        ("File [/w/ops.py:12](https://host/w/ops.py:12), in f\n--> 12 k[grid](x)\n", "ops.py:12"),
        ("tests/test_k.py:21: in test_k\n    k[grid](x)\n", "test_k.py:21"),
        ("    def test_k():\n>       k[grid](x)\n\ntests/test_k.py:21: \n", "test_k.py:21"),
        ('File "a.py", line 1, in f g() File "b.py", line 5, in g k[grid](x)\n', "b.py:5"),
    ],
    ids=["cell", "module", "old IPython", "VS Code", "pytest short", "pytest long", "one line"],
)
def test_each_style_of_traceback_gives_the_learners_line(traceback, where):
    assert place(traceback + GRID) == ("grid-limit", where, "k[grid](x)")


def test_an_unrelated_traceback_is_not_blamed_and_a_chained_one_is_followed():
    unrelated = LAUNCH.replace("scale", "other") + "OSError: no such file\n"
    inner = f'Traceback (most recent call last):\n  File "{LIBRARY}/triton/x.py", line 1, in f\n'
    chain = "\nDuring handling of the above exception, another exception occurred:\n\n"
    log = unrelated + inner + TOO_BIG + chain + LAUNCH + "MLIRCompilationError\n" + unrelated
    assert place(log)[:2] == ("ub-block", "scale.py:40")


def test_the_compilers_own_place_wins_however_long_it_is():
    inside = f'callsite("{LIBRARY}/triton/language/standard.py":3:1 at ' * 40
    said = "error: 'hivm.hir.load' op Unsupported op for finding the root alloc.\n"
    log = f'{LAUNCH}loc({inside}"/home/li/my kernels/top.py":18:4)): {said}'
    assert place(log) == ("root-alloc", "top.py:18", "")
    assert place(log.replace("): error", "):\nerror")) == ("root-alloc", "top.py:18", "")


@pytest.mark.parametrize(
    ("said", "fault"),
    [
        ("The MPU address access is invalid.", "out-of-bounds"),
        ("The UB address accessed by the VEC instruction is not aligned.", "align-transpose"),
        ("VEC instruction error: the ub address out of bounds.", "ub-address"),
    ],
)
def test_a_cores_fault_has_one_cause_and_names_its_kernel(said, fault):
    found = only(LAUNCH + CORE_FAULT.format(said)).as_json()
    assert (found["fault"], found["seen"]) == (fault, f"errorStr: {said}")
    assert found["kernel"] == "scale_kernel_0"


def test_a_time_out_is_not_called_an_access_out_of_bounds():
    log = CORE_FAULT.format("timeout or trap error.").replace("507035", "507034")
    assert only(log).fault.id == "core-timeout"


def test_warnings_and_quoted_source_are_not_faults():
    source = '        raise ValueError("chained boolean operators are not supported")\n'
    assert logs.explain(GOOD_RUNS_PRINT + source) == []
    warning = "WARNING 03-01 10:00:00 [ops.py:2] No module named 'torch_npu'\n"
    assert only(warning).fault.id == "no-torch-npu"
    assert only(warning + GOOD_RUNS_PRINT + source + GRID).fault.id == "grid-limit"


def test_a_message_that_python_repeats_is_one_fault():
    log = "ValueError: unexpected type fp8.\nValueError('unexpected type fp8.')\n"
    assert only(log).fault.id == "dtype-fp8"


def test_a_missing_module_is_recognised_in_the_middle_of_a_log():
    assert only("ModuleNotFoundError: No module named 'tbe'\nexiting\n").fault.id == "no-set-env"


def test_an_unknown_refusal_shows_the_compilers_own_reason():
    reason = "loc(\"k.mlir\":9:1): error: 'some.op' op is something new"
    log = f'{LAUNCH}MLIRCompilationError:\nloc("k.mlir":1:1): error: Failed to run it\n{reason}\n'
    assert (only(log).fault.id, only(log).fault.seen) == ("compile-error", reason)


def test_the_learners_kernel_is_quoted_and_not_tritons_helper():
    helper = "CompilationError: at 2:4:\ndef f(x):\n    core.check(x)\n    ^\nno good\n"
    kernel = "CompilationError: at 2:8:\ndef k(p):\n    y = tl.f(p)\n        ^\nno good\n"
    assert only(helper + kernel).kernel_line == "y = tl.f(p)"


def test_a_compile_error_inside_a_benchmark_is_not_blamed_on_the_benchmark():
    frame = f'  File "{LIBRARY}/triton/testing.py", line 240, in do_bench_npu\n    fn()\n'
    assert only(LAUNCH + frame + TOO_BIG).fault.id == "ub-block"
    assert only(LAUNCH + frame + "IndexError: out of range\n").fault.id == "prof-rows"


@pytest.mark.parametrize(("newline", "encoding"), [("\r", "utf-8"), ("\r\n", "gbk")])
def test_a_chinese_path_survives_another_editor(newline, encoding):
    log = (LAUNCH + GRID).replace("scale.py", "缩放.py").replace("\n", newline)
    assert place(read_log(io.BytesIO(log.encode(encoding))))[1] == "缩放.py:40"


def test_a_log_quoted_as_json_is_read():
    assert place(json.dumps({"detail": LAUNCH + GRID}))[:2] == ("grid-limit", "scale.py:40")


def ids(log):
    return [explanation.fault.id for explanation in logs.explain(log)]


@pytest.mark.parametrize("filler", ["step {} ok\n", "word{} "], ids=["lines", "one line"])
def test_the_cause_in_the_middle_of_a_huge_log_is_found_and_quoted(filler):
    half = "".join(map(filler.format, range(220_000)))
    explanation = only(half + TOO_BIG.replace("\n", filler[-1]) + half)
    assert "256 KiB of UB" in explanation.message and "ub overflow" in explanation.as_text()


@pytest.mark.parametrize("filler", ["x\n", "x "], ids=["lines", "one line"])
def test_a_fault_is_found_wherever_the_blocks_are_cut(monkeypatch, filler):
    monkeypatch.setattr(excerpts, "_BLOCK", 3000)
    for before in range(0, 3100, 37):
        assert "256 KiB" in only(filler * before + TOO_BIG[:-1] + " " + filler * 5000).message


def test_an_early_warning_and_a_distant_traceback_do_not_hide_the_error(monkeypatch):
    monkeypatch.setattr(excerpts, "_BLOCK", 3000)
    gap, early = "ok\n" * 9000, LAUNCH.replace("scale", "other") + "WARNING " + TOO_BIG
    assert only(early + gap + GRID).location is None
    assert (
        place(early + gap + LAUNCH + TOO_BIG.replace("2097152", "3000000") + gap)[1]
        == "scale.py:40"
    )


def test_a_log_past_the_limit_is_refused_and_not_half_read(capsys, tmp_path, monkeypatch):
    monkeypatch.setattr(log_lines, "LIMIT_MIB", 1)
    assert explain(capsys, tmp_path, GRID.encode().ljust(2**20, b"\n"))[0] == 0
    status, printed = explain(capsys, tmp_path, GRID.encode().ljust(2**20 + 1, b"\n"))
    assert status == 2 and "larger than 1 MiB" in printed.err


def test_a_log_that_is_cut_in_a_character_is_still_read():
    log = ("第一步，损失正常，继续训练\n" * 200 + GRID + "第二步").encode()
    for cut in (1, 2):
        assert ids(read_log(io.BytesIO(log[:-cut]))) == ["grid-limit"]


def test_every_pattern_has_plain_text_to_look_for():
    assert min(len(word) for words in faults.search().words.values() for word in words) >= 5


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        (r"(?i)UB \d+ (?:overflow|is full)", {"overflow", "is full"}),
        (r"colou?r (?:much longer )?x|(?<!unseen text)ab\.c", {"colo", "ab.c"}),
        (r"(?:long enough|)end", {"end"}),
    ],
)
def test_only_text_that_every_match_holds_is_looked_for(pattern, words):
    assert LineSearch({"": pattern}).words[""] == words


BUILD = "RuntimeError: Failed to compile /tmp/b/launcher_cxx11abi1.cxx, error: "
REFUSED = "[ConvertLinalgRToBinary] encounters error:\n"


@pytest.mark.parametrize(
    ("log", "fault"),
    [
        (BUILD + "g++: internal compiler error: Segmentation fault", "cxx-crash"),
        (BUILD + "g++: fatal error: Killed signal terminated program cc1plus", "cxx-crash"),
        (BUILD + "cannot write: No space left on device", "disk-full"),
        (BUILD + "launcher.cxx:4:9: error: 'rtNew' was not declared", "cann-too-new"),
        (BUILD + "something else", "launcher-build"),
        ("Because there is no version of triton-ascend==3.2.1 and you", "no-such-release"),
        ("Because triton-ascend==3.2.0 has no wheels with a matching", "no-such-release"),
        (REFUSED + "bishengir-compile: Unknown command line argument '--target=A'", "cann-too-new"),
        (REFUSED + 'loc("k":1:1): error: Failed to compile BiShengLIR for device', "machine-code"),
        (
            REFUSED + "LLVM ERROR: The buffer memory has been released and cannot be used again!",
            "buffer-released",
        ),
        ("RuntimeError: No valid triton configs. MLIRCompilationError:\n" + TOO_BIG, "ub-block"),
    ],
)
def test_the_tools_own_troubles_are_told_apart(log, fault):
    assert ids(log) == [fault]


@pytest.mark.parametrize(
    "setting", ["LLVM_EXTRACT_DI_LOCAL_VARIABLES=1 python k.py", "INFO {'TRITON_DEBUG': '1'}"]
)
def test_a_debugging_variable_is_named_only_beside_a_fault_at_run_time(monkeypatch, setting):
    monkeypatch.setattr(excerpts, "_BLOCK", 3000)
    start, fault = (
        setting + "\n" + "ok\n" * 9000,
        CORE_FAULT.format("The MPU address access is invalid."),
    )
    assert ids(start + fault) == ["out-of-bounds", "debug-variable"]
    assert ids(start.replace("1", "0") + fault) == ["out-of-bounds"]
    assert (ids(start), ids(start + TOO_BIG)) == ([], ["ub-block"])


def test_the_reason_is_quoted_and_not_its_heading():
    log = "MLIRCompilationError:\n" + REFUSED + "PassManager::run failed\n"
    assert only(log).fault.seen == "PassManager::run failed"


@pytest.mark.parametrize("lang", language.LANGUAGES)
def test_only_a_log_gets_the_advice_to_use_npulab_run(lang):
    with language.speaking(lang):
        assert not [fault.id for fault in faults.all_faults() if "npulab run" in fault.fix]
        assert "npulab run" in only("[ERROR] Failed to run BiShengIR pipeline").as_json()["fix"]


@pytest.mark.parametrize(("encoding", "lang"), [("gbk", "en"), ("ascii", "zh")])
def test_a_terminal_that_lacks_characters(monkeypatch, tmp_path, encoding, lang):
    terminal = io.TextIOWrapper(io.BytesIO(), encoding)
    monkeypatch.setattr("sys.stdout", terminal)
    (tmp_path / "log").write_text(f"{LAUNCH}╰─▶ 😀 µs {TOO_BIG}", "utf-8")
    assert cli.main(["explain", str(tmp_path / "log"), "--lang", lang]) == 0
    assert b"[ub-block]" in terminal.buffer.getvalue()
