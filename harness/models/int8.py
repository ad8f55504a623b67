"""Products in 8-bit integers, twice as fast as fp32 on an x86 CPU.

A few channels of DeBERTa's activations dwarf the rest, and plain rounding erases the rest. So activations and
weights are first turned by the same orthogonal matrix, which leaves their product unchanged and spreads each
outlier over a block of channels. Each token then gets its own scale. Nothing is calibrated on data, and no
token affects another.
"""

from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor

BLOCK = 64
LIMIT = 127
ZERO = 128
SIGNS = 0x9E3779B97F4A7C15  # Arbitrary bits. Without them, a block's mean would land in one channel.


@cache
def _rotation() -> Tensor:
    """A Hadamard matrix with some rows negated, scaled to be orthogonal."""
    rows = [[(-1) ** ((i & j).bit_count() + (SIGNS >> i & 1)) for j in range(BLOCK)] for i in range(BLOCK)]
    return torch.tensor(rows) / BLOCK**0.5


def _rotate(x: Tensor) -> Tensor:
    return (x.reshape(-1, BLOCK) @ _rotation()).view(x.shape)


def _step(x: Tensor) -> Tensor:
    """For each row, the size of one integer step."""
    return torch.maximum(x.amax(1, keepdim=True), -x.amin(1, keepdim=True)).clamp_min_(1e-30) / LIMIT


def int8_kernel(weight: Tensor, bias: Tensor | None) -> Callable[[Tensor], Tensor]:
    weight = _rotate(weight)
    # AVX2 adds each two neighbouring products in 16 bits and saturates, so the two weights share the range.
    steps = torch.maximum(_step(weight), _step(weight[:, ::2] + weight[:, 1::2]) * LIMIT / (LIMIT - 1))
    packed = torch.ops.onednn.qlinear_prepack((weight / steps).round_().to(torch.int8), None)
    steps = steps.flatten()
    zeros = torch.zeros(len(steps), dtype=torch.long)
    offset = torch.zeros_like(steps) if bias is None else bias

    def kernel(x: Tensor) -> Tensor:
        x = _rotate(x)
        step = _step(x)
        integers = x.mul_(1 / step).add_(ZERO + 0.5).to(torch.int16).to(torch.uint8)  # Two casts beat one.
        y = torch.ops.onednn.qlinear_pointwise(
            integers, 1.0, ZERO, packed, steps, zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(offset, y, step, out=y)

    return kernel
