"""DeBERTa's disentangled attention over sequences packed end to end, with no padding and no mask."""

import math
from collections.abc import Sequence
from itertools import groupby

import torch
from torch import Tensor


def bucket_rows(distances: Tensor, *, buckets: int, window: int) -> Tensor:
    """The row of the position embeddings for each distance: exact when near, logarithmic when far."""
    near = buckets // 2
    size = distances.abs()
    far = (
        torch.ceil(torch.log(size / near) / torch.log(torch.tensor((window - 1) / near)) * (near - 1)) + near
    )
    signed = torch.where(size <= near, distances, far * distances.sign())
    return (signed.long() + buckets).clamp(0, 2 * buckets - 1)


def _by_position(by_distance: Tensor) -> Tensor:
    """View [..., L, 2L] as [..., L, L], taking [i, j] from column j - i + L - 1. Nothing is gathered."""
    length = by_distance.shape[-2]
    flat = by_distance.flatten(-2)[..., length - 1 : -1]
    return flat.unflatten(-1, (length, 2 * length - 1))[..., :length]


class Attention:
    """One layer's attention, with its position projections computed once and laid out by distance."""

    def __init__(self, position_query: Tensor, position_key: Tensor, *, heads: int, window: int) -> None:
        self.heads = heads
        self.window = window
        self.scale = 1 / math.sqrt(3 * position_key.shape[1] // heads)
        distances = torch.arange(1 - window, window + 1)

        def table(projected: Tensor, distances: Tensor) -> Tensor:
            rows = bucket_rows(distances, buckets=len(projected) // 2, window=window)
            return (projected * self.scale).unflatten(1, (heads, -1)).transpose(0, 1)[:, rows].contiguous()

        self._queries = table(position_query, distances)
        self._keys = table(position_key, -distances)

    def __call__(self, qkv: Tensor, lengths: Sequence[int]) -> Tensor:
        """[tokens, 3 * hidden] to [tokens, hidden]. Neighbours of equal length are done together."""
        runs = [(len(list(run)), length) for length, run in groupby(lengths)]
        parts = qkv.split([count * length for count, length in runs])
        return torch.cat([self._attend(part, *run) for part, run in zip(parts, runs, strict=True)])

    def _attend(self, qkv: Tensor, count: int, length: int) -> Tensor:
        query, key, value = qkv.view(count * length, 3, self.heads, -1).permute(1, 2, 0, 3).unbind()
        in_use = slice(self.window - length, self.window + length)

        def each(x: Tensor) -> Tensor:
            return x.reshape(self.heads * count, length, -1)

        to_position = _by_position(each(query @ self._keys[:, in_use].mT))
        from_position = _by_position(each(key @ self._queries[:, in_use].mT))
        scores = torch.baddbmm(to_position + from_position.mT, each(query), each(key).mT, alpha=self.scale)
        context = scores.softmax(-1) @ each(value)
        return context.view(self.heads, count * length, -1).transpose(0, 1).flatten(1)
