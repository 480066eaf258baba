"""The error index's box finds what `npulab explain` finds."""

import itertools
import json
import re

import pytest
from playwright.sync_api import expect

from npulab import explain, faults, language
from npulab.course.site import fault_table, js_patterns

pytestmark = pytest.mark.timeout(1800)

EXAMPLES = {fault.id: fault.example for fault in faults.all_faults() if fault.example}
DRESSES = [
    "{}",
    "开始运行\r\n\x1b[31m[rank3]: 错误：{}\x1b[0m\r\n",
    "(Worker pid=77) ERROR 03-01 10:00:00 [executor.py:12] {}",
    "WARNING 03-01 10:00:00 [ops.py:2] {}\nRuntimeError: grid should be less than 65536!",
    '    raise ValueError("{}")',
    "INFO TRITON_DEBUG=1\nE       {}",
    "错误{}",
    "word " * 295 + "{} " + "word " * 600,
]


@pytest.fixture
def index(page, site):
    page.goto((site / "chapters/reference/errors.html").as_uri())
    return page


def disagreements(index, logs):
    there = index.evaluate("logs => logs.map(log => Faults.lookUp(log).map(f => f.id))", logs)
    here = ([found.fault.id for found in explain.explain(log)] for log in logs)
    return [case for case in zip(logs, here, there, strict=True) if case[1] != case[2]]


def test_both_agree_on_every_example_however_it_is_logged(index):
    logs = [dress.replace("{}", text) for dress in DRESSES for text in EXAMPLES.values()]
    logs += [json.dumps({"detail": f"Traceback:\n{text}"}) for text in EXAMPLES.values()]
    logs += map("\n".join, itertools.pairwise(reversed(EXAMPLES.values())))
    logs += [
        "\n".join(EXAMPLES.values()),
        "NameError('数量 is not defined')",
        "UB ADDRESS OUT OF BOUNDS",
    ]
    assert disagreements(index, logs) == []


def test_both_agree_on_real_logs(index, shared):
    logs = [path.read_text() for path in (shared / "trouble/logs").glob("*.log")]
    assert logs and all(map(explain.explain, logs))
    reports = (shared / "trouble/REPORTS.md").read_text()
    assert disagreements(index, [*logs, "".join(logs), *re.findall("`([^`]+)`", reports)]) == []


@pytest.mark.parametrize(
    "pattern",
    [r"\w\b", r"\d", r"a.b", r"(?i)Ab", r"(?x) a \  b  # c", r"a\W[^\w-]", r"{a]", r"(?<!a)b+?$"],
)
def test_a_pattern_means_the_same_in_the_browser(page, pattern):
    texts = ["块", "a块", "３", "a\u2028b", "a b", "aB", "a=块", "a==", "{a]", "abb", ""]
    python = re.compile(pattern)
    script = "([[source, flags], texts]) => texts.map(t => t.match(RegExp(source, flags))?.[0])"
    found = page.evaluate(script, [js_patterns.translate(python), texts])
    assert found == [match and match[0] for match in map(python.search, texts)]


@pytest.mark.parametrize("pattern", [r"(a)\1", r"a(?i:b)", r"[\Wa]"])
def test_a_pattern_that_cannot_be_translated_stops_the_build(pattern):
    with pytest.raises(ValueError, match="no translation"):
        js_patterns.translate(re.compile(pattern))


@pytest.mark.parametrize("lang", language.LANGUAGES)
def test_a_log_shows_its_entry_and_stays_text(page, base, lang):
    page.goto(f"{base}{'zh/' * (lang == 'zh')}chapters/reference/errors.html")
    line = f"<img src=x onerror=fail()> {EXAMPLES['ub-block']} </samp><script>fail()</script>"
    page.locator(".log-box textarea").fill(f"Traceback (most recent call last):\n{line}\n")
    entry = page.locator(".log-entry")
    with language.speaking(lang):
        fault = faults.by_id("ub-block")
    expect(entry).to_contain_text(fault.fix)
    expect(entry.locator("samp")).to_have_text(line)
    expect(entry.locator("img, script")).to_have_count(0)
    expect(entry.get_by_role("link", name=fault.title)).to_have_attribute("href", "#error-ub-block")


def test_an_unknown_log_is_not_guessed_at_and_a_huge_one_is_refused(index):
    field, status = index.locator(".log-box textarea"), index.locator(".log-box [role=status]")
    field.fill("ZeroDivisionError: division by zero")
    expect(status).to_have_text("No known fault shows in this log.")
    index.keyboard.insert_text("x" * fault_table.LONGEST_LOG + EXAMPLES["ub-block"])
    expect(status).to_contain_text("over 1,000,000 characters")
    expect(field).to_have_value("ZeroDivisionError: division by zero")
    expect(index.locator(".log-entry")).to_have_count(0)
