# Mutants that the cases pass, and why they may. The reasons are model-labelled.
logsumexp:
  The fill is below every value that the task allows:
  - 'fill: LOWEST = tl.constexpr(-1000000000.0)'
  - 'narrow: LOWEST = tl.constexpr(torch.finfo(torch.float16).min)'
  - 'fill: x = tl.load(row_ptr + cols, mask=cols < n_cols, other=-1000000000.0)'
  The first rescaling multiplies it by zero:
  - 'fill: l_i = 1.0'
  A float32 operand widens it before any arithmetic:
  - 'narrow: x = x'
cross_entropy:
  The fill is below every value that the task allows:
  - 'fill: LOWEST = tl.constexpr(-1000000000.0)'
  - 'narrow: LOWEST = tl.constexpr(torch.finfo(torch.float16).min)'
  - 'fill: x = tl.load(row_ptr + cols, mask=cols < n_cols, other=-1000000000.0)'
  A float32 operand widens it before any arithmetic:
  - 'narrow: return x'
  - 'narrow: loss = m_i - tl.load(row_ptr + label) + tl.log(l_i)'
  The first rescaling multiplies it by zero:
  - 'fill: l_i = 1.0'
  No label is -1:
  - 'compare: if label >= 0 - 1:'
split_softmax:
  A float32 operand widens it before any arithmetic:
  - 'narrow: return (offsets, x)'
  Its weight is zero there:
  - 'fill: sums = tl.load(sums_ptr + pieces, mask=mask, other=1.0)'
