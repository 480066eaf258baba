import torch
import triton
import triton.language as tl


@triton.jit
def delay_kernel(x_ptr, out_ptr, n, lag, BLOCK_SIZE: tl.constexpr):
    row = tl.program_id(0) * n
    for start in range(0, n, BLOCK_SIZE):
        at = start + tl.arange(0, BLOCK_SIZE)
        source = at - lag
        inside = (source >= 0) & (at < n)
        x = tl.load(x_ptr + row + source, mask=inside, other=0.0)
        tl.store(out_ptr + row + at, x, mask=at < n)


def delay(x, lag, BLOCK_SIZE=4096):
    channels, n = x.shape
    out = torch.empty_like(x)
    delay_kernel[(channels,)](x, out, n, lag, BLOCK_SIZE)
    return out
