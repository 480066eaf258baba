import csv
import io
import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from html import unescape

import pytest
from markdown_it import MarkdownIt

from diagnose.samples import FAULTY, FILE, kernel, launch
from npulab import language, msprof, report
from npulab.figures.pipes import PIPE_COLOURS
from npulab.results import (
    PIPES,
    Event,
    LineCost,
    Location,
    Origin,
    Pipe,
    Profile,
    TensorUse,
    Trace,
    Untimed,
)

FORMS = [report.text, report.markdown, report.html]
AWKWARD = "<img src=x> *a* _b_ [c](d) | `e` &amp; {{ 7*7 }}"


def words(text):
    return " ".join(text.split())


@pytest.mark.parametrize("form", FORMS)
def test_the_report_has_basics_metrics_bottleneck_and_advice(form):
    profile = replace(
        FAULTY["scalar-fallback"],
        provenance="measured",
        l2_hit_ratio=0.5,
        source=(Location(FILE, 12, "    y = tl.where(cols != n, x, 0)"),),
        lines=(LineCost(FILE, 12, 900.0, {"scalar": 900.0}),),
        origins={"pipes.scalar.ratio": Origin("PipeUtilization.csv", "aiv_scalar_ratio")},
    )
    text = words(form(profile))
    expected = [
        *("stream_kernel", "Basics", "Ascend910B3"),
        *(
            "Metrics",
            "1000 µs (measured)",
            "134 GB/s",
            "8% of HBM",
            "peak, 1638 GB/s (measured) · low",
            "50% (measured)",
        ),
        *("Bottleneck", "latency-bound", "PipeUtilization.csv", "0.92 (column aiv_scalar_ratio)"),
        *("Advice", "kernel.py:12", "tl.where(cols != n", "at most (estimated)", "chapter 5"),
    ]
    assert re.search(".*".join(map(re.escape, expected)), text), text


@pytest.mark.parametrize("form", FORMS)
def test_an_estimate_shows_its_band_compiler_and_calibration(form):
    profile = kernel(band_us=(70.0, 140.0), calibrated=False, tools={"ascendnpu-ir": "1.2.0"})
    text = words(form(profile))
    assert "70.0 µs to 140 µs (estimated)" in text and "ascendnpu-ir 1.2.0" in text
    assert "uncalibrated" in text and "measured" not in text
    assert "uncalibrated" not in form(replace(profile, calibrated=True))


@pytest.mark.parametrize("form", FORMS)
def test_the_report_in_chinese(form):
    with language.speaking("zh"):
        text = form(kernel(), before=FAULTY["too-many-blocks"])
    assert all(word in text for word in ("性能报告", "优化前", "访存瓶颈", "100 µs（估算）"))
    assert "estimated" not in text


def test_before_and_after():
    text = words(report.text(kernel(), before=FAULTY["too-many-blocks"]))
    assert "3.2× (estimated): Speed-up" in text
    assert "Duration 320 µs (estimated) 100 µs (estimated)" in text
    assert "Warnings gone too-many-blocks" in text and "rough guide" not in text


def test_the_ratio_is_torch_npus_time_over_tritons():
    torch_npu = Trace((launch("aclnnExp_Exp", 0, 30), launch("aclnnDiv_Div", 31, 20)))
    text = words(report.text(launch("fused_kernel", 0, 25), before=torch_npu))
    assert "2.0× (measured): Ratio = torch_npu time / Triton time" in text
    mixed = words(report.text(kernel(), before=torch_npu))
    assert "0.50× (measured ÷ estimated)" in mixed and "rough guide" in mixed


def test_a_side_with_no_time_gives_no_ratio():
    text = words(report.text(kernel(), before=Trace((), (Untimed("aten::softmax", 0),))))
    assert "no ratio" in text and "Speed-up" not in text


def test_repeats_are_also_compared_launch_for_launch():
    before = Trace(tuple(launch("add", None, 40.0) for _repeat in range(10)))
    assert "2.0× (measured): The same for one" in report.text(launch("add", 0, 20.0), before)


def test_many_launches_are_summarised_by_operator():
    launches = [launch(f"op{n % 30}", None, 1.0 + n % 30) for n in range(6000)]
    text = words(report.text(Trace(tuple(launches), notes=("A row is missing.",))))
    assert "op29 200 6000 µs 6% 30.0 µs" in text and "10 others 2000 11.0 ms" in text
    assert "A row is missing." in text and len(text) < 2000


def test_a_fault_in_one_launch_of_many_is_shown():
    trace = Trace((kernel(), kernel(), FAULTY["compiled-overrun"], kernel()))
    assert report.text(trace).count("[error] compiled-overrun") == 1


def awkward_trace(name):
    timeline = (Event("vector", name, 0.0, 1.0),)
    profile = kernel(kernel=name, provenance="measured", start_us=900.0, timeline=timeline)
    return Trace((launch("first", 0, 10), profile), (Untimed(name, 0),))


@pytest.mark.parametrize("form", ["html", "markdown"])
def test_a_name_stays_text(form):
    trace = awkward_trace(AWKWARD)
    page = getattr(report, form)(trace, before=trace)
    if form == "markdown":
        page = MarkdownIt().enable("table").render(page)
    assert not re.search("<(img|a|em)[ >]", page)
    assert AWKWARD in map(unescape, re.findall("<h2>(.*?)</h2>", page))
    assert AWKWARD in map(unescape, re.findall("<td>(.*?)</td>", page))


