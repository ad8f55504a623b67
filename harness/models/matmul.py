"""Products with a frozen weight, which is where nearly all the time goes."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from harness.models.int8 import int8_kernel

Kernel = Callable[[Tensor], Tensor]

TYPICAL_ROWS = 512  # oneDNN picks a weight layout for this many tokens; any other number works too.


def _prefers_onednn(weight: Tensor) -> bool:
    """With AVX-512, torch's default library can run at half of oneDNN's speed; with AVX2 it is the faster."""
    return weight.is_cpu and torch.backends.cpu.get_cpu_capability() == "AVX512"


def _float_kernel(weight: Tensor, bias: Tensor | None, *, dtype: torch.dtype) -> Kernel:
    weight, bias = weight.to(dtype), None if bias is None else bias.to(dtype)
    if not _prefers_onednn(weight):
        return lambda x: functional.linear(x.to(dtype), weight, bias).float()
    packed = torch.ops.mkldnn._reorder_linear_weight(weight.contiguous(), TYPICAL_ROWS)
    return lambda x: torch.ops.mkldnn._linear_pointwise(x.to(dtype), packed, bias, "none", [], "").float()


KERNELS: dict[str, Callable[[Tensor, Tensor | None], Kernel]] = {
    "fp32": partial(_float_kernel, dtype=torch.float32),
    "bf16": partial(_float_kernel, dtype=torch.bfloat16),
    "int8": int8_kernel,
}


class FrozenLinear:
    """fp32 in and out, whatever the precision of the product. Weights are packed on first use."""

    def __init__(self, modules: list[str], weight: Tensor, bias: Tensor) -> None:
        self.modules = modules  # The checkpoint's modules whose weights are stacked here.
        self.weight = weight
        self.bias = bias
        self._kernels: dict[tuple[str, bool], Kernel] = {}

    def kernel(self, precision: str, *, backward: bool = False) -> Kernel:
        if (precision, backward) not in self._kernels:
            operands = (self.weight.T, None) if backward else (self.weight, self.bias)
            self._kernels[precision, backward] = KERNELS[precision](*operands)
        return self._kernels[precision, backward]

    def __call__(self, x: Tensor, precision: str) -> Tensor:
        return _Product.apply(x, self, precision) if x.requires_grad else self.kernel(precision)(x)


class _Product(torch.autograd.Function):
    """The gradient of the input is one more frozen product, and needs no saved activation."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, linear: FrozenLinear, precision: str) -> Tensor:
        ctx.kernel = linear.kernel(precision, backward=True)
        return linear.kernel(precision)(x)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None, None]:
        return ctx.kernel(grad.contiguous()), None, None
