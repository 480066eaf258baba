"""Each view draws the right conclusion, from whatever a profile holds."""

import dataclasses
import re
import warnings
from html.parser import HTMLParser

import matplotlib
import pytest
from hypothesis import given, strategies as st
from IPython.core.interactiveshell import InteractiveShell
from markupsafe import escape

from npulab import language, views
from npulab.errors import InputError, MemoryOverflow
from npulab.results import Access, Event, Pipe, Profile, Trace, Untimed
from npulab.views import axes
from views import samples
from views.samples import estimated, measured

MARKUP = '</script><img src="x"> & <!--'


class Page(HTMLParser):
    def __init__(self, view):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(re.sub(r"<style>.*?</style>", "", view.html))

    def handle_starttag(self, name, attributes):
        self.tags.append((name, dict(attributes)))

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize(
    ("name", "conclusion"),
    [
        (
            "summary",
            "double: 10.0 µs (estimated). The busiest pipe is MTE2 (load), at 60% of a core",
        ),
        ("timeline", "Transfers and arithmetic overlap for 20% of it."),
        ("ub", "96 KiB of 192 KiB (50%). Double buffering is on."),
        ("blocks", "Blocks: 100, on 40 vector cores. Waves: 3. Idle cores in the last wave: 20."),
        ("lines", "Line 11 costs most: 9.00 µs (estimated), 75%"),
        ("floor", "4.0× its floor. The floor is 2.50 µs (estimated)"),
        ("accesses", "10 of 10 elements, 2 masked off"),
        ("compare", "after against double: 2.0× faster (estimated)."),
        ("operators", "intermediate tensors moves at least 2 MiB"),
        ("roofline", "0.500 operations per byte and reaches 13% of the HBM bandwidth roof"),
        ("curves", "Lowest at BLOCK=16384: 3.50 µs. double is refused (✕) at BLOCK=32768."),
        ("sweep", "BLOCK=16384, SUB=1024: 3.50 µs (estimated). Refused (✕): 3 of 12."),
        ("chip", "40 vector cores, each with 192 KiB of UB, and 20 cube cores"),
    ],
)
def test_alt_text_states_the_conclusion(gallery, name, conclusion):
    assert conclusion in Page(gallery[name]).tags[0][1]["aria-label"]
    assert conclusion in repr(gallery[name])


@pytest.fixture(scope="module")
def gallery():
    with language.speaking("en"):
        return samples.gallery()


def test_every_time_has_its_provenance_and_compiler(gallery):
    timed = {name: Page(view).text for name, view in gallery.items() if " µs" in view.html}
    assert len(timed) >= 12
    assert [name for name, text in timed.items() if "estimated" not in text] == []
    assert [name for name, text in timed.items() if "ascendnpu-ir 1.2.0" not in text] == []


def test_an_estimate_says_how_far_to_trust_it():
    text = Page(views.summary(estimated(calibrated=False, unknown_operations=("vfoo",)))).text
    assert all(word in text for word in ("5.00 µs to 20.0 µs", "uncalibrated", "vfoo"))


def test_users_text_stays_text():
    for name, view in samples.gallery(MARKUP).items():
        page = Page(view)
        assert not {"img", "script"} & {tag for tag, _ in page.tags}, name
        assert escape(MARKUP) in view.html or name == "chip", name


def test_no_view_names_another_host(gallery):
    assert [name for name, view in gallery.items() if re.search("https?:|@import", view.html)] == []


def test_views_follow_the_language():
    with language.speaking("zh"):
        chinese = samples.gallery("中文")
    assert [name for name, view in chinese.items() if re.search(" (the|of) ", view.body)] == []
    assert "100 个 Block 分到 40 个 Vector 核上" in chinese["blocks"].alt


@pytest.mark.parametrize("name", ["pipes", "timeline", "ub", "blocks", "lines", "floor"])
def test_what_a_board_does_not_record_gets_a_note(name):
    note = getattr(views, name)(measured()).alt
    assert "measured" in note and 'target="cpu"' in note


@pytest.mark.parametrize(
    "name",
    ["summary", "pipes", "timeline", "ub", "blocks", "lines", "floor", "operators", "roofline"],
)
def test_any_field_may_be_absent(name):
    bare, full = Profile("double", "estimated"), estimated()
    for field in dataclasses.fields(Profile):
        lacking = dataclasses.replace(full, **{field.name: getattr(bare, field.name)})
        assert getattr(views, name)(Trace((lacking, bare))).alt
    assert getattr(views, name)(Trace(())).alt
    with pytest.raises(InputError, match="not a list"):
        getattr(views, name)([full])


