"""The rules on what real boards wrote."""

import pytest

from npulab import msprof, report
from npulab.diagnose import diagnose


@pytest.fixture
def read(shared):
    return lambda name: diagnose(msprof.read(shared / "msprof" / "data" / name))


def by_rule(findings):
    return {finding.rule: finding for finding in findings}


@pytest.mark.parametrize(
    "name",
    ["op-vector-910c-cann91", "torch-triton-muladd", "app-fastgelu-2024", "op-cube-basicinfo"],
)
def test_healthy_and_tiny_kernels_get_no_finding(read, name):
    assert read(name).findings == ()


def test_a_finding_cites_file_column_and_value(read):
    cited = by_rule(read("op-vector-scalarbound").findings)["scalar-bound"].evidence[0]
    assert cited.file.endswith("PipeUtilization.csv") and cited.column == "aiv_scalar_ratio"
    assert cited.value == pytest.approx(0.9826, abs=1e-4)


def test_grids_of_8192_short_blocks_are_too_many(read):
    result = read("app-triton-vector-910b3")
    ours = [profile for profile in result if profile.kernel.endswith("_kernel")]
    assert len(ours) == 33
    assert {profile.findings[0].rule for profile in ours} == {"too-many-blocks"}
    assert [finding.rule for finding in result.run_findings] == ["first-launch-slow"]


def test_4096_long_blocks_are_not_the_trouble(read):
    profile = next(p for p in read("app-triton-mix-910b3") if p.kernel.startswith("chunk_kda"))
    assert [finding.rule for finding in profile.findings] == ["scalar-bound", "cube-idle"]


def test_a_matmul_that_waits_for_its_operands(read):
    result = read("op-cube-910b3-2024")
    assert (result.verdict, list(by_rule(result.findings))) == ("memory", ["cube-idle"])


def test_an_impossible_counter_is_flagged_and_not_plotted(read):
    profile = next(p for p in read("app-triton-e2e") if p.kernel.startswith("split_qkv"))
    assert "747824.823" in by_rule(profile.findings)["impossible-counter"].message
    assert "█" not in report.text(profile)


def test_a_training_step_has_gaps_and_format_casts(read):
    found = by_rule(read("torch-level1").run_findings)
    assert set(found) == {"gaps", "format-casts"}
    # The profiler's own step_trace_time.csv gives this as "Computing".
    assert found["gaps"].evidence[1].value == pytest.approx(8873.756, abs=0.5)


def test_every_set_can_be_reported_in_every_form(shared):
    for folder in (shared / "msprof" / "data").iterdir():
        trace = msprof.read(folder)
        for form in (report.text, report.markdown, report.html):
            assert "Performance report" in form(trace)
        assert report.csv(trace).count("\r\n") == len(trace) + 1
        timed = sum(profile.duration_us is not None for profile in trace)
        assert sum(event["ph"] == "X" for event in report.perfetto(trace)["traceEvents"]) == timed
