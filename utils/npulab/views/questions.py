"""Questions that mark themselves, with no script and no running kernel."""

from string import ascii_uppercase

from markupsafe import Markup

from npulab import quizzes
from npulab.language import _
from npulab.views.markup import View, asset, join, tag
from npulab.views.parts import prose


def quiz(name: str) -> View:
    """A chapter's questions. Choosing an answer shows whether it is right, and why."""
    numbered = list(enumerate(quizzes.questions(name), 1))
    alt = _("Choose one answer to each question, and see why it is right or wrong.")
    # A form keeps its radio groups to itself, and one with this method is never sent.
    form = tag(
        "form.quiz",
        (_question(number, question) for number, question in numbered),
        method="dialog",
        autocomplete="off",
    )
    plain = []
    for number, question in numbered:
        plain.append(f"{number}. {question.ask}")
        lettered = zip(ascii_uppercase, question.choices, strict=False)
        plain += [f"   {letter}. {choice.say}" for letter, choice in lettered]
    body = join(tag("style", asset("questions.css")), tag("div.dim", alt), form)
    return View(body, alt, tuple(plain))


def _question(number: int, question: quizzes.Question) -> Markup:
    ask = tag("legend", f"{number}. ", prose(question.ask))
    choices = (_choice(f"question-{number}", choice) for choice in question.choices)
    return tag("fieldset", ask, choices, aria_live="polite")


def _choice(group: str, choice: quizzes.Choice) -> Markup:
    verdict = tag("b.good", _("Right.")) if choice.right else tag("b.bad", _("Not right."))
    # The last attribute stops JupyterLab from taking the arrow keys.
    radio = tag("input", type="radio", name=group, data_lm_suppress_shortcuts="true")
    return tag(
        "div.choice",
        tag("label", radio, tag("span", prose(choice.say))),
        # Hidden inline, since a notebook that is not trusted loses its style sheets.
        tag("div.why", verdict, " ", prose(choice.why), style="display:none"),
    )