def test_ratios_stay_within_one_provenance():
    published = dataclasses.replace(measured(43), provenance="published")
    rows = {"ours": estimated(40), "board": measured(8), "gpu": measured(2, target="cuda")}
    assert "×" not in Page(views.compare({**rows, "theirs": published})).text
    assert "2.0× slower (measured)" in views.compare({**rows, "worse": measured(16)}).alt


def test_untimed_torch_operators_enter_no_ratio():
    torch_only = Trace((), (Untimed("aten::softmax", 0),))
    rows = {"torch": torch_only, "part": samples.two_launches(), "ours": estimated()}
    text = Page(views.compare(rows)).text
    assert "needs a board: aten::softmax" in text and "×" not in text
    assert ".;" not in views.compare(rows).alt


def test_gaps_are_drawn_only_from_real_start_times():
    assert "Gaps" not in views.operators(samples.two_launches()).alt
    recorded = Trace((measured(10, start_us=500), measured(20, start_us=520)))
    assert "Gaps take 25%" in views.operators(recorded).alt


def test_timeline_can_be_cut_short_and_names_source_lines():
    view = views.timeline(estimated(), until_us=3)
    assert "MTE2 (load) is busy for 100%" in view.alt
    assert "line 11  x = tl.load(x_ptr)" in Page(view).text
    assert "tl.store" not in Page(view).text


def test_a_long_timeline_stays_small():
    events = tuple(Event("vector", "vadd", i, 0.5) for i in range(50_000))
    assert len(views.timeline(estimated(timeline=events), until_us=1e6).html) < 30_000


def test_overflow_is_explained_in_kib_beside_the_compilers_words():
    assert "195.3 KiB and UB has 192 KiB: 3.3 KiB too much" in views.ub(samples.overflow()).alt
    assert samples.COMPILER_MESSAGE in Page(views.error(samples.overflow())).text


@given(*(st.integers(1, 6) for _ in range(4)))
def test_masked_lanes_of_a_matrix_lie_outside_it(rows, columns, height, width):
    records = []
    for top in range(0, rows, height):
        for left in range(0, columns, width):
            lanes = [(top + i, left + j) for i in range(height) for j in range(width)]
            on = tuple(r * columns + c for r, c in lanes if r < rows and c < columns)
            off = tuple(r * columns + c for r, c in lanes if r >= rows or c >= columns)
            records.append(Access("a", "read", (top, left, 0), on, off))
    view = views.accesses(records, {"a": (rows, columns)})
    dashed = [own for _, own in Page(view).tags if "dashed" in own.get("style", "")]
    assert bool(dashed) == bool(rows % height or columns % width)
    assert all(square.get("class") == "n-ghost" for square in dashed)


def test_accesses_counts_shared_and_stray_elements():
    records = [Access("y", "write", (0, 0, 0), (0, 1)), Access("y", "write", (1, 0, 0), (1, 4000))]
    alt = views.accesses(records, {"y": (4000,)}).alt
    assert "2 of 4000 elements, 1 by several programs, 1 outside the tensor" in alt


def test_curves_say_where_each_wins():
    sweeps = {"a": samples.swept(), "b": samples.swept({"BLOCK": [512, 1024], "SUB": [2048]})}
    assert "b at BLOCK=512–1024; a at BLOCK=4096–16384" in views.curves(sweeps, x="BLOCK").alt
    moved = views.curves(sweeps, x="BLOCK", y=lambda trace: trace.bytes_read / 2**20)
    assert "a, BLOCK=4096: 1.00" in repr(moved)


def test_diff_of_ir_ignores_renumbering_but_not_constants():
    before = "%0 = load %a loc(#loc1)\n%view_1 = add %0, %c8_i32"
    assert "No difference" in views.diff(before, "%7 = load %a\n%view_4 = add %7, %c8_i32").alt
    assert "added: 1" in views.diff(before, before.replace("c8", "c9")).alt


def test_diff_of_functions():
    def before(x):
        return x + 1

    def after(x):
        return x + 1

    assert views.diff(before, after).details == (
        "- def before(x):",
        "+ def after(x):",
        "      return x + 1",
    )


def test_ir_is_a_trimmed_excerpt():
    load = (
        '  load %0 : memref<8xf32, strided<[1], offset: ?>, #hivm.address_space<gm>> loc("k":1:2)'
    )
    text = "\n".join(["  far", "  near", load, "  next", "  far"])
    excerpt = views.ir(text, around="load", context=1)
    assert excerpt.details == ("near", "load %0 : memref<8xf32, gm>", "next")
    assert "No line" in views.ir(text, around="scf.for (").alt


