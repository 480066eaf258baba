"""Every message has a Chinese twin with the same fields, and no twin outlives its message."""

import ast
import string
from pathlib import Path

import pytest

import npulab
from npulab import language

PACKAGE = Path(npulab.__file__).parent


def messages(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "_":
            assert isinstance(node.args[0], ast.Constant), f"{path}:{node.lineno}: not a literal"
            yield node.args[0].value, {keyword.arg for keyword in node.keywords}


def fields(text):
    names = (name for _, name, _, _ in string.Formatter().parse(text) if name)
    return {name.partition(".")[0].partition("[")[0] for name in names}


ROOMS = ["top", *sorted(p.parent.name for p in PACKAGE.glob("*/__init__.py"))]


@pytest.mark.parametrize("room", ROOMS)
def test_every_message_is_translated(room):
    chinese = language.catalogue("zh")
    paths = PACKAGE.glob("*.py") if room == "top" else (PACKAGE / room).rglob("*.py")
    used = [(path.name, *message) for path in paths for message in messages(path)]
    assert [(file, text) for file, text, _ in used if text not in chinese] == []
    assert [text for _, text, _ in used if fields(text) != fields(chinese[text])] == []
    assert [text for _, text, given in used if None not in given and fields(text) != given] == []


def test_no_translation_is_stale():
    used = {text for path in PACKAGE.rglob("*.py") for text, _ in messages(path)}
    assert sorted(set(language.catalogue("zh")) - used) == []


def test_messages_follow_the_language():
    with language.speaking("zh"):
        assert language._("estimated") == "估算"
    assert language._("estimated") == "estimated"


def test_a_chinese_field_takes_no_spaces_and_keeps_its_own(monkeypatch):
    monkeypatch.setenv("NPULAB_LANG", "zh")
    monkeypatch.setattr(language, "catalogue", lambda lang: {"in {a}": "已检查 {a} 的内容"})
    said = [language._("in {a}", a=a) for a in ("a.py", "我的 文件", "3 µs（估算）")]
    assert said == ["已检查 a.py 的内容", "已检查我的 文件的内容", "已检查 3 µs（估算）的内容"]
