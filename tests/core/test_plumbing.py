"""Text, terminals, caches, and the types that an editor sees."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import npulab
from npulab.system import cache, text

SAVED = str(Path(__file__).with_name("format_1.json"))
TABLE = "Op Name,Task Duration(µs),Block Dim\n" + "{},7.98,40\n" * 3


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030"]
)
@pytest.mark.parametrize("name", ["add_kernel", "加法核函数"])
def test_text_comes_back_as_it_was_saved(encoding, name):
    written = TABLE.replace("{}", name)
    assert text.decode(written.encode(encoding)) == written


def test_a_western_micro_sign_gives_the_same_figures(tmp_path):
    (tmp_path / "basic.csv").write_bytes(TABLE.replace("{}", "add_kernel").encode("cp1252"))
    assert {profile.duration_us for profile in npulab.load(tmp_path / "basic.csv")} == {7.98}


@pytest.mark.parametrize("encoding", ["gbk", "ascii"])
@pytest.mark.parametrize("lang", ["en", "zh"])
def test_output_survives_a_terminal_without_unicode(encoding, lang):
    def printed(*flags):
        command = [sys.executable, "-m", "npulab", "report", SAVED, "--lang", lang, *flags]
        variables = {**os.environ, "PYTHONIOENCODING": encoding}
        return subprocess.check_output(command, env=variables).decode(encoding)

    assert re.search(r"\d us", printed())
    assert json.loads(printed("--json"))["profiles"]


def test_a_cache_keeps_to_its_limit_and_keeps_what_is_in_use(tmp_path, monkeypatch):
    monkeypatch.setenv("NPULAB_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "LIMIT_BYTES", 20_000)
    for number in range(60):
        cache.remember(cache.entry("some", number), os.urandom(1000).hex())
        os.utime(cache.entry("some", number), (number, number))
        assert cache.recall(cache.entry("some", 0))
    assert 10_000 < sum(path.stat().st_size for path in tmp_path.glob("some/*")) <= 20_000
    assert cache.recall(cache.entry("some", 59)) and not cache.recall(cache.entry("some", 1))


def test_an_editor_knows_the_type_of_every_public_name(root, tmp_path):
    api = pytest.importorskip("mypy.api")
    lines = [f"reveal_type(npulab.{name})" for name in npulab.__all__]
    (tmp_path / "mine.py").write_text("\n".join(["import npulab", *lines, "npulab.profle"]))
    settings = ["--config-file", str(root / "pyproject.toml"), "--follow-imports=silent"]
    said = api.run([*settings, str(tmp_path / "mine.py")])[0]
    revealed = re.findall(r'Revealed type is "(.*)"', said)
    assert len(revealed) == len(lines) and not [t for t in revealed if t.endswith("Any")]
    assert 'has no attribute "profle"' in said
