"""What the prose of two reference pages takes for granted."""

import re
from collections import Counter

from npulab.course import content
from npulab.model import accuracy


def test_every_item_of_the_checklist_links_to_a_section_that_exists():
    book = "".join(path.read_text("utf-8") for path in content.written_pages())
    labels = set(re.findall(r"^\((.+)\)=$", book, re.MULTILINE))
    items = re.findall(r"^☐.*", content.find_page("checklist").read_text("utf-8"), re.MULTILINE)
    assert items
    for item in items:
        links = set(re.findall(r"\]\(#(.+?)\)", item))
        assert links, item
        assert links <= labels, item


def test_the_band_holds_nineteen_in_twenty_but_not_all():
    record = accuracy.load()
    ratios = [case.held_out_us / case.published_us for case in record.cases]
    inside = sum(max(ratio, 1 / ratio) <= record.band_factor for ratio in ratios)
    assert 0.95 <= inside / len(ratios) < 1


def test_one_source_supplies_most_timings_and_none_is_the_sigmoid_of_chapter_4():
    cases = accuracy.load().cases
    assert max(Counter(case.source for case in cases).values()) > len(cases) / 2
    assert not [case for case in cases if case.published_us in (43, 7)]


def test_the_roofline_errs_both_ways():
    ratios = [case.roofline_us / case.published_us for case in accuracy.load().cases]
    assert min(ratios) < 0.1
    assert max(ratios) > 2
