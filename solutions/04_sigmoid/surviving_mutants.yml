# Mutants that the cases pass, and why each is no wrong answer. The reasons are model-labelled.
gelu:
  Programs repeat each other's work, with the same values. Only time is lost:
  - 'maximum: end = n'
  It adds a rounding or two, which the tolerance allows, and nothing can overflow:
  - 'narrow: tl.store(out_ptr + offsets, gelu_of(x), mask=mask)'
silu_in_place:
  It adds a rounding or two, which the tolerance allows, and nothing can overflow:
  - 'narrow: x = tl.load(x_ptr + offsets, mask=mask)'
swiglu:
  It adds a rounding or two, which the tolerance allows, and nothing can overflow:
  - 'narrow: gate = tl.load(gate_ptrs, mask=mask)'
  A float32 operand widens it before any arithmetic:
  - 'narrow: up = tl.load(gate_ptrs + n_cols, mask=mask)'
