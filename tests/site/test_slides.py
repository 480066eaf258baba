from npulab.course.site import slides

PICTURE = '<div class="cell"><div class="cell_output"><img src="a.png"/></div></div>'


def cut(body):
    page = f'<article class="bd-article"><h1>Title</h1>{body}</article>'
    return [(slide.heading, len(slide.parts)) for slide in slides.cut(page, "chapters/01_a")]


def test_a_heading_with_nothing_to_show_makes_no_slide():
    assert cut(f"<h2>A</h2><p>Prose</p><h2>B</h2>{PICTURE}") == [("Title", 0), ("B", 1)]


def test_the_answer_is_not_drawn_under_its_question():
    assert cut(f'<h2>A</h2><div class="predict">Why?</div>{PICTURE}')[1:] == [("A", 1), ("A", 1)]


def test_a_takeaway_stands_under_its_own_title():
    box = '<div class="takeaway"><p class="admonition-title">Remember</p><p>This.</p></div>'
    assert cut(f"<h2>A</h2>{PICTURE}{box}{PICTURE}")[1:] == [("A", 1), ("Remember", 1), ("A", 1)]


def test_chinese_text_takes_more_room():
    def after_a_picture(text):
        return cut(f'<h2>A</h2>{PICTURE}<p class="slide">{text}</p>')[1:]

    assert after_a_picture("a" * 200) == [("A", 2)]
    assert after_a_picture("核" * 200) == [("A", 1), ("A", 1)]
