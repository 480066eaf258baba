# Mutants that the cases pass, and why they may. The reasons are model-labelled.
ragged_rows:
  Programs repeat each other's work, with the same values. Only time is lost:
  - 'term: step = tl.num_programs(0)'
  - 'term: step = BLOCK_M'
  The tile is as wide as the row:
  - 'mask: mask = rows < n_rows'
  - 'compare: mask = (rows < n_rows) & (cols <= n_cols)'
  - 'fill: x = tl.load(x_ptr + offsets, mask=mask).to(tl.float32)'
  - 'fill: x = tl.load(x_ptr + offsets, mask=mask, other=1.0).to(tl.float32)'
  It is nearer to the reference than ours:
  - 'epsilon: scale = 1.0 / (tl.sqrt(tl.sum(x * x, axis=1)) + 1e-12)'
short_list:
  A float32 operand widens it before any arithmetic:
  - 'narrow: z = x * scale.to(tl.float32)'
  - 'narrow: z = x.to(tl.float32) * scale'
