from dataclasses import replace

import pytest
from hypothesis import given, strategies as st

from diagnose.samples import (
    FAULTY,
    FILE,
    KIB,
    LOADING,
    MIB,
    SCALAR,
    UNEVEN_WORK,
    findings,
    kernel,
    launch,
    load,
    rules,
    scalar_loop,
)
from npulab import language, report, storage
from npulab.diagnose import diagnose, engine
from npulab.diagnose.rules import EXPLAINED_BY, RULE_IDS, SPEED_RULES
from npulab.results import (
    PIPES,
    Buffer,
    Core,
    Finding,
    Location,
    Origin,
    Pipe,
    Profile,
    ScalarLoop,
    TensorUse,
    Trace,
    as_trace,
)

UNKNOWN_CHIP = {"chip": None, "bytes_read": None, "bytes_written": None, "provenance": "measured"}


@pytest.mark.parametrize("rule", sorted(RULE_IDS))
def test_each_fault_gets_its_finding_and_no_other(rule):
    (finding,) = findings(FAULTY[rule])
    assert finding.rule == rule
    assert finding.fix and finding.evidence and finding.chapter in range(12)


@pytest.mark.parametrize("rule", sorted(RULE_IDS))
def test_each_rule_is_documented(rule, root):
    assert f"| `{rule}` |" in (root / "docs" / "rules.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("rule", sorted(RULE_IDS))
def test_npu_rules_leave_a_gpu_alone(rule):
    on_gpu = Trace(tuple(replace(p, target="cuda") for p in as_trace(FAULTY[rule])))
    assert findings(on_gpu) == ()


def test_causes_are_examined_before_their_symptoms():
    order = list(SPEED_RULES)
    pairs = [(cause, symptom) for symptom, causes in EXPLAINED_BY.items() for cause in causes]
    assert [pair for pair in pairs if order.index(pair[0]) > order.index(pair[1])] == []


HEALTHY = {
    "streaming": kernel(transfers=load(32 * KIB)),
    "a copy, whose loads and stores share GM": kernel(ratios={"mte2": 0.55, "mte3": 0.4}),
    "compute-bound": kernel(400.0, {"scalar": 0.1, "mte2": 0.2, "vector": 0.95, "mte3": 0.1}),
    "a tiny launch": kernel(3.0, SCALAR, block_dim=1, ub_bytes=64, bytes_read=64, bytes_written=4),
    "two full waves": kernel(block_dim=80),
    "many long blocks": kernel(1e5, {"vector": 0.95}, block_dim=4096, **UNKNOWN_CHIP),
    "48 blocks on an unnamed chip": kernel(block_dim=48, **UNKNOWN_CHIP),
    "one block on a small chip": kernel(block_dim=1, **UNKNOWN_CHIP | {"chip": "Ascend310B1"}),
    "data read once": kernel(l2_hit_ratio=0.01, tensors=(TensorUse("x", (1,), "int8", 64 * MIB),)),
    "a long unaligned run": kernel(transfers=load(40_004, aligned=False)),
    "a short scalar loop": kernel(scalar_loops=(ScalarLoop("add", "int64", 8, 0.1, FILE, 3),)),
    "a matrix-vector product at its floor": kernel(
        90.0, {"mte2": 0.98, "cube": 0.03}, kind="cube", block_dim=20
    ),
    "cube cores that end before vector cores": kernel(
        cores=(Core("block0.cube0", 10.0), Core("block0.vector0", 98.0), Core("x.vector1", 97.0))
    ),
    "nothing but a name": Profile("kernel", "measured"),
    "a benchmark loop": Trace(tuple(launch("add", 500.0 * n, 3.0) for n in range(9))),
    "overlapping streams": Trace((launch("a", 0, 500), launch("b", 1, 5), launch("c", 400, 5))),
    "a pause between steps": Trace((launch("a", 0, 500), launch("b", 50_000, 500))),
    "launches of two sizes": Trace(tuple(launch("add", None, t) for t in (900, 30, 30, 900, 30))),
}


@pytest.mark.parametrize("name", HEALTHY)
def test_a_healthy_kernel_gets_no_finding(name):
    assert rules(HEALTHY[name]) == []


def test_larger_tiles_are_only_a_hint_where_l1_has_no_room_for_them():
    full = replace(FAULTY["too-many-handovers"], buffers=(Buffer(300 * 1024, (0,), "k", "l1"),))
    assert [finding.severity for finding in findings(full)] == ["hint"]


def test_one_store_from_each_block_is_no_repetition():
    faulty = FAULTY["repeated-stores"]
    assert not findings(replace(faulty, transfers=(replace(faulty.transfers[0], count=40),)))


def test_a_guess_about_the_chip_is_never_an_alarm():
    unnamed = kernel(400.0, block_dim=4, **UNKNOWN_CHIP)
    assert [f.severity for f in findings(unnamed)] == ["hint"]
    large_chip = replace(unnamed, origins={"core_time_us": Origin("a.csv", "aiv_time(us)")})
    assert [f.severity for f in findings(large_chip)] == ["warning"]


def test_uneven_work_names_the_slowest_core():
    (finding,) = findings(UNEVEN_WORK)
    assert finding.rule == "uneven-cores" and "block39.vector0" in finding.message


@pytest.mark.parametrize(
    ("operation", "dtype", "advice"),
    [
        ("compare", "int64", [".to(tl.float32)", "2^24"]),
        ("arith.cmpi", "int32", [".to(tl.float32)", "2^24"]),
        ("remainder", "int64", ["a & (b - 1)", "a - a // b * b", "2^24"]),
        ("divide", "int64", [".to(tl.int32)", "2^24"]),
        ("add", "int64", ["int32", "pointer"]),
    ],
)
def test_a_scalar_fallback_names_its_line_and_a_fix_that_fits(operation, dtype, advice):
    (finding,) = findings(scalar_loop(operation, dtype))
    assert (finding.file, finding.line) == (FILE, 12)
    assert dtype in finding.message and "900 µs (estimated)" in finding.message
    assert [words for words in advice if words not in finding.fix] == []


def test_a_remainder_inside_rint_is_put_down_to_that_call():
    source = (Location(FILE, 12, "y = tl.math.rint(x)"),)
    (finding,) = findings(replace(scalar_loop("remainder", "int32"), source=source))
    assert "tl.floor(x + 0.5)" in finding.fix and "%" not in finding.fix


def test_a_folded_symptom_leaves_its_evidence():
    (finding,) = findings(FAULTY["scalar-fallback"])
    assert ("Scalar ratio", 0.92) in [(item.name, item.value) for item in finding.evidence]


def test_a_small_cause_does_not_hide_a_large_symptom():
    assert rules(scalar_loop("add", "int64", time_us=40.0)) == ["scalar-bound", "scalar-fallback"]


@pytest.mark.parametrize("rule", ["ub-nearly-full", "double-buffering-lost"])
def test_ub_findings_name_the_buffers_and_their_lines(rule):
    (finding,) = findings(FAULTY[rule])
    assert finding.line == 7
    assert "20480 × float32 (2 × 80 KiB, kernel.py:7), 8192 × int8" in finding.message
    assert ("CANN 8.5 and 9.0" in finding.message) == (rule == "double-buffering-lost")


def test_an_overrun_says_how_far_and_comes_first():
    both = replace(FAULTY["too-many-blocks"], overruns=FAULTY["compiled-overrun"].overruns * 2)
    first, _second = findings(both)
    assert (first.severity, first.line) == ("error", 10)
    assert "64 elements before `x_ptr`" in first.message


def test_the_gain_stops_at_the_floor():
    floor_us = 128 * MIB / 1638.4e3
    (finding,) = findings(FAULTY["too-few-blocks"])
    assert finding.expected_gain == pytest.approx(400 / (floor_us + 2.2), abs=0.01)


def test_canns_own_operator_gets_a_hint_that_the_reader_can_act_on():
    (finding,) = findings(replace(FAULTY["scalar-bound"], kernel="aclnnTopk_TopkV2"))
    assert finding.severity == "hint" and "CANN's own" in finding.fix


def test_a_table_of_totals_shows_a_launch_that_compiled():
    totals = launch("my_kernel", None, 200_000.0, launches=11, longest_launch_us=186_000.0)
    assert rules(totals) == ["first-launch-slow"]
    assert rules(replace(totals, longest_launch_us=19_000.0)) == []


@pytest.mark.parametrize(
    ("profile", "verdict"),
    [
        (kernel(), "memory"),
        (kernel(ratios={}), "memory"),
        (HEALTHY["compute-bound"], "compute"),
        (kernel(300.0, {"mte2": 0.5, "cube": 0.9}, kind="cube"), "compute"),
        (HEALTHY["a tiny launch"], "latency"),
        (FAULTY["too-many-blocks"], "latency"),
        (FAULTY["scalar-bound"], "latency"),
        (kernel(1000.0, LOADING), "memory"),
        (kernel(1000.0, LOADING, **UNKNOWN_CHIP), "memory"),
        (kernel(ratios={}, **UNKNOWN_CHIP), None),
    ],
)
def test_verdicts(profile, verdict):
    assert diagnose(profile).verdict == verdict


@pytest.mark.parametrize("rule", sorted(RULE_IDS))
def test_a_saved_profile_is_retold_in_the_current_language(rule):
    english = diagnose(FAULTY[rule])
    assert diagnose(english) == english
    with language.speaking("zh"):
        retold = diagnose(storage.from_document(storage.to_document(english)))
    (finding,) = retold.findings
    assert finding.rule == rule and finding.message.endswith("。") and finding.fix.endswith("。")


def test_other_rules_findings_and_the_rest_of_the_trace_are_kept():
    race = Finding("store-race", "warning", "Two programs store to one address.")
    profile = replace(FAULTY["too-many-blocks"], findings=(race,))
    result = diagnose(Trace((profile,), notes=("A note.",), output=42))
    assert [f.rule for f in result.findings] == ["store-race", "too-many-blocks"]
    assert (result.notes, result.output) == (("A note.",), 42)


def test_a_long_trace_has_a_typical_launch_of_each_kind_examined(monkeypatch):
    monkeypatch.setattr(engine, "EVERY_LAUNCH_UP_TO", 10)
    slow = [replace(FAULTY["scalar-bound"], duration_us=1000.0 + n) for n in range(21)]
    result = diagnose(Trace((*slow, FAULTY["too-few-blocks"], FAULTY["impossible-counter"])))
    examined = {n: p.findings[0].rule for n, p in enumerate(result) if p.findings}
    assert examined == {10: "scalar-bound", 21: "too-few-blocks", 22: "impossible-counter"}


times = st.none() | st.floats(0, 1e7)
shares = st.none() | st.floats(0, 1)
counts = st.none() | st.integers(0, 10**6)
profiles = st.builds(
    Profile,
    kernel=st.sampled_from(["a", "b", "aclnnAdd", "TransData"]),
    provenance=st.sampled_from(["measured", "simulated", "estimated"]),
    chip=st.sampled_from([None, "Ascend910B4", "Ascend950"]),
    kind=st.sampled_from([None, "vector", "cube", "mix"]),
    pipes=st.dictionaries(st.sampled_from(PIPES), st.builds(Pipe, times, shares)),
    transfers=st.sampled_from([(), load(64), load(4096, 8), load(4, elementwise=True)]),
    scalar_loops=st.sampled_from([(), FAULTY["scalar-fallback"].scalar_loops]),
    double_buffering=st.sampled_from([None, "lost"]),
    **dict.fromkeys(("duration_us", "core_time_us", "start_us", "transfer_floor_us"), times),
    **dict.fromkeys(("block_dim", "ub_bytes", "bytes_read", "launches"), counts),
    **dict.fromkeys(("l2_hit_ratio", "bank_conflict_ratio"), shares),
)


@given(st.lists(profiles, max_size=12))
def test_any_subset_of_fields_can_be_diagnosed_and_reported(launches):
    result = diagnose(Trace(tuple(launches)))
    assert diagnose(result) == result
    assert all(1 <= (f.expected_gain or 1) < float("inf") for f in result.findings)
    assert report.text(result, before=Trace(tuple(launches[:1]))).startswith("Performance report")
