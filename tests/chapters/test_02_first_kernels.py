"""What the chapter on first kernels claims, its deliberate mistakes included."""

from types import SimpleNamespace

import pytest
import torch

import npulab
from npulab.course import notebooks


@pytest.fixture(scope="module")
def page():
    npulab.setup("cpu")
    return SimpleNamespace(**notebooks.definitions("02_first_kernels"))


def random(*shape):
    return torch.randn(*shape, generator=torch.Generator().manual_seed(0)).to("npu")


@pytest.mark.parametrize("n", [1, 8, 9, 37])
def test_the_finished_kernels_agree_with_torch(page, n):
    x, matrix = random(n), random(3, n)
    assert torch.equal(page.negate(x), -x)
    assert torch.equal(page.negate_dealt(x, programs=3), -x)
    assert torch.equal(page.column(matrix, n - 1), matrix[:, n - 1])
    assert torch.equal(page.column(matrix.T, 2), matrix[2])
    assert torch.allclose(page.outer(x, matrix[0]), torch.outer(x, matrix[0]))
    assert torch.allclose(page.sum_exp(page.sum_exp_kernel, matrix), matrix.exp().sum(1))


def test_without_a_program_id_every_program_stores_the_same_block(page):
    x = random(24)
    picture = npulab.accesses(page.first_block_kernel[(3,)], x, x.clone(), BLOCK_SIZE=8)
    assert "(stores): 8 of 24 elements, 8 by several programs" in picture.alt


def test_without_a_mask_the_third_program_is_out_of_bounds(page):
    x = random(20)
    with pytest.raises(npulab.KernelError, match=r"program \(2, 0, 0\).* offset 20"):
        npulab.accesses(page.every_block_kernel[(3,)], x, x.clone(), BLOCK_SIZE=8)


@pytest.mark.parametrize("n_cols", [5, 8])
def test_the_hasty_sum_counts_every_lane_of_the_block(page, n_cols):
    zeros = torch.zeros(3, n_cols, device="npu")
    assert page.sum_exp(page.hasty_kernel, zeros).tolist() == [8, 8, 8]


def test_a_strided_vector_is_stopped(page):
    with pytest.raises(npulab.KernelError, match="strides"):
        page.negate(random(20)[::2])


def test_more_programs_help_and_then_hurt(page):
    x, counts = torch.empty(4_000_000, device="npu"), [1, 10, 40, 640]
    sweep = npulab.sweep(page.negate_dealt, x, BLOCK_SIZE=4096, programs=counts, values=False)
    one, ten, forty, hundreds = (point.duration_us for point in sweep)
    assert one > 3 * ten > 3 * forty
    assert hundreds > 1.3 * forty