def test_a_name_cannot_steer_the_terminal():
    text = report.text(awkward_trace("a\x1b[2J\nb\u202e"))
    assert r"a\x1b[2J\nb\u202e" in text and all(line.isprintable() for line in text.split("\n"))


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "＝1"])
def test_a_name_never_becomes_a_formula(name):
    _head, row = csv.reader(io.StringIO(report.csv(kernel(kernel=name))))
    assert row[0] == f"'{name}"


def test_the_csv_opens_in_excel_and_leaves_absent_figures_empty():
    text = report.csv(replace(FAULTY["too-many-blocks"], kernel='核函数, "甲";=1'))
    assert text.startswith("\ufeff") and text.endswith("\r\n")
    (row,) = csv.DictReader(io.StringIO(text[1:]))
    assert (row["kernel"], row["provenance"]) == ('核函数, "甲";=1', "estimated")
    assert (row["mte2_ratio"], row["cube_ratio"], row["findings"]) == ("0.3", "", "too-many-blocks")


def test_perfetto_has_a_track_for_each_pipe_and_no_overlap_on_a_track():
    events = (
        Event("mte2", "load", 0.0, 2.0, "core0", file=FILE, line=7),
        Event("mte2", "load", 1.0, 2.0, "core0"),
        Event("vector", "vexp", 2.0, 1.0, "core0"),
    )
    document = report.perfetto(Trace((kernel(), kernel(timeline=events))))
    events = json.loads(json.dumps(document))["traceEvents"]
    names = {(e["pid"], e["tid"]): e["args"]["name"] for e in events if e["ph"] == "M"}
    slices = [e for e in events if e["ph"] == "X"]
    assert [(names[e["pid"], 0], names[e["pid"], e["tid"]], e["ts"]) for e in slices[1:]] == [
        ("Operators on the device (estimated)", "Launches", 100.0),
        ("core0 (estimated)", "MTE2 (load)", 100.0),
        ("core0 (estimated)", "MTE2 (load)", 101.0),
        ("core0 (estimated)", "Vector", 102.0),
    ]
    assert slices[2]["tid"] != slices[3]["tid"] and slices[2]["args"]["line"] == "kernel.py:7"


def test_every_pipe_has_its_own_colour():
    assert len({PIPE_COLOURS[pipe] for pipe in PIPES}) == len(PIPES)


def test_reporting_imports_nothing_heavy():
    script = (
        "import sys; from npulab.diagnose import report; from npulab.results import Profile;"
        "report.html(Profile('k', 'measured'));"
        "print(*{'torch', 'pandas', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_fits_a_phone_follows_the_theme_and_asks_for_nothing():
    from playwright.sync_api import sync_playwright

    quiet = ["background-networking", "component-update", "sync", "quic"]
    trace = Trace((*awkward_trace("long_" * 30), FAULTY["scalar-fallback"]))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[f"--disable-{name}" for name in quiet]
        )
        page = browser.new_page(viewport={"width": 360, "height": 700}, color_scheme="dark")
        noise = []
        page.on("request", lambda request: noise.append(request.url))
        page.on("console", lambda message: noise.append(message.text))
        page.set_content(report.html(trace, before=FAULTY["too-many-blocks"]))
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 24, 28)"
        assert noise == []


def test_a_table_of_totals_counts_its_launches_and_shows_the_one_that_compiled(tmp_path):
    table = tmp_path / "op_statistic.csv"
    table.write_text(
        "OP Type,Core Type,Count,Total Time(us),Min Time(us),Avg Time(us),Max Time(us),Ratio(%)\n"
        "my_kernel,AI_VECTOR_CORE,11,200000,1300,18181.8,186000,99.9\n"
        "Cast,AI_VECTOR_CORE,20,200,5,10,40,0.1\n"
    )
    text = words(report.text(msprof.read(table)))
    assert "Launches: 31." in text and "[warning] first-launch-slow" in text
    assert "186000.0 (column Max Time(us))" in text


def test_every_pipe_under_30_percent_is_marked_low():
    pipes = {"mte2": Pipe(ratio=0.28), "vector": Pipe(ratio=0.31), "mte3": Pipe(ratio=0.25)}
    text = report.text(Profile("k", "measured", duration_us=10.0, pipes=pipes))
    assert "28% · low" in text and "25% · low" in text and "31% · low" not in text


@pytest.mark.parametrize("others", [(), (Profile("b", "measured", duration_us=5.0),)])
def test_a_row_of_totals_is_never_called_a_median(others):
    totals = Trace((*others, Profile("a", "measured", duration_us=40.0, launches=2)))
    single = Trace((*others, *(Profile("a", "measured", duration_us=t) for t in (1.0, 2.0, 12.0))))
    text = report.text(totals, single)
    assert "0.25×" in text and "median launch" not in text.lower()


def test_figures_that_seem_to_disagree_are_explained():
    pipes = {"mte2": Pipe(10.0, 0.125), "vector": Pipe(72.0, 0.9)}
    busy = Profile("k", "measured", None, 100.0, pipes=pipes, core_time_us=80.0)
    assert "Vector is busy for 90% of a core's time" in " ".join(report.text(busy).split())
    inputs = (TensorUse("x", (10**6,), "float32", 4 * 10**6),)
    rereading = Profile(
        "k", "estimated", "Ascend910B3", 600.0, 16384, pipes={"mte2": Pipe(300.0, 0.5)}
    )
    rereading = replace(rereading, tensors=inputs, bytes_read=10**8, transfer_floor_us=60.0)
    text = " ".join(report.text(rereading).split())
    assert "lowers the floor itself" in text and "Duration (µs) = 600.0" in text
