"""A command as typed: on the double it is the command that runs, and with no board nothing does."""

import csv
from pathlib import Path

import pytest
import torch

import npulab
from board.kernels import add, made_up_us
from npulab.api import timing_script
from npulab.errors import InputError, SetupError
from npulab.msprof.reading import loops

COMMAND = "msprof --output=prof python3 bench.py"
COLUMNS = ["Block Dim", "Task Duration(us)", "aiv_vec_ratio"]


def add_then_exp(x):
    return torch.exp(add(x, BLOCK=32))


def two_operators(x):
    return torch.exp(torch.exp(x))


@pytest.fixture(autouse=True)
def in_a_folder_that_msprof_refuses(tmp_path, monkeypatch):
    (tmp_path / "我的 work").mkdir()
    monkeypatch.chdir(tmp_path / "我的 work")


def test_the_command_shown_is_the_command_run(machine):
    npulab.setup("npu")
    x = torch.zeros(128)
    view = npulab.by_msprof(COMMAND, [add, add_then_exp], two_operators, x, columns=COLUMNS)
    assert [" ".join(["$ msprof", *call]) for call in machine.calls] == [view.details[0]]
    assert view.details[0] == f"$ {COMMAND}" and COMMAND in view.html
    assert "import npulab" not in Path("bench.py").read_text()
    (table,) = Path("prof").rglob("op_summary_*.csv")
    assert str(table) in view.html and "estimated" not in repr(view)
    rows = [line.split(" | ") for line in view.details if " | " in line]
    blocks = [("add_kernel", "2"), ("add_kernel", "4"), *[("aclnnExp", "40")] * 3]
    assert [tuple(row[:2]) for row in rows[:5]] == blocks
    theirs, ours = 2 * made_up_us(40), [made_up_us(2), made_up_us(4) + made_up_us(40)]
    ratios = [float(row[3]) for row in rows[5:]]
    assert ratios == pytest.approx([theirs / us for us in ours], rel=0.01)


def test_a_script_that_fails_gives_no_ratio(machine, monkeypatch):
    npulab.setup("npu")
    monkeypatch.setattr(timing_script, "text", lambda *args: "raise ValueError('no good')\n")
    with pytest.raises(SetupError, match=r"(?s)bench\.py crashed.*no good"):
        npulab.by_msprof(COMMAND, add, torch.exp, torch.zeros(128), columns=COLUMNS)


def test_with_no_board_each_table_says_what_it_is(bare):
    npulab.setup()
    x = torch.empty(2**20)
    view = npulab.by_msprof(
        COMMAND, add, torch.sigmoid, x, columns=COLUMNS, published="add-16384-blocks"
    )
    assert not bare.calls and not Path("prof").exists() and "not run" in view.alt
    assert "Not msprof's output" in repr(view) and "add_kernel | 16384 | 605" in repr(view)
    ratio = npulab.baseline(torch.sigmoid, x).cold_us / npulab.profile(add, x, values=False).cold_us
    assert float(view.details[-1].split(" | ")[-1]) == pytest.approx(ratio, rel=0.05)


def test_only_an_unedited_script_is_replaced():
    path = Path("bench.py")
    timing_script.save(path, "a = 1\n")
    timing_script.save(path, "a = 2\n")
    path.write_text(edited := path.read_text().replace("a = 2", "a = 3"))
    with pytest.raises(InputError, match="your own work"):
        timing_script.save(path, "a = 4\n")
    assert path.read_text() == edited and edited.endswith("a = 3\n")


@pytest.mark.parametrize(
    ("command", "ours", "theirs", "dtype", "said"),
    [
        ("msprof op --output=prof python3 bench.py", add, torch.exp, None, "cannot run"),
        ("msprof --output=prof python3 ../bench.py", add, torch.exp, None, "cannot run"),
        (COMMAND, lambda x: add(x), torch.exp, None, "cannot be copied"),
        (COMMAND, torch.exp, add, None, "launched no Triton kernel"),
        (COMMAND, add, add, None, "launches a Triton kernel"),
        (COMMAND, add, torch.exp, torch.int32, "from random numbers"),
    ],
)
def test_bad_input_is_refused_before_a_file_is_written(bare, command, ours, theirs, dtype, said):
    npulab.setup()
    with pytest.raises(InputError, match=said):
        npulab.by_msprof(command, ours, theirs, torch.zeros(64, dtype=dtype), columns=COLUMNS)
    assert not any(Path().iterdir())


def test_the_first_call_is_dropped_and_the_rest_give_a_median():
    path = Path("op_summary.csv")
    rows = [("Randn", 1), ("k", 900), ("k", 3), ("k", 9), ("k", 4), *[("Exp", 2)] * 4]
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("Op Name", "Task Duration(us)"), *rows])
    assert [loop.duration_us for loop in loops.read(path, [], 4, [1, 0], "k".__eq__)] == [4, 2]
    with pytest.raises(InputError, match="do not repeat"):
        loops.read(path, [], 5, [1, 0], "k".__eq__)
    with pytest.raises(InputError, match="no column aiv_vec_ratio"):
        loops.read(path, ["aiv_vec_ratio"], 4, [1, 0], "k".__eq__)
