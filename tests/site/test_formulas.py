import pytest
from bs4 import BeautifulSoup
from latex2mathml.converter import convert

from npulab.course.site.formula_breaks import breakable


@pytest.mark.parametrize(
    ("latex", "pieces"),
    [
        (r"a = b + c, \qquad d < e", [["a", "=b", "+c,"], ["d<e"]]),
        (r"a = (b + c) \frac{d + e}{f} + \left( g + h \right)", [["a", "=(b+c)d+ef", "+(g+h)"]]),
    ],
)
def test_a_formula_breaks_only_outside_its_brackets(latex, pieces):
    statements = BeautifulSoup(breakable(convert(latex)), "html.parser")("span")
    assert [[piece.get_text() for piece in each("math")] for each in statements] == pieces
