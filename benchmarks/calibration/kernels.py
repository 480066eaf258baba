"""Kernels written from the descriptions of the published timings. They are timed, never run."""

import triton
import triton.language as tl


@triton.jit
def _multiply(a, b):
    return a * b


@triton.jit
def _fold(total, tile, HOW: tl.constexpr):
    # By default today's compiler adds selects to skip NaN, and the published tiles overflow UB.
    if HOW == "max":
        total = tl.maximum(total, tile, tl.PropagateNan.ALL)
    elif HOW == "min":
        total = tl.minimum(total, tile, tl.PropagateNan.ALL)
    elif HOW == "product":
        total = total * tile
    else:
        total = total + tile
    return total


@triton.jit
def reduce_rows(
    x, out, rows, columns, stride, HOW: tl.constexpr, NEUTRAL: tl.constexpr,
    BLOCK_SIZE_M: tl.constexpr, BLOCK_SIZE_N: tl.constexpr,
):  # fmt: skip
    row = tl.program_id(0) * BLOCK_SIZE_M + tl.arange(0, BLOCK_SIZE_M)
    total = tl.full((BLOCK_SIZE_M, BLOCK_SIZE_N), NEUTRAL, tl.float32)
    for start in range(0, columns, BLOCK_SIZE_N):
        column = start + tl.arange(0, BLOCK_SIZE_N)
        inside = (row[:, None] < rows) & (column[None, :] < columns)
        tile = tl.load(x + row[:, None] * stride + column[None, :], inside, NEUTRAL)
        total = _fold(total, tile, HOW)
    if HOW == "max":
        result = tl.max(total, 1)
    elif HOW == "min":
        result = tl.min(total, 1)
    else:
        result = tl.sum(total, 1)
    tl.store(out + row, result, row < rows)


@triton.jit
def reduce_columns(
    x, out, rows, columns, stride, HOW: tl.constexpr, NEUTRAL: tl.constexpr,
    BLOCK_SIZE_M: tl.constexpr, BLOCK_SIZE_N: tl.constexpr,
):  # fmt: skip
    column = tl.program_id(0) * BLOCK_SIZE_N + tl.arange(0, BLOCK_SIZE_N)
    total = tl.full((BLOCK_SIZE_M, BLOCK_SIZE_N), NEUTRAL, tl.float32)
    for start in range(0, rows, BLOCK_SIZE_M):
        row = start + tl.arange(0, BLOCK_SIZE_M)
        inside = (row[:, None] < rows) & (column[None, :] < columns)
        tile = tl.load(x + row[:, None] * stride + column[None, :], inside, NEUTRAL)
        total = _fold(total, tile, HOW)
    result = tl.reduce(total, 0, _multiply) if HOW == "product" else tl.sum(total, 0) / rows
    tl.store(out + column, result, column < columns)


@triton.jit
def atomic_minimum(x, out, count, BLOCK_SIZE: tl.constexpr):
    index = tl.program_id(0) * BLOCK_SIZE + tl.arange(0, BLOCK_SIZE)
    tl.atomic_min(out, tl.min(tl.load(x + index, index < count, float("inf")), 0))


@triton.jit
def swiglu_backward(
    x, weight, grad, product, grad_x, row_sums, rows, columns, stride,
    BLOCK_SIZE_BM: tl.constexpr, SUB_BLOCK_SIZE_BM: tl.constexpr, BLOCK_SIZE_N: tl.constexpr,
):  # fmt: skip
    for first in range(0, BLOCK_SIZE_BM, SUB_BLOCK_SIZE_BM):
        row = tl.program_id(0) * BLOCK_SIZE_BM + first + tl.arange(0, SUB_BLOCK_SIZE_BM)
        total = tl.zeros((SUB_BLOCK_SIZE_BM,), tl.float32)
        for start in range(0, columns, BLOCK_SIZE_N):
            column = start + tl.arange(0, BLOCK_SIZE_N)
            index = row[:, None] * stride + column[None, :]
            inside = (row[:, None] < rows) & (column[None, :] < columns)
            xs = tl.load(x + index, inside, 0.0)
            weights = tl.load(weight + index, inside, 0.0)
            grads = tl.load(grad + index, inside, 0.0)
            tl.store(product + index, xs * weights, inside)
            tl.store(grad_x + index, weights * grads, inside)
            total += tl.sum(xs * grads, 1)
        tl.store(row_sums + row, total, row < rows)


