"""A frozen DeBERTa-v3 on the packed path, with trainable LoRA matrices and two heads."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from harness.errors import InputError
from harness.models.adapter import AdapterInfo, adapter_info, load_tensors, lora_names, save_adapter
from harness.models.deberta import Deberta
from harness.models.fetch import fetch
from harness.models.hardware import best_device, resolve_precision
from harness.models.matmul import FrozenLinear
from harness.models.nli import label_columns
from harness.models.precision import check_precision
from harness.models.refs import ModelRef
from harness.models.tokens import Encoded, Pair


class Trainable(nn.Module):
    """Its parameters are exactly what the adapter holds: `lora`, `pair_head` and `token_head`.

    It places itself on the best device. Layers below `first_layer` do no gradient work.
    """

    def __init__(
        self,
        model: ModelRef,
        *,
        rank: int,
        alpha: float,
        n_pair: int,
        n_token: int,
        first_layer: int = 0,
        start: bytes | None = None,
        precision: str = "auto",
    ) -> None:
        super().__init__()
        self.info = AdapterInfo(
            base=model, rank=rank, alpha=alpha, first_layer=first_layer, n_pair=n_pair, n_token=n_token
        )
        self.device = best_device()
        self._network = network = Deberta(fetch(model), self.device)
        self.window = network.window
        self.precision = resolve_precision(check_precision(precision), self.device, training=True)
        if first_layer >= len(network.layers):
            raise InputError(
                f"first_layer is {first_layer}, but {model.name} has {len(network.layers)} layers."
            )

        self._tensors: dict[str, nn.Parameter] = {}
        adapted = [linear for layer in network.layers[first_layer:] for linear in layer.values()]
        for linear in [*adapted, network.pooler]:
            outputs, inputs = linear.weight.shape
            for down, up in map(lora_names, linear.modules):
                self._tensors[down] = nn.Parameter(
                    torch.empty(rank, inputs).uniform_(-1, 1) / math.sqrt(inputs)
                )
                self._tensors[up] = nn.Parameter(torch.zeros(outputs // len(linear.modules), rank))
        self.lora = nn.ParameterList(self._tensors.values())

        hidden = len(network.pooler.weight)
        self.pair_head = nn.Linear(hidden, n_pair)
        self.token_head = nn.Linear(hidden, n_token)
        self._start_heads(label_columns(network.labels, model))
        self._tensors |= {name: tensor for name, tensor in self.named_parameters() if "_head." in name}
        if start is not None:
            self._start_from(start)
        self.to(self.device)
        network.pair_head = self.pair_head.weight, self.pair_head.bias
        network.token_head = self.token_head.weight, self.token_head.bias

    @torch.no_grad()
    def _start_heads(self, columns: list[int]) -> None:
        """Every pair output starts as the stock model's logit of "does not follow"."""
        contrast = torch.tensor([1 / (len(columns) - 1) if column else -1.0 for column in columns])
        for tensor, stock in zip(self.pair_head.parameters(), self._network.pair_head, strict=True):
            tensor.copy_(contrast @ stock.cpu())
        for tensor in self.token_head.parameters():
            tensor.zero_()

    @torch.no_grad()
    def _start_from(self, adapter: bytes) -> None:
        """Layers that the earlier adapter left alone start as the stock model's."""
        earlier = adapter_info(adapter, base=self.info.base)
        widened = earlier.model_copy(update={"base": self.info.base, "first_layer": self.info.first_layer})
        if widened != self.info or earlier.first_layer < self.info.first_layer:
            raise InputError(f"Cannot continue an adapter with {earlier} as one with {self.info}.")
        for name, tensor in load_tensors(adapter).items():
            self._tensors[name].copy_(tensor)

    def _adapt(self, linear: FrozenLinear, inputs: Tensor, outputs: Tensor) -> Tensor:
        names = [lora_names(module) for module in linear.modules]
        if names[0][0] not in self._tensors:
            return outputs
        down = torch.cat([self._tensors[name] for name, _ in names])
        up = torch.block_diag(*(self._tensors[name] for _, name in names))
        return outputs.addmm_(inputs @ down.T, (up * self.info.scale).T)

    def encode(self, pairs: Sequence[Pair]) -> list[Encoded]:
        """Never truncates: leave out what is longer than `window`."""
        return self._network.tokenizer.encode(pairs)

    def forward(self, batch: Sequence[Encoded]) -> tuple[Tensor, Tensor]:
        """Pair logits [pairs, n_pair] and token logits [tokens, n_token], packed in the batch's order."""
        if (longest := max(map(len, batch))) > self.window:
            raise InputError(f"A pair has {longest} tokens, and the model reads at most {self.window}.")
        return self._network.logits(batch, precision=self.precision, adapt=self._adapt)

    def adapter_bytes(self) -> bytes:
        return save_adapter(self.info, self._tensors)
