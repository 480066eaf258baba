# Mutants that the cases pass, and why they may. The reasons are model-labelled.
row_variance:
  Programs repeat each other's work, with the same values. Only time is lost:
  - 'term: step = tl.num_programs(0)'
  - 'term: step = BLOCK_M'
  The filled lanes never reach a result:
  - 'fill: x = tl.load(x_ptr + offsets, mask=rows[:, None] < n_rows)'
  - 'fill: x = tl.load(x_ptr + offsets, mask=rows[:, None] < n_rows, other=1.0)'
running_peak:
  Programs repeat each other's work, with the same values. Only time is lost:
  - 'term: step = BLOCK_SIZE'
  A float32 operand widens it before any arithmetic:
  - 'narrow: x = tl.load(x_ptr + offsets, mask=offsets < n, other=0.0)'
rope_cache:
  A float32 operand widens it before any arithmetic:
  - 'narrow: a = tl.load(src_ptr + low)'
  - 'narrow: b = tl.load(src_ptr + low + D // 2)'