@triton.jit
def subtract_column(
    a, b, out, rows, columns, NUM_BLOCKS: tl.constexpr, SUB_M: tl.constexpr, BLOCK_N: tl.constexpr
):
    share = tl.cdiv(rows, NUM_BLOCKS)
    begin = tl.program_id(0) * share
    end = tl.minimum(begin + share, rows)
    for first in range(begin, end, SUB_M):
        row = first + tl.arange(0, SUB_M)
        for start in range(0, columns, BLOCK_N):
            column = start + tl.arange(0, BLOCK_N)
            index = row[:, None] * columns + column[None, :]
            inside = (row[:, None] < end) & (column[None, :] < columns)
            tile = tl.load(a + index, inside, 0.0)
            offsets = tl.load(b + row[:, None], row[:, None] < end, 0.0)
            tl.store(out + index, tile - offsets, inside)


@triton.jit
def divide_by_row(
    x, divisor, out, rows, columns, stride,
    NUM_CORES: tl.constexpr, SUB_B: tl.constexpr, SUB_HW: tl.constexpr,
):  # fmt: skip
    share = tl.cdiv(rows, NUM_CORES)
    begin = tl.program_id(0) * share
    end = tl.minimum(begin + share, rows)
    for first in range(begin, end, SUB_B):
        row = first + tl.arange(0, SUB_B)
        for start in range(0, columns, SUB_HW):
            column = start + tl.arange(0, SUB_HW)
            index = row[:, None] * stride + column[None, :]
            inside = (row[:, None] < end) & (column[None, :] < columns)
            divisors = tl.load(divisor + column, column < columns, 1.0)
            tl.store(out + index, tl.load(x + index, inside, 0.0) / divisors[None, :], inside)


@triton.jit
def _elu_tile(x_ptr, out, index, inside, alpha, scale, input_scale):
    x = tl.load(x_ptr + index, inside, 0.0)
    zero = x * 0.0
    alphas = (zero + alpha).to(tl.bfloat16)
    scales = (zero + scale).to(tl.bfloat16)
    input_scales = (zero + input_scale).to(tl.bfloat16)
    tl.store(out + index, (input_scales * x).to(tl.bfloat16), inside)
    grown = tl.exp(tl.load(out + index, inside, 0.0).to(tl.float32)).to(tl.bfloat16)
    below = (grown - 1.0).to(tl.bfloat16)
    both = (alphas * scales).to(tl.bfloat16)
    positive = (scales * x).to(tl.bfloat16)
    tl.store(out + index, tl.where(x > 0, positive, (both * below).to(tl.bfloat16)), inside)


@triton.jit
def elu(x, out, count, alpha, scale, input_scale, BLOCK: tl.constexpr, LOOP_TILES: tl.constexpr):
    for tile in range(LOOP_TILES):
        index = (tl.program_id(0) * LOOP_TILES + tile) * BLOCK + tl.arange(0, BLOCK)
        _elu_tile(x, out, index, index < count, alpha, scale, input_scale)


@triton.jit
def persistent_elu(
    x, out, count, alpha, scale, input_scale,
    BLOCK: tl.constexpr, NUM_BLOCKS: tl.constexpr, MAX_ITERS: tl.constexpr,
):  # fmt: skip
    for turn in range(MAX_ITERS):
        tile = tl.program_id(0) + turn * NUM_BLOCKS
        index = tile * BLOCK + tl.arange(0, BLOCK)
        inside = (index < count) & (tile < tl.cdiv(count, BLOCK))
        _elu_tile(x, out, index, inside, alpha, scale, input_scale)


@triton.jit
def add(x, y, out, count, BLOCK: tl.constexpr):
    index = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = index < count
    tl.store(out + index, tl.load(x + index, inside, 0.0) + tl.load(y + index, inside, 0.0), inside)


@triton.jit
def softmax(x, out, stride, width, BLOCK: tl.constexpr):
    column = tl.arange(0, BLOCK)
    index = tl.program_id(0) * stride + column
    row = tl.load(x + index, column < width, float("-inf"))
    grown = tl.exp(row - tl.max(row, 0))
    tl.store(out + index, grown / tl.sum(grown, 0), column < width)


