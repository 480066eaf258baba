# Mutants that the cases pass, and why they may. The reasons are model-labelled.
head_gate:
  Programs repeat each other's work, with the same values. Only time is lost:
  - 'term: step = tl.num_programs(0)'
  - 'term: step = BLOCK_M'
  It is within the tolerance in the input's type, and an overflow only takes the sigmoid to its limit:
  - 'narrow: gate = tl.load(gate_ptr + rows, mask=rows < n_rows)'
  A float32 operand widens it before any arithmetic:
  - 'narrow: x = tl.load(x_ptr + offsets, mask=mask)'
bias_grad:
  The filled lanes never reach a result:
  - 'fill: dy = tl.load(dy_ptr + row * n_cols + cols, mask=mask)'
  - 'fill: dy = tl.load(dy_ptr + row * n_cols + cols, mask=mask, other=1.0)'
  A float32 operand widens it before any arithmetic:
  - 'narrow: partial += dy'
codebook:
  A masked load with no `other` gives 0 on Ascend, a valid index, and those lanes are not stored:
  - 'fill: codes = tl.load(codes_ptr + row * n_cols + cols, mask=mask)'
