"""Chapter 15's kernels on a real GPU: values, gradients, the operator and a short training run."""

import functools
import random
from types import SimpleNamespace

import pytest
import torch
import torch.nn.functional as F
from torch.utils._pytree import tree_leaves

from npulab.course import notebooks
from npulab.course.labs import catalogue
from npulab.course.labs.check import solution_of
from npulab.course.labs.spec import draw
from npulab.course.labs.values import TOLERANCE
from npulab.launching.tensors import copies

chapter = functools.cache(notebooks.definitions)
LIMITS = {torch.float32: 1e-6, torch.float16: 1e-3, torch.bfloat16: 4e-3}
each_type = pytest.mark.parametrize("dtype", LIMITS, ids=str)


@pytest.fixture
def page(gpu):
    torch.manual_seed(0)
    return SimpleNamespace(**chapter("15_backward"))


def inputs(n_rows, n_cols, dtype=torch.float32):
    shapes = [(n_rows, n_cols), (n_cols,), (n_rows, n_cols)]
    return [torch.randn(shape, dtype=dtype, device="cuda") for shape in shapes]


@each_type
@pytest.mark.parametrize("shape", [(1, 33), (5003, 1001), (1201, 4096)], ids=str)
def test_rms_norm_and_its_gradients(page, shape, dtype):
    assert all(
        error < LIMITS[dtype] for error in page.errors(page.rms_norm, *inputs(*shape, dtype))
    )


def test_partial_sums_repeat_to_the_bit_and_atomics_agree_with_them(page):
    x, w, dy = inputs(5003, 1001)
    saved = dy, x, w, page.rms_norm_fwd(x, w)[1]
    first = page.rms_norm_bwd(*saved)
    for _ in range(5):
        assert all(map(torch.equal, page.rms_norm_bwd(*saved), first))
    torch.testing.assert_close(page.rms_norm_bwd_atomic(*saved), first, rtol=1e-4, atol=2e-3)


@each_type
@pytest.mark.parametrize("shape", [(83, 61), (37, 50257)], ids=str)
def test_cross_entropy_and_its_gradient(page, shape, dtype):
    x = (5 * torch.randn(shape, dtype=dtype, device="cuda")).requires_grad_()
    labels = torch.randint(shape[1], shape[:1], device="cuda")
    wide = x.detach().double().requires_grad_()
    ours, exact = page.cross_entropy(x, labels), F.cross_entropy(wide, labels)
    (3 * ours).backward()
    (3 * exact).backward()
    assert ours.item() == pytest.approx(exact.item(), rel=1e-5)
    assert (x.grad - wide.grad).norm() / wide.grad.norm() < 2 * LIMITS[dtype]


def test_the_operator_passes_opcheck_and_compiles_in_one_graph(page):
    x, w, dy = inputs(83, 1001)
    torch.library.opcheck(page.rms_norm_op, (x.requires_grad_(), w.requires_grad_(), 1e-6))
    op = page.rms_norm_op
    compiled = torch.compile(lambda x, w: op(x, w, 1e-6)[0], fullgraph=True, backend="aot_eager")
    assert all(error < 1e-6 for error in page.errors(compiled, x, w, dy))


def test_the_swapped_model_trains_to_the_same_loss(page):
    model = page.Transformer(vocab=500, width=96, n_heads=3, n_layers=2).cuda()
    batches = ((torch.randint(500, (60, 8, 1)) + torch.arange(34)) % 500).cuda()

    def train(model, loss_fn):
        optimizer = torch.optim.AdamW(model.parameters(), lr=2e-3)
        return torch.stack([page.train_step(model, loss_fn, optimizer, each) for each in batches])

    ours, theirs = train(page.swapped(model), page.cross_entropy), train(model, F.cross_entropy)
    assert theirs[-1] < theirs[0] / 2
    torch.testing.assert_close(ours, theirs, rtol=0, atol=1e-3)


@pytest.mark.parametrize("name", ["swiglu_backward", "layer_norm_backward", "swap_modules"])
def test_the_labs_solutions(gpu, name):
    exercise = next(each for each in catalogue.exercises() if each.name == name)
    spec = exercise.spec
    scope = solution_of(exercise).load(spec.names, gpu)
    scope["vector_cores"] = lambda: 40
    torch.manual_seed(0)
    for case in [*spec.cases, spec.timed]:
        arguments = spec.inputs(**draw(case, random.Random(0)))
        results = scope[spec.function](*copies(arguments, gpu)), spec.reference(*arguments)
        for ours, exact in zip(*map(tree_leaves, results), strict=True):
            rtol, atol = (TOLERANCE | (spec.tolerance or {}))[exact.dtype]
            torch.testing.assert_close(ours.cpu(), exact, rtol=rtol, atol=atol)