def test_ir_stands_under_the_python_line_that_made_it():
    located = [(None, "func"), (11, "  %0 = load"), (12, "  %1 = mul"), (12, "  store %1")]
    excerpt = views.ir(located, around="tl.store", context=0, source=estimated().source)
    assert excerpt.details == ("%1 = mul", "store %1")
    assert Page(excerpt).text.count("tl.store(x_ptr, 2 * x)") == 1


def test_a_published_figure_names_its_source():
    published = Profile("k", "published", duration_us=43, tools={"source": "a field report"})
    assert "a field report" in Page(views.compare({"theirs": published})).text


def test_table_marks_plain_numbers_with_a_provenance():
    assert "published" in Page(views.table([{"µs": 43.0}], provenance="published")).text
    with pytest.raises(InputError, match="guessed"):
        views.table([{"µs": 43.0}], provenance="guessed")


def test_figure_keeps_chinese_as_text_without_a_font_for_it():
    with matplotlib.rc_context({"font.family": "DejaVu Sans"}), warnings.catch_warnings():
        warnings.simplefilter("error")
        view = views.figure(samples.plotted("块数"), "更快")
    assert "块数" in Page(view).text
    assert not re.search("#000000|#ffffff|DejaVu", view.body)


def test_results_show_as_pictures_in_ipython():
    views.register_display()
    shell = InteractiveShell.instance()
    try:
        views.register_display()
        for result in (estimated(), samples.two_launches(), samples.swept()):
            forms, _ = shell.display_formatter.format(result)
            assert "npulab" in forms["text/html"] and "µs (estimated)" in forms["text/plain"]
        assert shell.display_formatter.format([estimated()])[0]["text/plain"].startswith(
            "[<Profile"
        )
    finally:
        InteractiveShell.clear_instance()


@given(st.floats(1e-4, 1e9))
def test_axis_steps_cover_the_span(end):
    steps = axes.round_steps(end)
    assert 2 <= len(steps) <= 6 and steps[-1] <= end * (1 + 1e-6)


def test_ir_does_not_take_alloc_for_a_location():
    shown = views.ir("%0 = memref.alloc() : memref<8xf32> loc(#loc3)")
    assert "%0 = memref.alloc() : memref<8xf32>" in str(shown)
    assert "#loc3" not in str(shown)


def test_a_number_that_rounds_up_keeps_three_digits():
    assert repr(views.table([{"sum": 0.9999}, {"sum": 1.0}])).splitlines()[1:] == ["1.00", "1.00"]


def test_a_narrow_overflow_is_given_in_bytes():
    overflow = MemoryOverflow("too large")
    overflow.required_bytes, overflow.available_bytes = 196_640, 196_608
    assert "196,640 B and UB has 196,608 B" in views.ub(overflow).alt


def test_starting_a_block_does_not_make_the_scalar_unit_the_busiest():
    events = (Event("scalar", "block start", 0, 3), Event("vector", "add", 3, 1))
    assert views.timeline(Profile("k", "estimated", timeline=events)).alt.startswith("Vector")


def test_cube_kernels_beside_a_mix_kernel_keep_their_rows_and_their_caveat():
    cube = Profile(
        "a", "estimated", None, 1.0, pipes={"mte2": Pipe(ratio=0.8)}, kind="cube", calibrated=False
    )
    mix = Profile("b", "estimated", None, 1.0, pipes={"mte2": Pipe(ratio=0.2)}, kind="mix")
    view = views.compare({"one": mix, "both": Trace((cube, mix))})
    assert "MTE2 (cube core): 40%" in view.html and "MTE2 (load): 10%" in view.html
    assert "(estimated, uncalibrated)" in view.alt


def test_a_tick_label_too_long_for_a_phone_still_shows_on_a_desktop():
    ticks = [(0.8, "65536"), (0.9, "131072")]
    assert re.search(r'n-roomy"><text[^>]*>131072', axes.plot("", ("x", ticks), ("y", []), []))


def test_floor_division_is_not_a_comment():
    assert 'n-comment">' not in views.diff("a = b // c", "a = b // d").html
    assert 'n-comment">' in views.diff("// one", "// two").html


def test_the_band_says_that_it_is_for_a_cold_l2():
    text = Page(views.summary(estimated(l2="warm", cold_us=14.0))).text
    assert "warm L2" in text and "cold L2: 14.0 µs (estimated)" in text and "msprof op" in text
    assert "cold L2" in Page(views.summary(Profile("k", "measured", None, 3.0, l2="cold"))).text
