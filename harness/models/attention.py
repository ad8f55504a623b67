"""DeBERTa's disentangled attention over sequences packed end to end, with no padding and no mask."""

import math
from collections.abc import Sequence
from itertools import groupby

import torch
from torch import Tensor

BLOCK = 64  # Neighbouring tokens use nearly the same distances, so a block multiplies by those alone.
CPU_SCORES = 1 << 19  # Long sequences take a few heads at a time, to keep their scores in the CPU's cache.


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
    """View [..., R, R + L] as [..., R, L], taking [i, j] from column j - i + R - 1. Nothing is gathered."""
    rows, width = by_distance.shape[-2:]
    flat = by_distance.flatten(-2)[..., rows - 1 : -1]
    return flat.unflatten(-1, (rows, width - 1))[..., : width - rows]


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
        by_head = qkv.view(count, length, 3, self.heads, -1).permute(2, 3, 0, 1, 4).unbind()
        at_once = max(1, CPU_SCORES // (count * length**2)) if qkv.is_cpu else self.heads
        groups = zip(*(x.split(at_once) for x in (*by_head, self._queries, self._keys)), strict=True)
        return torch.cat([self._context(*group) for group in groups], dim=1).flatten(1)

    def _context(self, query: Tensor, key: Tensor, value: Tensor, queries: Tensor, keys: Tensor) -> Tensor:
        """Some heads' [heads, count, L, size] to [tokens, heads, size]."""
        scores = self._positional(query, keys).add_(self._positional(key, queries).mT)
        scores.baddbmm_(query.flatten(0, 1), key.flatten(0, 1).mT, alpha=self.scale)
        context = scores.softmax(-1) @ value.flatten(0, 1)
        return context.view(len(value), -1, value.shape[-1]).transpose(0, 1)

    def _positional(self, x: Tensor, table: Tensor) -> Tensor:
        """Each token against its distance to every other: [heads * count, L, L]."""
        heads, count, length, _ = x.shape
        blocks = []
        for number, block in enumerate(x.split(BLOCK, dim=2)):
            start, rows = self.window - number * BLOCK, block.shape[2]
            by_distance = block.flatten(1, 2) @ table[:, start - rows : start + length].mT
            blocks.append(_by_position(by_distance.view(heads * count, rows, -1)))
        return torch.cat(blocks, dim=1)
