"""The limit on autotune configs, however the launcher reaches its tuner."""

from pathlib import Path

import pytest

from npulab.course.labs import tuning
from npulab.course.labs.answers import Answer

PRELUDE = """
import triton

@triton.jit
def kernel(x_ptr, BLOCK: triton.language.constexpr):
    pass

def tuned(count):
    return triton.autotune([triton.Config({"BLOCK": 2**i}) for i in range(count)], [])(kernel)

long, short = tuned(4), tuned(3)
guessed = triton.heuristics({})(long)

def helper(x, kernel=long):
    return helper(x) if x is None else kernel[(1,)](x)
"""


def objection(body, limit=3):
    answer = Answer(Path("mine.py"), {"mine.py": f"{PRELUDE}\ndef launcher(x):\n    {body}"})
    return tuning.objection(answer.load(["launcher"], "npu")["launcher"], limit)


@pytest.mark.parametrize(
    "body", ["long[(1,)](x)", "helper(x)", "guessed[(1,)](x)", "[long[(1,)](t) for t in x]"]
)
def test_a_long_list_is_refused(body):
    verdict = objection(body)
    assert verdict.reasons == ("too-many-configs",)
    assert "4 configs" in verdict.message
    assert objection(body, limit=None) is None


@pytest.mark.parametrize("body", ["short[(1,)](x)", "kernel[(1,)](x, 8)"])
def test_a_tuner_that_the_launcher_does_not_use_is_not_counted(body):
    assert objection(body) is None
