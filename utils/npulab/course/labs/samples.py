"""Data for specs, of the kinds that plain `torch.randn` never draws."""

from typing import Any

import torch

# Every usual tile divides this: a power of two up to 16,384, or three times one.
WHOLE_TILES = 49_152
# The same, and 40 or 48 cores get equal shares of it, each a multiple of 2048.
WHOLE_SHARES = 491_520


def with_gaps(x: Any, gap: int) -> Any:
    """The same matrix, as a window of one whose rows are `gap` elements longer."""
    rows, cols = x.shape
    return x.new_zeros(rows, cols + gap)[:, :cols].copy_(x)


def rows_of_size(*shape: int, size: float = 1.0) -> Any:
    """Normal values times `size`. If that is small the last row is zero, as padding is."""
    x = size * torch.randn(shape)
    if size < 1 < len(x):
        x[-1] = 0
    return x


def hard_logits(rows: int, cols: int) -> Any:
    """Each of eight rows in turn breaks an online softmax in another way."""
    x, at = torch.randn(rows, cols), torch.arange(cols)
    # The order shifts, or a program that steps by 40 or 48 rows would meet only one kind.
    kind = (torch.arange(rows) + torch.arange(rows) // 8) % 8
    x[kind == 1] = 30 * x[kind == 1] + 100
    x[kind == 2] = -900
    x[kind == 3] += torch.linspace(0, 8, cols)
    x[kind == 4, :-5] = -torch.inf
    x[kind == 5] += 900 - torch.linspace(-1800, 1800, cols).abs()
    x[kind == 6, 5:] = -torch.inf
    # All the weight lies at the ends of the row and of its tiles, so none can be left out.
    x[kind == 7] = -40.0 * (((at + 1) % 512 > 1) & (at < cols - 1))
    return x


def factors(M: int, K: int, N: int, data: str = "normal") -> tuple[Any, Any]:
    """Two matrices to multiply.

    "large": every product is beyond float16. "cancelling": the running sum along K is, until the
    last term takes it back. The numbers are so round that float32 adds them exactly, in any order.
    """
    if data == "normal":
        return torch.randn(M, K), torch.randn(K, N) / K**0.5
    if data == "large":
        return 1e5 * (1 + torch.rand(M, K)), 1 + torch.rand(K, N)
    a, b = torch.randint(-1, 2, (M, K)).float(), torch.randint(-4, 5, (K, N)) / 16
    a[:, 0], a[:, -1], b[0], b[-1] = 256, 256, 512, -512
    return a, b


def spread_scores(q: Any, k: Any) -> None:
    """Moves attention's scores to about -300, and lifts a few keys by 200.

    For a third of the queries those are the first, the last and some between; for another third,
    one late key. Both are [..., tokens or heads, D]. Rounding `q` does not change which keys win.
    """
    unit = q.shape[-1] ** 0.5 / 32
    q[..., 0], k[..., 0] = 32, round(-300 * unit)
    q[..., 1:3], k[..., 1:3] = 0, 0
    q[..., ::3, 1] = q[..., 1::3, 2] = 32
    k[..., ::700, 1] = k[..., -1, 1] = k[..., 2 * k.shape[-2] // 3, 2] = round(200 * unit)
