# Mutants that the cases pass, and why they may. The reasons are model-labelled.
sliding_window:
  The filled lanes never reach a result:
  - 'fill: q = tl.load(q_ptr + rows * D + dims, mask=rows < n)'
  - 'fill: k = tl.load(k_ptr + offsets, mask=cols[:, None] < end)'
  - 'fill: q = tl.load(q_ptr + rows * D + dims, mask=rows < n, other=1.0)'
  - 'fill: k = tl.load(k_ptr + offsets, mask=cols[:, None] < end, other=1.0)'
  The first rescaling multiplies it by zero:
  - 'fill: acc = tl.zeros((BLOCK_M, D), tl.float32) + 1'
  - 'fill: l_i = tl.zeros((BLOCK_M,), tl.float32) + 1'
  It visits more, and the mask drops it all. Only time is lost:
  - 'maximum: begin = 0'
  - 'maximum: end = n'
  - 'term: begin = tl.maximum(first - window, 0)'
  - 'stride: begin = tl.maximum(first - n + 1, 0)'
  One more rounding a tile, which shows only over more keys than a case can afford:
  - 'narrow: l_i = l_i.to(tl.float16).to(l_i.dtype)'
  The fill is below every value that the task allows:
  - 'fill: m_i = tl.full((BLOCK_M,), -1000000000.0, tl.float32)'
  - 'fill: s = tl.where((age >= 0) & (age < window), s, -1000000000.0)'
  Every query sees a key in its first tile, so the maximum is finite from then on:
  - 'fill: m_i = tl.full((BLOCK_M,), -float(''inf''), tl.float32)'
  The first query sees only itself, whatever its scores:
  - 'half: q = tl.load(q_ptr + rows * D + dims, mask=(rows < n) & (rows >= 1), other=0.0)'
  The comparison is exact in integers too. Only time is lost:
  - 'narrow: age = rows - cols.to(tl.float32)[None, :]'
  - 'narrow: age = rows.to(tl.float32) - cols[None, :]'
  Its weight is zero there:
  - 'fill: v = tl.load(v_ptr + offsets, mask=cols[:, None] < end, other=1.0)'
grouped_query:
  The first rescaling multiplies it by zero:
  - 'fill: acc = tl.zeros((BLOCK_M, D), tl.float32) + 1'
  - 'fill: l_i = tl.zeros((BLOCK_M,), tl.float32) + 1'
  The fill is below every value that the task allows:
  - 'fill: m_i = tl.full((BLOCK_M,), -1000000000.0, tl.float32)'
  - 'fill: s = tl.where(cols.to(tl.float32)[None, :] < n, s, -1000000000.0)'
  Every query sees a key in its first tile, so the maximum is finite from then on:
  - 'fill: m_i = tl.full((BLOCK_M,), -float(''inf''), tl.float32)'
  The filled lanes never reach a result:
  - 'fill: k = tl.load(k_ptr + offsets, mask=cols[:, None] < n)'
  - 'fill: k = tl.load(k_ptr + offsets, mask=cols[:, None] < n, other=1.0)'
  - 'fill: q = tl.load(q_ptr + offsets, mask=rows < group)'
  - 'fill: q = tl.load(q_ptr + offsets, mask=rows < group, other=1.0)'
  Its weight is zero there:
  - 'fill: v = tl.load(v_ptr + offsets, mask=cols[:, None] < n, other=1.0)'
  The comparison is exact in integers too. Only time is lost:
  - 'narrow: s = tl.where(cols[None, :] < n, s, float(''-inf''))'
