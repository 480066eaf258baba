"""The reference pages keep up with the code."""

import argparse
import dataclasses
import inspect
import re

import pytest

import npulab
from npulab import cli, faults, views
from npulab.course import content, translations
from npulab.diagnose.rules import RULE_IDS


@pytest.fixture(params=["en", "zh"])
def page(request):
    def read(name):
        english = content.find_page(name)
        return (english if request.param == "en" else translations.twin(english)).read_text()

    return read


def section(text, label):
    return re.search(rf"\({label}\)=\n(.*?)(?:\n\([\w-]+\)=\n|\Z)", text, re.DOTALL)[1]


def code_words(text):
    return set(re.findall(r"[\w-]+", " ".join(re.findall("`([^`\n]+)`", text))))


@pytest.mark.parametrize("module", [npulab, views], ids=["npulab", "views"])
def test_every_public_name_has_a_row_with_its_arguments(page, module):
    text, in_views = page("api"), section(page("api"), "api-views")
    text = in_views if module is views else text.replace(in_views, "")
    # The first row wins: `chip` is a function, and further down an argument.
    rows = dict(reversed(re.findall(r"^\| `(\w+)(.*?)` \|", text, re.MULTILINE)))
    for name in set(module.__all__) - {"views"}:
        assert name in rows
        if inspect.isfunction(function := getattr(module, name)):
            parameters = inspect.signature(function).parameters.values()
            named = [p.name for p in parameters if p.kind is not p.VAR_KEYWORD]
            assert re.findall(r"(?:\(|, )\*?([a-z]\w*)", rows[name]) == named, name


def test_every_field_of_a_result_is_listed(page):
    types = (npulab.Profile, npulab.Trace, npulab.Finding, npulab.Sweep, npulab.Chip)
    fields = {field.name for kind in types for field in dataclasses.fields(kind)}
    assert fields - code_words(section(page("api"), "api-results")) == set()


@pytest.mark.parametrize("command", cli.summaries())
def test_each_command_lists_exactly_its_flags(page, command):
    actions = cli.build_parser([command])._actions
    commands = next(a for a in actions if isinstance(a, argparse._SubParsersAction))
    flags = {flag for a in commands.choices[command]._actions for flag in a.option_strings}
    text = re.search(rf"### npulab {command}\n(.*?)\n##", page("api"), re.DOTALL)[1]
    first_column = "".join(re.findall(r"^\|[^|]*", text, re.MULTILINE))
    listed = {word for word in code_words(first_column) if word.startswith("-")}
    assert listed == flags - {"-h", "--help", "--lang"}


def test_every_environment_variable_is_listed(page, root):
    code = "".join(path.read_text() for path in (root / "utils").rglob("*.py"))
    listed = set(re.findall(r"NPULAB_\w+", section(page("api"), "api-environment")))
    assert listed == set(re.findall(r'"(NPULAB_\w+)"', code))


def test_the_error_index_shows_every_fault_and_rule(page):
    areas = re.findall(r'^index\("(\w+)"\)', content.find_page("errors").read_text(), re.MULTILINE)
    assert set(areas) == {fault.area for fault in faults.all_faults()}
    assert set(re.findall(r"^\| `([\w-]+)`", page("errors"), re.MULTILINE)) == RULE_IDS


def test_every_reported_trouble_has_an_entry(shared):
    reports = (shared / "trouble" / "REPORTS.md").read_text()
    reported = set(re.findall(r"^\| ([\w-]+) \|", reports, re.MULTILINE)) - {"id"}
    assert len(reported) > 20
    assert reported - {fault.id for fault in faults.all_faults()} == set()


def test_the_guides_plans_add_up_and_set_real_exercises(page, root):
    exercises = {path.stem for path in root.glob("solutions/*/*.py")}
    rows = re.findall(r"^\| (\d+):(\d\d) \| (\d*) \|(.*)", page("guide"), re.MULTILINE)
    starts = [int(hour) * 60 + int(minute) for hour, minute, *_rest in rows]
    for start, following, (*_time, minutes, what) in zip(starts, starts[1:], rows, strict=False):
        assert not minutes or start + int(minutes) == following
        assert "/labs/" not in what or code_words(what) <= exercises


def test_the_chinese_edition_keeps_to_the_glossary(root):
    rivals = (
        "规约|遮罩|双缓存|管线|标量回退|开发板|瓦片|立方核|矢量核|启动器|统一缓存|内存受限"
        "|矩阵核|向量核|混合核函数|剖析|份额|读入.写出|词元|板卡|笔记本|屋顶线|流水线模型|访存受限"
    )
    folders = ("chapters", "docs", "labs", "solutions", "utils", "workshop")
    paths = [path for name in folders for path in (root / name).rglob("*")] + [
        root / "README.zh.md"
    ]
    found = {
        (str(path.relative_to(root)), word)
        for path in paths
        if path.suffix in (".md", ".py", ".svg", ".yml")
        for word in re.findall(rivals, path.read_text().replace("\n", ""))
    }
    assert found == set()
