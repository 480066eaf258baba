# Mutants that the cases pass, and why they may. The reasons are model-labelled.
gelu:
  Programs repeat each other's work, with the same values. Only time is lost:
  - 'maximum: end = n'
  It is within the tolerance in the input's type, and an overflow only takes the sigmoid to its limit:
  - 'narrow: tl.store(out_ptr + offsets, gelu_of(x), mask=mask)'
silu_in_place:
  It is within the tolerance in the input's type, and an overflow only takes the sigmoid to its limit:
  - 'narrow: x = tl.load(x_ptr + offsets, mask=mask)'
swiglu:
  A float32 operand widens it before any arithmetic:
  - 'narrow: up = tl.load(gate_ptrs + n_cols, mask=mask)'
