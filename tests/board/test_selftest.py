import json

from board.kernels import add_launch, made_up_us
from npulab import cli
from npulab.course import selftest
from npulab.targets import npu

CHAPTER = """\
# A small chapter

```{code-cell} ipython3
%matplotlib inline
import torch
import triton
import triton.language as tl

import npulab

DEVICE = npulab.setup()


@triton.jit
def double_kernel(x_ptr, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(x_ptr + offsets, 2 * tl.load(x_ptr + offsets))


x = torch.ones(256, device=DEVICE)
for programs in (2, 2):
    double_kernel[(programs,)](x, BLOCK=64)
```

```{code-cell} ipython3
:tags: [raises-exception]
double_kernel[(1,)](x, BLOCK=2**16)
```

```{code-cell} ipython3
raise ValueError("a real failure")
```

```{code-cell} ipython3
double_kernel[(4,)](x, BLOCK=64)
```
"""


def test_with_no_board_it_says_so(bare, tmp_path, capsys):
    assert cli.main(["selftest", "-o", str(tmp_path / "out.json")]) == 2
    assert "no Ascend board" in capsys.readouterr().err
    assert not (tmp_path / "out.json").exists()


def test_each_distinct_launch_is_measured_beside_its_estimate(machine, capsys):
    chapter, output = machine.write("90_small.md", CHAPTER), machine.root / "自检.json"
    assert cli.main(["selftest", str(chapter), "-o", str(output)]) == 1
    document = json.loads(output.read_text("utf-8"))
    assert (document["format"], document["complete"]) == (1, True)
    assert document["tools"]["cann"] == "9.1.0"
    (error,) = document["chapters"][0]["errors"]
    assert "a real failure" in error
    assert [(row["grid"][0], row["measured"]["duration_us"]) for row in document["launches"]] == [
        (2, made_up_us(2)),
        (4, made_up_us(4)),
    ]
    row = document["launches"][0]
    assert row["constants"] == {"BLOCK": "64"} and row["arguments"]["x_ptr"]["shape"] == [256]
    assert row["estimated"]["provenance"] == "estimated" and row["estimated"]["duration_us"] > 0
    assert "vector" in row["estimated"]["pipes"] and "vector" in row["measured"]["pipes"]
    assert "over 2 launches" in capsys.readouterr().out

    assert cli.main(["selftest", str(chapter), "-o", str(output)]) == 2
    assert json.loads(output.read_text("utf-8")) == document


def test_ctrl_c_and_a_failing_msprof_keep_the_results_so_far(machine, monkeypatch):
    def run_cells(chapter, folder):
        add_launch(int(chapter.stem)).save(folder / "00000.pt")
        return []

    def profile(target, launches, real=npu.Npu.profile):
        if launches[0].blocks == 2:
            raise KeyboardInterrupt
        return real(target, launches)

    monkeypatch.setattr(selftest, "_run_cells", run_cells)
    monkeypatch.setattr(npu.Npu, "profile", profile)
    machine.play("no-msopprof")
    chapters, output = [str(machine.write(f"{n}.md")) for n in (1, 2)], machine.root / "out.json"
    assert cli.main(["selftest", *chapters, "-o", str(output)]) == 130
    document = json.loads(output.read_text("utf-8"))
    (row,) = document["launches"]
    assert not document["complete"]
    assert row["measured"]["fault"] == "no-set-env" and row["estimated"]["duration_us"] > 0
