import json
import re

import pytest
import torch
import triton

import npulab
from npulab import cli, language, report
from npulab.errors import InputError
from tuning import kernels

SCRIPT = """
import torch, torch_npu, triton
import triton.language as tl

@triton.jit
def double(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out_ptr + offsets, 2 * tl.load(x_ptr + offsets, offsets < n), offsets < n)

for n in (200_000, 1000):
    x = torch.ones(n, device="npu")
    print("launching")
    double[GRID](x, torch.empty_like(x), n, BLOCK=1024)
"""


def tune(function, *args, **kwargs):
    return npulab.tune(function, *args, target="cpu", **kwargs)


def time_of(function, *args, **kwargs):
    return npulab.profile(function, *args, target="cpu", values=False, **kwargs).duration_us


@pytest.fixture(scope="module")
def x():
    return torch.randn(200_000)


def test_it_follows_a_grid_function_and_its_times_are_those_of_profile(x):
    tuned = tune(kernels.scale, x, BLOCK=1024)
    assert tuned.before_us == time_of(kernels.scale, x, BLOCK=1024)
    assert tuned.after_us == time_of(kernels.scale, x, **tuned.settings) < tuned.before_us / 1.5
    assert (tuned.provenance, tuned.regridded) == ("estimated", ())


def test_the_list_to_paste_runs(x):
    decorator = eval(tune(kernels.scale, x, BLOCK=1024).autotune[1:], {"triton": triton})
    out = torch.empty_like(x)
    kernel = decorator(kernels.scale_kernel)[lambda meta: (triton.cdiv(len(x), meta["BLOCK"]),)]
    npulab.profile(kernel, x, out, len(x), target="cpu")
    assert torch.equal(out, 2 * x)


def test_a_fixed_grid_is_said_to_hold_the_kernel_back(x):
    tuned = tune(kernels.scale, x, BLOCK=1024, fixed=True)
    freed = tuned.regridded[0]
    assert freed.grid == 'lambda meta: (triton.cdiv(meta["n"], meta["BLOCK"]),)'
    assert freed.duration_us < tuned.after_us / 1.5
    assert tuned.settings["BLOCK"] >= 1024


def test_too_few_programs_are_named_for_a_kernel_that_strides_by_them():
    tuned = tune(kernels.row_sum, torch.randn(160, 2048), B=2048, R=4, programs=2)
    assert tuned.regridded[0].grid == "(40,)"


def test_a_tile_that_must_cover_its_row_is_never_cut_short_and_a_refusal_is_cured():
    tuned = tune(kernels.row_sum, torch.ones(80, 2560), B=4096, R=32)
    assert tuned.before_us is None and tuned.settings["R"] < 32
    assert all(choice.settings["B"] >= 2560 for choice in tuned.choices)
    assert "2560 elements" in " ".join(tuned.notes)


def test_settings_that_drop_work_are_not_kept():
    out = torch.empty(8 * 4096)
    tuned = tune(kernels.fill_kernel[(8,)], out, BLOCK=4096, STEP=1024)
    for choice in tuned.choices:
        out.zero_()
        settings = {"BLOCK": 4096} | choice.settings
        npulab.profile(kernels.fill_kernel[(8,)], out, **settings, target="cpu")
        assert torch.equal(out, torch.arange(len(out)).float())
    assert tuned.choices


def test_tuning_leaves_the_tensors_as_one_call_does():
    out = torch.zeros(4096)
    tune(kernels.add_one_kernel[lambda meta: (4096 // meta["BLOCK"],)], out, BLOCK=1024)
    assert torch.equal(out, torch.ones(4096))


def test_with_no_time_nothing_unchecked_is_offered(x):
    tuned = tune(kernels.scale, x, BLOCK=1024, time_limit=1e-3)
    assert tuned.choices == () and "limit" in tuned.notes[0]
    with pytest.raises(InputError, match="positive"):
        tune(kernels.scale, x, time_limit=0)


def test_the_command_prints_json_for_each_kernels_largest_launch(tmp_path, capfd):
    script = tmp_path / "double.py"
    script.write_text(
        SCRIPT.replace("GRID", 'lambda meta: (triton.cdiv(meta["n"], meta["BLOCK"]),)')
    )
    assert cli.main(["tune", str(script), "--json", "--target", "cpu"]) == 0
    printed = capfd.readouterr()
    document = json.loads(printed.out)
    (entry,) = document["tuned"]
    assert (document["format"], entry["kernel"], entry["provenance"]) == (1, "double", "estimated")
    assert entry["settings"]["BLOCK"] > 1024 and entry["after_us"] < entry["before_us"]
    assert "Tuning double" in printed.err
    assert cli.main(["tune", str(script), "--kernel", "triple", "--target", "cpu"]) == 2


def test_a_grid_function_keeps_the_variables_that_it_had(tmp_path, capfd):
    script = tmp_path / "double.py"
    text = SCRIPT.replace("GRID", 'lambda meta: (triton.cdiv(n, meta["BLOCK"]),)')
    script.write_text(f"{text}assert False\n")
    assert cli.main(["tune", str(script), "--json", "--target", "cpu"]) == 1
    capfd.readouterr()
    assert cli.main(["tune", str(script), "--json", "--target", "cpu", "--no-values"]) == 0
    (entry,) = json.loads(capfd.readouterr().out)["tuned"]
    assert entry["settings"]["BLOCK"] > 1024 and entry["after_us"] < entry["before_us"] / 1.5


def test_a_fix_names_only_what_was_tried_with_the_gain_that_it_gave(x, monkeypatch, tmp_path):
    untried = npulab.profile(kernels.scale, x, BLOCK=1024, fixed=True, target="cpu").findings[0]
    assert untried.settings == {} and "BLOCK" not in untried.fix
    monkeypatch.setenv("NPULAB_TRIAL_SECONDS", "600")
    result = npulab.profile(kernels.scale, x, BLOCK=1024, fixed=True, target="cpu")
    finding = result.findings[0]
    assert finding.rule == "too-many-blocks" and "triton.cdiv" in finding.fix
    gain = result.duration_us / time_of(kernels.scale, x, **finding.settings)
    assert finding.expected_gain == pytest.approx(gain, abs=0.01)
    npulab.save(result, tmp_path / "saved.json")
    with language.speaking("zh"):
        retold = report.text(npulab.load(tmp_path / "saved.json"))
    assert "已试过" in retold and re.search(rf"BLOCK={finding.settings['BLOCK']}\b", retold)


def test_a_refusal_that_no_tile_cures_is_raised_as_it_is():
    with pytest.raises(npulab.CompileError, match="maks"):
        tune(kernels.misspelt_kernel[(1,)], torch.ones(64), BLOCK=64, values=False)


def test_a_trial_that_found_nothing_is_not_made_again(x, monkeypatch, tmp_path):
    from npulab.tuning import trying

    searches = []
    monkeypatch.setattr(trying.Search, "run", lambda search: searches.append(search))
    monkeypatch.setenv("NPULAB_TRIAL_SECONDS", "600")
    monkeypatch.setattr(trying, "_our_code", lambda: str(tmp_path))
    for _ in range(2):
        result = npulab.profile(kernels.scale, x, BLOCK=1024, fixed=True, target="cpu")
        assert result.findings[0].settings == {}
    assert len(searches) == 1
