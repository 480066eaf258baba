# Mutants that the cases pass, and why each is no wrong answer. The reasons are model-labelled.
head_gate:
  Programs repeat each other's work, with the same values. Only time is lost:
  - 'term: step = tl.num_programs(0)'
  - 'term: step = BLOCK_M'
  It adds a rounding or two, which the tolerance allows, and nothing can overflow:
  - 'narrow: gate = tl.load(gate_ptr + rows, mask=rows < n_rows)'
  A float32 operand widens it before any arithmetic:
  - 'narrow: x = tl.load(x_ptr + offsets, mask=mask)'
bias_grad:
  The compiler refuses a loop that changes a variable's type, so the whole check fails it:
  - 'narrow: partial = tl.zeros((BLOCK_N,), tl.float16)'
  The filled lanes never reach a result:
  - 'fill: dy = tl.load(dy_ptr + row * n_cols + cols, mask=mask)'
  - 'fill: dy = tl.load(dy_ptr + row * n_cols + cols, mask=mask, other=1.0)'
  A float32 operand widens it before any arithmetic:
  - 'narrow: partial += dy'
codebook:
  The filled lanes never reach a result:
  - 'fill: codes = tl.load(codes_ptr + row * n_cols + cols, mask=mask)'