@triton.jit
def multiply_add_chain(
    a, a_out, b, b_out, a_count, b_count,
    SEED_BARRIER: tl.constexpr, BLOCK_A: tl.constexpr, BLOCK_B: tl.constexpr, NITER: tl.constexpr,
):  # fmt: skip
    copied = tl.program_id(0) * BLOCK_A + tl.arange(0, BLOCK_A)
    tl.store(a_out + copied, tl.load(a + copied, copied < a_count, 0.0), copied < a_count)
    if SEED_BARRIER:
        tl.debug_barrier()
    index = tl.program_id(0) * BLOCK_B + tl.arange(0, BLOCK_B)
    value = tl.load(b + index, index < b_count, 0.0)
    for _ in range(NITER):
        value = value * 1.0001 + 0.0001
    tl.store(b_out + index, value, index < b_count)


@triton.jit
def normalise(
    x, out, means, rstds, x_stride, out_stride, width, epsilon,
    COMPARE_AS: tl.constexpr, BLOCK_M: tl.constexpr, BLOCK_N: tl.constexpr,
):  # fmt: skip
    row, column = tl.program_id(0), tl.arange(0, BLOCK_N)
    values = tl.load(x + row * x_stride + column, column < width, 0.0).to(tl.float32)
    mean = tl.sum(values, 0) / width
    tl.store(means + row, mean)
    centred = tl.where(column.to(COMPARE_AS) < width, values - mean, 0.0)
    rstd = 1 / tl.sqrt(tl.sum(centred * centred, 0) / width + epsilon)
    tl.store(rstds + row, rstd)
    tl.store(out + row * out_stride + column, (values - mean) * rstd, column < width)


@triton.jit
def layer_norm(
    x, out, weight, bias, means, rstds, stride, width, epsilon,
    COMPARE_AS: tl.constexpr, BLOCK_SIZE: tl.constexpr,
):  # fmt: skip
    row = tl.program_id(0)
    total = tl.zeros((BLOCK_SIZE,), tl.float32)
    for start in range(0, width, BLOCK_SIZE):
        column = start + tl.arange(0, BLOCK_SIZE)
        total += tl.load(x + row * stride + column, column < width, 0.0).to(tl.float32)
    mean = tl.sum(total, 0) / width
    squares = tl.zeros((BLOCK_SIZE,), tl.float32)
    for start in range(0, width, BLOCK_SIZE):
        column = start + tl.arange(0, BLOCK_SIZE)
        values = tl.load(x + row * stride + column, column < width, 0.0).to(tl.float32)
        centred = tl.where(column.to(COMPARE_AS) < width, values - mean, 0.0)
        squares += centred * centred
    rstd = 1 / tl.sqrt(tl.sum(squares, 0) / width + epsilon)
    tl.store(means + row, mean)
    tl.store(rstds + row, rstd)
    for start in range(0, width, BLOCK_SIZE):
        column = start + tl.arange(0, BLOCK_SIZE)
        scales = tl.load(weight + column, column < width)
        shifts = tl.load(bias + column, column < width)
        values = tl.load(x + row * stride + column, column < width, 0.0).to(tl.float32)
        result = (values - mean) * rstd * scales + shifts
        tl.store(out + row * stride + column, result, column < width)


@triton.jit
def multiply_add(
    a, b, out, batch_size: tl.constexpr, hidden_size: tl.constexpr,
    BLOCK_SIZE: tl.constexpr, factor: tl.constexpr,
):  # fmt: skip
    column = tl.arange(0, BLOCK_SIZE)
    inside = column < hidden_size
    index = tl.program_id(0) * hidden_size + column
    for row in range(tl.program_id(0), batch_size, tl.num_programs(0)):
        result = tl.load(a + index, inside, 0.0) * factor + tl.load(b + index, inside, 0.0)
        tl.store(out + row * hidden_size + column, result, inside)
        index += tl.num_programs(0) * hidden_size


