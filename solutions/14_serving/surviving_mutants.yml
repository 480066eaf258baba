# Mutants that the cases pass, and why they may. The reasons are model-labelled.
smooth_quant:
  The filled lanes never reach a result:
  - 'fill: x = tl.load(row_ptr + cols, mask=cols < hidden) (2)'
  - 'fill: smooth = tl.load(smooth_ptr + cols, mask=cols < hidden) (2)'
  - 'fill: x = tl.load(row_ptr + cols, mask=cols < hidden, other=1.0) (2)'
  - 'fill: smooth = tl.load(smooth_ptr + cols, mask=cols < hidden, other=1.0) (2)'
  The values are small whole numbers, exact in either type:
  - 'narrow: tl.store(q_ptr + token * hidden + cols, tl.cast(q, tl.float16), mask=cols < hidden)'
  A float32 operand widens it before any arithmetic:
  - 'narrow: y = x * smooth.to(tl.float32)'
  - 'narrow: y = x.to(tl.float32) * smooth'
  - 'narrow: y = x * smooth.to(tl.float32) (2)'
  - 'narrow: y = x.to(tl.float32) * smooth (2)'
  A row's stride is at least its length, and the mask drops the rest. Only time is lost:
  - 'stride: for first in range(0, x_stride, BLOCK):'
  - 'stride: for first in range(0, x_stride, BLOCK): (2)'
  The other factor is zero there:
  - 'fill: x = tl.load(row_ptr + cols, mask=cols < hidden, other=1.0)'
  - 'fill: smooth = tl.load(smooth_ptr + cols, mask=cols < hidden, other=1.0)'
biased_gating:
  The values are small whole numbers, exact in either type:
  - 'narrow: experts = cols'
  - 'narrow: experts = cols.to(tl.float16)'
  - 'narrow: tl.store(ids_ptr + rows * TOP_K + slots, tl.cast(ids.to(tl.int32), tl.float16), mask=mask)'
  - 'narrow: slot = slots.to(tl.float32) == k'
  - 'narrow: slot = (slots.to(tl.float32) == k).to(tl.float16)'
  - 'narrow: slot = (slots == k).to(tl.float32)'
  - 'narrow: slot = (slots.to(tl.float16) == k).to(tl.float32)'
  - 'narrow: ids = ids.to(tl.float16).to(ids.dtype)'
  The filled lanes never reach a result:
  - 'fill: logits = tl.load(logits_ptr + rows * EXPERTS + cols, mask=mask)'
  - 'fill: logits = tl.load(logits_ptr + rows * EXPERTS + cols, mask=mask, other=1.0)'
  The fill is below every value that the task allows:
  - 'fill: keys = tl.where(chosen, -1000000000.0, keys)'
  Programs repeat each other's work, with the same values. Only time is lost:
  - 'term: for first in range(tl.program_id(0) * BLOCK_T, num_tokens, tl.num_programs(0)):'
  - 'term: for first in range(tl.program_id(0) * BLOCK_T, num_tokens, BLOCK_T):'
paged_window:
  The filled lanes never reach a result:
  - 'mask: k = tl.load(k_ptr + offsets)'
  - 'fill: k = tl.load(k_ptr + offsets, mask=lanes[:, None] < end)'
  - 'compare: k = tl.load(k_ptr + offsets, mask=lanes[:, None] <= end, other=0.0)'
  - 'fill: k = tl.load(k_ptr + offsets, mask=lanes[:, None] < end, other=1.0)'
  The fill is below every value that the task allows:
  - 'fill: s = tl.where(visible, tl.dot(q, tl.trans(k)) * scale, -1000000000.0)'
  The values are small whole numbers, exact in either type:
  - 'narrow: visible = (lanes >= first) & (lanes.to(tl.float32) < end)'
  - 'narrow: visible = (lanes.to(tl.float32) >= first) & (lanes < end)'
  - 'narrow: visible = (lanes.to(tl.float16) >= first) & (lanes.to(tl.float32) < end)'
  - 'narrow: visible = (lanes.to(tl.float32) >= first) & (lanes.to(tl.float16) < end)'
  The task fixes this size:
  - 'hard-coded: page = 128'
  The task says that the table is contiguous:
  - 'stride: paged_window_kernel[grid](q, k, v, block_table, seq_lens, sinks, out, block_table.new_empty(block_table.shape).stride(0), window, D ** (-0.5), kv_heads, heads // kv_heads, D, page)'
  One more rounding a tile, which shows only over more keys than a case can afford:
  - 'narrow: l_i = l_i.to(tl.float16).to(l_i.dtype)'
  Its weight is zero there:
  - 'fill: v = tl.load(v_ptr + offsets, mask=lanes[:, None] < end, other=1.0)'
