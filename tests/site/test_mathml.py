"""Formulas of several lines."""

import pytest
from docutils import nodes

from npulab.course.site import mathml


@pytest.mark.parametrize(("layout", "rows"), [("aligned", 2), ("unknown", 0)])
def test_aligned_lines_are_rows_or_a_warning(monkeypatch, layout, rows):
    warnings = []
    monkeypatch.setattr(mathml.LOGGER, "warning", lambda text, location: warnings.append(text))
    formula = rf"\begin{{{layout}}} a &= b \\ c &= d \end{{{layout}}}"
    markup = mathml._markup(nodes.math_block(formula, formula), "block")
    assert (markup.count("<mtr>"), len(warnings)) == (rows, not rows)


def test_infinity_is_a_value_and_no_operator():
    assert mathml.typeset(r"-\infty", "inline").count("<mo>") == 1
