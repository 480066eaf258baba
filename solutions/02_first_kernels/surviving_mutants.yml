# Mutants that the cases pass, and why they may. The reasons are model-labelled.
long_row_sum:
  A row's stride is at least its length, and the mask drops the rest. Only time is lost:
  - 'stride: for start in range(0, x_stride, BLOCK_SIZE):'
  A float32 operand widens it before any arithmetic:
  - 'narrow: partial += x'
