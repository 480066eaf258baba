"""What the prose of two reference pages takes for granted."""

import re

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


def test_the_doubtful_timings_are_mostly_slower_than_their_estimates():
    checks = accuracy.load().checks
    assert sum(case.held_out_us < case.published_us for case in checks) > 0.7 * len(checks)


def test_no_kind_has_a_narrower_band_than_vector_kernels():
    record = accuracy.load()
    assert min(kind.band_factor for kind in record.kinds.values()) == record.band_factor


def test_no_timing_is_the_sigmoid_of_chapter_4():
    cases = accuracy.load().cases
    assert not [case for case in cases if case.published_us in (43, 7)]


def test_the_roofline_errs_both_ways():
    ratios = [case.roofline_us / case.published_us for case in accuracy.load().cases]
    assert min(ratios) < 0.1
    assert max(ratios) > 2
