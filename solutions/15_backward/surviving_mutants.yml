# Mutants that the cases pass, and why they may. The reasons are model-labelled.
swiglu_backward:
  A float32 operand widens it before any arithmetic:
  - 'narrow: up = tl.load(x_ptr + offsets + n_cols, mask)'
  - 'narrow: dy = tl.load(dy_ptr + row * dy_row_stride + cols, mask)'
layer_norm_backward:
  A float32 operand widens it before any arithmetic:
  - 'narrow: x = tl.load(x_ptr + offsets, mask, other=0.0)'
  '`dy` is zero there, and so is every term of a sum':
  - 'fill: w = tl.load(w_ptr + cols, cols < N_COLS, other=1.0)'
  - 'fill: mean = tl.load(mean_ptr + rows, rows < end, other=1.0)[:, None]'
  - 'fill: rstd = tl.load(rstd_ptr + rows, rows < end, other=1.0)[:, None]'
  - 'fill: x = tl.load(x_ptr + offsets, mask, other=1.0).to(tl.float32)'
swap_modules:
  Programs repeat each other's work, with the same values. Only time is lost:
  - 'term: for first in range(tl.program_id(0) * BLOCK, n, BLOCK):'
  - 'term: for first in range(tl.program_id(0) * BLOCK, n, BLOCK): (2)'
  The other factor is zero there, or the lane is not stored:
  - 'fill: w = tl.load(w_ptr + cols, mask, other=1.0)'
  - 'fill: dy = tl.load(dy_ptr + offsets, mask, other=1.0)'
  - 'fill: xhat = tl.load(x_ptr + offsets, mask, other=1.0) * rstd'
