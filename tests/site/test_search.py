"""Search lands on the answer. The queries and their right answers are model-labelled."""

import re
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from npulab import faults, language

pytestmark = pytest.mark.timeout(1800)

# The first result, as a pattern of "page#anchor title".
QUERIES = {
    "": {
        "ub overflow, requires 1600256 bits": "errors#error-ub-block ",
        "RuntimeError: grid should be less than 65536!": "errors#error-grid-limit ",
        "ImportError: libhccl.so: cannot open shared object file": "errors#error-no-set-env ",
        "507035": "errors#error-out-of-bounds ",
        "This loop has made 4,000,000 turns and seems endless.": "errors#error-endless-loop ",
        "UB overflow": "errors#error-ub-block ",
        "pipe": "glossary#term-pipe ",
        "what is a wave": "glossary#term-wave ",
        "double buffering": "glossary#term-double-buffering ",
        "MTE2": "glossary#term-mte1-mte2-mte3 ",
        "too-many-blocks": "errors#term-too-many-blocks ",
        "npulab.sweep": "api#term-sweep ",
        "flash attention": "08_attention#.* flash attention",
        "care_padding": "09_compiler#.* care_padding",
        "how do I install with docker": "01_environment#.* Docker",
        "atomics": "10_gpu_to_npu#.* Atomics",
    },
    "zh/": {
        "ub overflow, requires 1600256 bits": "errors#error-ub-block ",
        "UB 溢出": "errors#error-ub-block ",
        "ub溢出": "errors#error-ub-block ",
        "报错：The MPU address access is invalid. 怎么办": "errors#error-out-of-bounds ",
        "InputError: 编译超过了 120 秒。": "errors#error-compile-time ",
        "找不到驱动": "errors#error-no-driver ",
        "流水": "glossary#term-pipe ",
        "什么是尾块": "glossary#term-tail ",
        "双缓冲": "glossary#term-double-buffering ",
        "理论耗时": "glossary#term-floor ",
        "标量退化": "glossary#term-scalar-fall-back ",
        "国内镜像": "01_environment#.* 国内镜像源",
        "原子操作": "10_gpu_to_npu#.* 原子操作",
        "非连续访存": "10_gpu_to_npu#.* 非连续访存",
        "sigmoid的 分块": "04_sigmoid#",
        "如何导出 IR": "09_compiler#.*导出 IR",
    },
}
RESULTS = """queries => queries.map(query =>
    BookSearch.find(query).map(found => `${found.page.name}#${found.anchor} ${found.title}`))"""


def results(page, site, edition, queries):
    page.goto((site / edition / "search.html").as_uri())
    return dict(zip(queries, page.evaluate(RESULTS, list(queries)), strict=True))


@pytest.mark.parametrize("edition", QUERIES)
def test_the_answer_comes_first_and_solutions_come_last(page, site, edition):
    found = results(page, site, edition, QUERIES[edition])
    firsts = {query: "".join(places[:1]) for query, places in found.items()}
    assert {q: at for q, at in firsts.items() if not re.search(QUERIES[edition][q], at)} == {}
    kinds = [[at.startswith("solutions/") for at in places] for places in found.values()]
    assert any(map(any, kinds)) and all(each == sorted(each) for each in kinds)


@pytest.mark.parametrize(("edition", "term"), [("", "双缓冲"), ("zh/", "double buffering")])
def test_the_section_that_teaches_a_term_follows_it_from_either_language(page, site, edition, term):
    definition, *others = results(page, site, edition, [term])[term]
    assert "glossary#term-double-buffering" in definition
    assert any(at.startswith("chapters/04_sigmoid#") for at in others[:3])


@pytest.mark.parametrize("edition", QUERIES)
def test_every_known_message_gives_its_own_entry_first(page, site, edition):
    wanted = {fault.example: fault.id for fault in faults.all_faults() if fault.example}
    own = {text: fault.id for fault in faults.all_faults() for text in fault.says}
    own |= {language.catalogue("zh")[text]: name for text, name in own.items()}
    wanted |= {re.sub(r"\{\w+\}", "7", text): name for text, name in own.items()}
    found = results(page, site, edition, wanted)
    assert [text for text, name in wanted.items() if f"#error-{name} " not in found[text][0]] == []


@pytest.mark.parametrize("edition", QUERIES)
def test_every_result_has_its_anchor(page, site, edition):
    page.goto((site / edition / "search.html").as_uri())
    pages = page.evaluate("SEARCH_INDEX.map(p => [p.name, p.entries.map(entry => entry.anchor)])")
    for name, anchors in pages:
        ids = re.findall(r' id="([^"]+)"', (site / edition / f"{name}.html").read_text())
        assert anchors and set(anchors) <= set(ids), name


@pytest.mark.parametrize(
    ("edition", "query", "heading"),
    [
        ("", "ub overflow, requires 16 bits", "The tiles do not fit"),
        ("zh/", "非连续访存", "非连续访存"),
    ],
)
def test_a_result_opens_at_its_section_with_the_words_marked(page, base, edition, query, heading):
    page.goto(f"{base}{edition}search.html?q={quote(query)}")
    first = page.locator("ul.search li").first
    expect(first.locator("mark").first).to_be_visible()
    first.locator("a").click()
    page.wait_for_url("**/chapters/**")
    expect(page.locator("article").get_by_role("heading", name=heading)).to_be_in_viewport()
    assert page.evaluate("CSS.highlights.get('searched').size") > 0


def test_a_long_log_can_be_searched_for_and_stays_text(page, served):
    page.goto(f"{served}chapters/00_welcome.html")
    page.locator(".search-button-field").click()
    field = page.locator("dialog[open] input")
    field.fill("<img src=x onerror=fail()> (a[ " * 2500 + "NPU out of memory.")
    field.press("Enter")
    expect(page.locator("ul.search a").first).to_have_text("The board’s memory is full")
    page.goto(f"{served}search.html?q=zzzzqq")
    expect(page.locator("#search-results")).to_contain_text("Nothing was found")
