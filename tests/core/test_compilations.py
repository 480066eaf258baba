"""`npulab.compilations` beside the key that Triton's own launcher makes."""

import random
import weakref
from types import SimpleNamespace

import pytest
import torch
import triton
import triton.language as tl

import npulab
from npulab.errors import NpulabError


@pytest.fixture
def x():
    return torch.zeros(64, device=npulab.setup("cpu"))


def fill(x_ptr, n, value, BLOCK: tl.constexpr):
    offsets = tl.arange(0, BLOCK)
    tl.store(x_ptr + offsets, value, mask=offsets < n)


def key_of_triton(kernel, args, options):
    from triton.backends.compiler import AttrsDescriptor
    from triton.runtime.jit import create_function_from_signature

    backend = SimpleNamespace(compute_spec_key=AttrsDescriptor.get_property_key)
    bind = create_function_from_signature(kernel.signature, kernel.params, backend)
    _bound, types_and_classes, constexprs, _others, options = bind(*args, **options)
    return "".join(types_and_classes) + str((constexprs, options))


@pytest.mark.skipif(not triton.__version__.startswith("3.2"), reason="reads Triton 3.2's launcher")
@pytest.mark.parametrize(
    "decorator",
    [{}, {"do_not_specialize": ["n", "x_ptr"]}, {"do_not_specialize_on_alignment": ["n"]}],
    ids=str,
)
def test_a_launch_is_listed_exactly_when_its_key_is_new_to_triton(x, decorator):
    kernel, chance = triton.jit(fill, **decorator), random.Random(0)
    choices = [
        [x, x[1:], x[4:], x.half(), None],
        [0, 1, 2, 16, 17, -16, 2**31, 2**31 + 1, True, False],
        [0.0, 1.0, 16.0, 1],
        [1, 1.0, 8],
    ]
    calls = [
        ([chance.choice(c) for c in choices], chance.choice([{}, {"multibuffer": False}]))
        for _ in range(300)
    ]

    def serve():
        for number, (args, options) in enumerate(calls, 1):
            kernel[(number,)](*args, **options)

    first = {}
    for number, call in enumerate(calls, 1):
        first.setdefault(key_of_triton(kernel, *call), number)
    assert 50 < len(first) < len(calls)
    assert [launch.blocks for launch in npulab.compilations(serve)] == list(first.values())


def test_nothing_runs_and_the_tensors_of_repeats_are_let_go(x):
    kernel, held = triton.jit(fill), []

    def serve():
        kernel[(1,)](x, 5, 1.0, 8)
        for n in (6, 7):
            out = torch.empty_like(x)
            held.append(weakref.ref(out))
            kernel[(1,)](out, n, 1.0, 8)
        assert held[0]() is None

    assert len(npulab.compilations(serve)) == 1
    assert not x.any()


def test_a_call_with_no_launch_is_refused(x):
    with pytest.raises(NpulabError, match="launch"):
        npulab.compilations(torch.sigmoid, x)
