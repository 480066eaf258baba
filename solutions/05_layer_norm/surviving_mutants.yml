# Mutants that the cases pass, and why they may. The reasons are model-labelled.
partial_rms_norm:
  A float32 operand widens it before any arithmetic:
  - 'narrow: w = tl.load(w_ptr + cols, mask=mask)'
  The comparison is exact in integers too. Only time is lost:
  - 'narrow: used = cols < n_used'
  The filled lanes never reach a result:
  - 'fill: x = tl.load(x_ptr + offsets, mask=mask).to(tl.float32)'
  - 'fill: x = tl.load(x_ptr + offsets, mask=mask, other=1.0).to(tl.float32)'
head_rms_norm:
  A float32 operand widens it before any arithmetic:
  - 'narrow: y = x * tl.rsqrt(mean_square + eps) * w'
add_rms_norm:
  A float32 operand widens it before any arithmetic:
  - 'narrow: w = tl.load(w_ptr + cols, mask=cols < N_COLS)'
  - 'narrow: h = tl.load(x_ptr + offsets, mask=mask, other=0.0)'
  - 'narrow: h += tl.load(res_ptr + offsets, mask=mask, other=0.0)'
  Programs repeat each other's work, with the same values. Only time is lost:
  - 'term: step = tl.num_programs(0)'
  - 'term: step = BLOCK_M'
