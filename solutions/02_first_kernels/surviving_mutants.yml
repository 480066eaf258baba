# Mutants that the cases pass, and why each is no wrong answer. The reasons are model-labelled.
long_row_sum:
  It visits more, and the mask drops it all. Only time is lost:
  - 'stride: for start in range(0, x_stride, BLOCK_SIZE):'
  A float32 operand widens it before any arithmetic:
  - 'narrow: partial += x'
  The compiler refuses a loop that changes a variable's type, so the whole check fails it:
  - 'narrow: partial = tl.zeros([BLOCK_SIZE], dtype=tl.float16)'
