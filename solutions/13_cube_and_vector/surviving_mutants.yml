# Mutants that the cases pass, and why they may. The reasons are model-labelled.
flash_loop:
  The filled lanes never reach a result:
  - 'fill: q = tl.load(q_ptr + q_offsets, mask=offs_m[:, None] < n_q)'
  - 'fill: k = tl.load(k_ptr + kv_offsets, mask=offs_n[:, None] < end)'
  - 'fill: q = tl.load(q_ptr + q_offsets, mask=offs_m[:, None] < n_q, other=1.0)'
  - 'fill: k = tl.load(k_ptr + kv_offsets, mask=offs_n[:, None] < end, other=1.0)'
  The first rescaling multiplies it by zero:
  - 'fill: acc = tl.zeros((BLOCK_M, D), tl.float32) + 1'
  - 'fill: l_i = tl.zeros((BLOCK_M,), tl.float32) + 1'
  It visits more, and the mask drops it all. Only time is lost:
  - 'maximum: end = n_k'
  - 'term: end = tl.minimum(start_m + BLOCK_M + n_k, n_k)'
  The comparison is exact in integers too. Only time is lost:
  - 'narrow: last_seen = (offs_m + n_k - n_q)[:, None]'
  - 'narrow: s = tl.where(offs_n[None, :] <= last_seen, s, float(''-inf''))'
  The fill is below every value that the task allows:
  - 'fill: m_i = tl.full((BLOCK_M,), -1000000000.0, tl.float32)'
  - 'fill: s = tl.where(offs_n.to(tl.float32)[None, :] <= last_seen, s, -1000000000.0)'
  Its weight is zero there:
  - 'fill: v = tl.load(v_ptr + kv_offsets, mask=offs_n[:, None] < end, other=1.0)'
  The task fixes this size:
  - 'hard-coded: D = 64'
linear_attention:
  The values are small whole numbers, exact in either type:
  - 'narrow: o_i = tl.arange(0, BT)'
  - 'narrow: o_i = tl.arange(0, BT).to(tl.float16)'
  One program takes all the columns, so `i_v` is 0:
  - 'term: o_v = i_h * n * D + tl.arange(0, BV)[None, :]'
  - 'term: o_v = i_h * n * D + i_v + tl.arange(0, BV)[None, :]'
  The filled lanes never reach a result:
  - 'fill: b_q = tl.load(q_ptr + o_t * D + o_k, mask=o_t < n)'
  - 'fill: b_q = tl.load(q_ptr + o_t * D + o_k, mask=o_t < n, other=1.0)'
  The causal mask drops those tokens, and the last chunk's state is not used:
  - 'fill: b_k = tl.load(k_ptr + o_t * D + o_k, mask=o_t < n)'
  - 'fill: b_k = tl.load(k_ptr + o_t * D + o_k, mask=o_t < n, other=1.0)'
  - 'fill: b_v = tl.load(v_ptr + o_t * D + o_v, mask=o_t < n, other=1.0)'
  The task fixes this size:
  - 'hard-coded: D = 128'