@triton.jit
def int8_matmul(
    a, b, out, SIZE: tl.constexpr,
    BLOCK_M: tl.constexpr, BLOCK_N: tl.constexpr, BLOCK_K: tl.constexpr,
):  # fmt: skip
    """Persistent. K is the last axis of both operands."""
    tiles = (SIZE // BLOCK_M) * (SIZE // BLOCK_N)
    for tile in range(tl.program_id(0), tiles, tl.num_programs(0)):
        m = (tile // (SIZE // BLOCK_N) * BLOCK_M + tl.arange(0, BLOCK_M))[:, None]
        n = tile % (SIZE // BLOCK_N) * BLOCK_N + tl.arange(0, BLOCK_N)
        sums = tl.zeros((BLOCK_M, BLOCK_N), tl.int32)
        for first in range(0, SIZE, BLOCK_K):
            k = (first + tl.arange(0, BLOCK_K))[None, :]
            a_tile = tl.load(a + m * SIZE + k)
            sums = tl.dot(a_tile, tl.trans(tl.load(b + n[:, None] * SIZE + k)), sums)
        tl.store(out + m * SIZE + n[None, :], sums.to(tl.float32).to(tl.float16))


@triton.jit
def _head_tile(start, token, tokens, token_stride, size, BLOCK_D: tl.constexpr):
    lane = tl.arange(0, BLOCK_D)[None, :]
    return start + token[:, None] * token_stride + lane, (token[:, None] < tokens) & (lane < size)


@triton.jit
def grouped_attention(
    q, k, v, out, q_batch, q_token, q_head, k_batch, k_token, k_head, v_batch, v_token, v_head,
    out_batch, out_token, out_head, queries, keys, size, heads, sharing, scale,
    BLOCK_M: tl.constexpr, BLOCK_N: tl.constexpr, BLOCK_D: tl.constexpr,
    TERMS: tl.constexpr, IS_CAUSAL: tl.constexpr,
):  # fmt: skip
    """Online softmax. The weights are a sum of TERMS narrow numbers, each with its own product."""
    b, h = tl.program_id(1) // heads, tl.program_id(1) % heads
    query = tl.program_id(0) * BLOCK_M + tl.arange(0, BLOCK_M)
    where, inside = _head_tile(q + b * q_batch + h * q_head, query, queries, q_token, size, BLOCK_D)
    q_tile = tl.load(where, inside, 0.0)
    k += b * k_batch + h // sharing * k_head
    v += b * v_batch + h // sharing * v_head
    highest = tl.full((BLOCK_M,), float("-inf"), tl.float32)
    weights, sums = tl.zeros((BLOCK_M,), tl.float32), tl.zeros((BLOCK_M, BLOCK_D), tl.float32)
    stop = keys
    if IS_CAUSAL:
        stop = tl.minimum(keys, (tl.program_id(0) + 1) * BLOCK_M + keys - queries)
    for first in range(0, stop, BLOCK_N):
        key = first + tl.arange(0, BLOCK_N)
        k_at, k_inside = _head_tile(k, key, keys, k_token, size, BLOCK_D)
        scores = scale * tl.dot(q_tile, tl.trans(tl.load(k_at, k_inside, 0.0)))
        if IS_CAUSAL:
            seen = key[None, :] <= query[:, None] + (keys - queries)
            scores = tl.where(seen, scores, float("-inf"))
        scores = tl.where(key[None, :] < keys, scores, float("-inf"))
        higher = tl.maximum(highest, tl.max(scores, 1))
        higher = tl.where(higher > float("-inf"), higher, 0.0)
        kept, left = tl.exp2(highest - higher), tl.exp2(scores - higher[:, None])
        weights, highest = weights * kept + tl.sum(left, 1), higher
        v_at, v_inside = _head_tile(v, key, keys, v_token, size, BLOCK_D)
        v_tile = tl.load(v_at, v_inside, 0.0)
        term = left.to(v_tile.dtype)
        sums = sums * kept[:, None] + tl.dot(term, v_tile)
        for power in tl.static_range(1, TERMS):
            left = (left - term.to(tl.float32)) * 2048.0
            term = left.to(v_tile.dtype)
            sums += tl.dot(term, v_tile) * (1.0 / 2048**power)
    result = tl.where(
        weights[:, None] > 0, sums / tl.where(weights > 0, weights, 1.0)[:, None], 0.0
    )
    out += b * out_batch + h * out_head
    where, inside = _head_tile(out, query, queries, out_token, size, BLOCK_D)
    tl.store(where, result.to(out.dtype.element_ty), inside)
