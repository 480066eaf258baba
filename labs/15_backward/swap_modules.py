import torch
import triton
import triton.language as tl
from torch import nn


@triton.jit
def soft_cap_fwd_kernel(x_ptr, y_ptr, cap, n, BLOCK: tl.constexpr):
    for first in range(tl.program_id(0) * BLOCK, n, tl.num_programs(0) * BLOCK):
        offsets = first + tl.arange(0, BLOCK)
        x = tl.load(x_ptr + offsets, offsets < n)
        tanh = 2 * tl.sigmoid(x * (2 / cap)) - 1
        tl.store(y_ptr + offsets, cap * tanh, offsets < n)


@triton.jit
def soft_cap_bwd_kernel(dy_ptr, y_ptr, dx_ptr, cap, n, BLOCK: tl.constexpr):
    for first in range(tl.program_id(0) * BLOCK, n, tl.num_programs(0) * BLOCK):
        offsets = first + tl.arange(0, BLOCK)
        dy = tl.load(dy_ptr + offsets, offsets < n)
        tanh = tl.load(y_ptr + offsets, offsets < n) / cap
        tl.store(dx_ptr + offsets, dy * (1 - tanh * tanh), offsets < n)


@triton.jit
def rms_norm_fwd_kernel(x_ptr, w_ptr, y_ptr, rstd_ptr, eps, n_rows, n_cols, BLOCK: tl.constexpr):
    cols = tl.arange(0, BLOCK)
    mask = cols < n_cols
    w = tl.load(w_ptr + cols, mask)
    for row in range(tl.program_id(0), n_rows, tl.num_programs(0)):
        x = tl.load(x_ptr + row * n_cols + cols, mask, other=0.0)
        rstd = tl.rsqrt(tl.sum(x * x) / n_cols + eps)
        tl.store(rstd_ptr + row, rstd)
        tl.store(y_ptr + row * n_cols + cols, x * rstd * w, mask)


@triton.jit
def rms_norm_bwd_kernel(
    dy_ptr, x_ptr, w_ptr, rstd_ptr, dx_ptr, dw_ptr, n_rows, n_cols, BLOCK: tl.constexpr
):
    cols = tl.arange(0, BLOCK)
    mask = cols < n_cols
    w = tl.load(w_ptr + cols, mask, other=0.0)
    dw = tl.zeros((BLOCK,), tl.float32)
    for row in range(tl.program_id(0), n_rows, tl.num_programs(0)):
        offsets, rstd = row * n_cols + cols, tl.load(rstd_ptr + row)
        xhat = tl.load(x_ptr + offsets, mask, other=0.0) * rstd
        dy = tl.load(dy_ptr + offsets, mask, other=0.0)
        dw += dy * xhat
        c = tl.sum(xhat * w * dy) / n_cols
        tl.store(dx_ptr + offsets, (w * dy - xhat * c) * rstd, mask)
    tl.atomic_add(dw_ptr + cols, dw, mask)


# %%
def vector_cores():
    utils = triton.runtime.driver.active.utils
    device = torch.npu.current_device()
    return utils.get_device_properties(device)["num_vectorcore"]


def grid(pieces):
    return (min(pieces, vector_cores()),)


def soft_cap_fwd(x, cap):
    y, n = torch.empty_like(x), x.numel()
    soft_cap_fwd_kernel[grid(triton.cdiv(n, 4096))](x, y, cap, n, 4096)
    return y


def soft_cap_bwd(dy, y, cap):
    dx, n = torch.empty_like(y), y.numel()
    soft_cap_bwd_kernel[grid(triton.cdiv(n, 4096))](dy, y, dx, cap, n, 4096)
    return dx


def rms_norm_fwd(x, w, eps):
    n_rows, n_cols = x.shape
    y, rstd = torch.empty_like(x), x.new_empty(n_rows)
    sizes = n_rows, n_cols, triton.next_power_of_2(n_cols)
    rms_norm_fwd_kernel[grid(n_rows)](x, w, y, rstd, eps, *sizes)
    return y, rstd


def rms_norm_bwd(dy, x, w, rstd):
    n_rows, n_cols = x.shape
    dx, dw = torch.empty_like(x), torch.zeros_like(w)
    sizes = n_rows, n_cols, triton.next_power_of_2(n_cols)
    rms_norm_bwd_kernel[grid(n_rows)](dy, x, w, rstd, dx, dw, *sizes)
    return dx, dw


# %%
class SoftCap(nn.Module):
    def __init__(self, cap):
        super().__init__()
        self.cap = cap

    def forward(self, x):
        return self.cap * torch.tanh(x / self.cap)


def build(weights, eps, caps):
    blocks = []
    for w, each_eps, cap in zip(weights, eps, caps, strict=True):
        norm = nn.RMSNorm(len(w), each_eps, device=w.device)
        norm.weight = nn.Parameter(w)
        blocks.append(nn.Sequential(norm, SoftCap(cap)))
    return nn.Sequential(*blocks)


# %%
class SoftCapFunction(torch.autograd.Function):
    # Your code here. Lines in ours: 11.
    pass


class RMSNormFunction(torch.autograd.Function):
    # Your code here. Lines in ours: 10.
    pass


# %%
class SwappedSoftCap(nn.Module):
    # Your code here. Lines in ours: 5.
    pass


class SwappedNorm(nn.Module):
    # Your code here. Lines in ours: 6.
    pass


def swap(model):
    # Your code here. Lines in ours: 5.
    pass


# %%
def swap_modules(x, dy, w1, w2, eps, caps):
    model = build([w1, w2], eps, caps)
    before = dict(model.named_parameters())
    swap(model)
    after = dict(model.named_parameters())
    if before.keys() != after.keys() or any(after[name] is not before[name] for name in before):
        raise ValueError(f"The model must keep its parameters {list(before)}.")
    x = x.detach().requires_grad_()
    y = model(x)
    return y.detach(), *torch.autograd.grad(y, [x, *before.values()], dy)
