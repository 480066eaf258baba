import dataclasses
import json
import zipfile

import hypothesis
import pytest
from hypothesis import strategies

from labs import learner
from npulab import cli, storage
from npulab.course.grading import leaderboard
from npulab.course.labs import catalogue, traits
from npulab.course.labs.check import check, solution_of, starter_of
from npulab.targets.support import resolver

PLAIN = traits.Traits(
    launches=1,
    blocks=40,
    cores=40,
    gm_bytes=1 << 20,
    transfers=80,
    elementwise_transfers=0,
    scalar_elements=0,
    handovers=0,
    double_buffered=True,
    busy_us={"mte2": 5.0},
    error_factor=1.6,
)


def entry(time_us, provenance="estimated", passed=True, chip="Ascend910B3", **changes):
    result = {
        "passed": passed,
        "chip": chip,
        "timing": {"time_us": time_us, "provenance": provenance},
        "traits": storage.plain(dataclasses.replace(PLAIN, **changes)),
    }
    return leaderboard.Entry("a learner", "", result)


def ranks(*entries):
    (board,) = leaderboard.boards(catalogue.select("gelu")[0], entries)
    return [(rank, placed.time_us) for rank, placed in board.places]


def test_estimates_tie_within_the_error_of_their_ranks_first_and_do_not_chain():
    assert ranks(*map(entry, [17, 10, 15, 40, 22])) == [(1, 10), (1, 15), (3, 17), (3, 22), (5, 40)]


def test_an_uncalibrated_estimate_ties_further():
    assert ranks(entry(10, error_factor=3), entry(25)) == [(1, 10), (1, 25)]


def test_measured_times_tie_only_when_equal():
    times = [10.2, 10, 10.2, 11]
    assert ranks(*(entry(t, "measured") for t in times)) == [(1, 10), (2, 10.2), (2, 10.2), (4, 11)]


def test_one_who_handed_in_twice_is_ranked_once_and_namesakes_are_both_ranked():
    twice = [dataclasses.replace(entry(time), nickname="tiger") for time in (30, 10)]
    assert ranks(*twice, entry(20), entry(21)) == [(1, 10), (2, 20), (2, 21)]


def test_a_failed_answer_is_not_ranked_however_fast():
    assert ranks(entry(1, passed=False), entry(10)) == [(1, 10)]


def test_times_of_another_source_or_chip_stand_apart():
    entries = [entry(10), entry(5, "measured"), entry(3, chip="Ascend910B1")]
    found = leaderboard.boards(catalogue.select("gelu")[0], entries)
    assert [len(board.places) for board in found] == [1, 1, 1]
    assert "fastest answer" not in " ".join(leaderboard.feedback(entries[0], found))


def test_a_mark_of_the_first_release_is_ranked_and_compared_by_its_time():
    old, new = entry(15), entry(10)
    del old.result["traits"]
    found = leaderboard.boards(catalogue.select("gelu")[0], [old, new])
    said = " ".join(leaderboard.feedback(old, found))
    assert "Rank 1 of 2" in said and "10.0 µs (estimated), and yours 1.50× as long" in said


@hypothesis.given(strategies.lists(strategies.floats(1, 1000), min_size=1, max_size=12))
def test_a_faster_answer_never_ranks_lower(times):
    places = ranks(*map(entry, times))
    assert [time for _rank, time in places] == sorted(times)
    assert [rank for rank, _time in places] == sorted(rank for rank, _time in places)
    assert all(time <= 1.6 * places[rank - 1][1] for rank, time in places)


def test_the_same_program_does_nothing_better():
    assert traits.advantages(PLAIN, PLAIN) == []


@pytest.mark.parametrize(
    ("name", "lesson"),
    [
        ("gelu", "Fewer blocks to start: 40 against your 3,907."),
        ("cross_entropy", "Less traffic to and from GM"),
        ("partial_rms_norm", "scalar unit: 0 against"),
    ],
)
def test_feedback_on_a_starter_names_the_exercises_lesson_and_no_code(name, lesson):
    (exercise,) = catalogue.select(name)
    with resolver.started("cpu", None):
        fast, slow = (
            leaderboard.Entry(
                "Learner Alpha", "", check(exercise, answer(exercise), seed=0).to_json()
            )
            for answer in (solution_of, starter_of)
        )
    said = "\n".join(leaderboard.feedback(slow, leaderboard.boards(exercise, [fast, slow])))
    assert lesson in said
    assert not any(secret in said for secret in ("Learner Alpha", "tl.", "BLOCK", "Rank"))


def test_a_graded_class_gets_two_leaderboards_and_only_one_has_real_names(tmp_path, browser):
    gelu = catalogue.find("gelu")
    hand_ins = {
        "Learner Alpha": ("<i>flash</i>", gelu.solution),
        "Learner Beta": ("", gelu.solution),
        "Learner Gamma": ("snail", gelu.starter.replace("1024", "512")),
    }
    for name, (nickname, source) in hand_ins.items():
        with zipfile.ZipFile(tmp_path / f"{name}.zip", "w") as archive:
            manifest = {"format": 1, "learner": name, "nickname": nickname}
            archive.writestr("submission.json", json.dumps(manifest))
            archive.writestr(gelu.notebook, learner.answered("gelu", source))
    assert cli.main(["grade", str(tmp_path), "--lab", "gelu", "--target", "cpu"]) == 0

    page, shown = browser.new_page(), {}
    for name in ("class", "leaderboard"):
        page.goto((tmp_path / f"grades/{name}.html").as_uri())
        rows = page.locator(".board tr").all_inner_texts()
        assert "Time (estimated)" in rows[0]
        shown[name] = [row.split("\t")[:2] for row in rows[1:]]
    assert shown == {
        "class": [["1 (tie)", "Learner Beta"], ["1 (tie)", "Learner Alpha (<i>flash</i>)"]],
        "leaderboard": [["1 (tie)", "(no name chosen)"], ["1 (tie)", "<i>flash</i>"]],
    }
    public = (tmp_path / "grades/leaderboard.html").read_text()
    assert not any(part in public for name in hand_ins for part in (name, name.split()[1]))
    assert (
        "Fewer blocks to start" in (tmp_path / "grades/feedback/Learner Gamma.zip.txt").read_text()
    )
    (tmp_path / "Learner Alpha.zip").unlink()
    assert cli.main(["grade", str(tmp_path), "--lab", "gelu", "--target", "cpu"]) == 0
    assert "flash" not in (tmp_path / "grades/leaderboard.html").read_text()
