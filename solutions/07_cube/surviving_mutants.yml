# Mutants that the cases pass, and why they may. The reasons are model-labelled.
narrow_matmul:
  The other factor is zero there:
  - 'fill: a = tl.load(a_ptr + rows * K + ks[None, :], mask=a_mask, other=1.0)'
  - 'fill: b = tl.load(b_ptr + ks[:, None] * N + cols, mask=b_mask, other=1.0)'
fused_linear:
  A float32 operand widens it before any arithmetic:
  - 'narrow: acc += tl.load(bias_ptr + cols, mask=cols < N, other=0.0)'
  The filled lanes never reach a result:
  - 'fill: acc += tl.load(bias_ptr + cols, mask=cols < N).to(tl.float32)'
  - 'fill: acc += tl.load(bias_ptr + cols, mask=cols < N, other=1.0).to(tl.float32)'
  The other factor is zero there:
  - 'fill: x = tl.load(x_ptr + rows * K + ks[None, :], mask=x_mask, other=1.0)'
  - 'fill: w = tl.load(w_ptr + ks[:, None] * N + cols, mask=w_mask, other=1.0)'
