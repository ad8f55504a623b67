"""DeBERTa-v3 straight from its safetensors file, on packed tokens.

Only the four large products of a layer follow the precision. The residual stream, attention, normalisation
and heads are always fp32.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from harness.errors import InputError
from harness.models.attention import Attention
from harness.models.matmul import FrozenLinear
from harness.models.tokens import Encoded, PairTokenizer

# The products of a layer, each with the modules of the checkpoint that it fuses.
PRODUCTS = {
    "qkv": ("attention.self.query_proj", "attention.self.key_proj", "attention.self.value_proj"),
    "mix": ("attention.output.dense",),
    "up": ("intermediate.dense",),
    "down": ("output.dense",),
}
# Settings that this code assumes: (required value, transformers' default).
ASSUMED: dict[str, tuple[Any, Any]] = {
    "model_type": ("deberta-v2", None),
    "hidden_act": ("gelu", "gelu"),
    "pooler_hidden_act": ("gelu", "gelu"),
    "relative_attention": (True, False),
    "share_att_key": (True, False),
    "position_biased_input": (False, True),
    "position_buckets": (256, -1),
    "max_relative_positions": (-1, -1),
    "norm_rel_ebd": ("layer_norm", "none"),
    "type_vocab_size": (0, 0),
    "conv_kernel_size": (0, 0),
    "embedding_size": (None, None),
}

Head = tuple[Tensor, Tensor]
Adapt = Callable[[FrozenLinear, Tensor, Tensor], Tensor]  # (product, its input, its output) -> output
Update = Callable[[str], Tensor | None]


def module_name(layer: int, module: str) -> str:
    return f"deberta.encoder.layer.{layer}.{module}"


def _config(folder: Path) -> dict[str, Any]:
    try:
        return json.loads((folder / "config.json").read_text("utf-8"))
    except (OSError, ValueError) as error:
        raise InputError(f"{folder} has no readable config.json: {error}") from error


def is_deberta_v3(folder: Path) -> bool:
    config = _config(folder)
    return (
        all(config.get(key, default) == required for key, (required, default) in ASSUMED.items())
        and config.get("pos_att_type") in (["p2c", "c2p"], ["c2p", "p2c"])
        and "id2label" in config
        and all((folder / file).is_file() for file in ("model.safetensors", "tokenizer.json"))
    )


class Deberta:
    """`update` maps a module's name to what is added to its weight; position projections ignore it."""

    def __init__(self, folder: Path, device: torch.device, *, update: Update = lambda _: None) -> None:
        if not is_deberta_v3(folder):
            raise InputError(f"Adapters need a DeBERTa-v3 classifier, and {folder} holds another model.")
        config = _config(folder)
        self.device = device
        self.tokenizer = PairTokenizer(Tokenizer.from_file(str(folder / "tokenizer.json")))
        self.labels = [config["id2label"][str(index)] for index in range(len(config["id2label"]))]
        self.window: int = config["max_position_embeddings"]
        self._eps: float = config["layer_norm_eps"]
        self.token_head: Head | None = None
        try:
            # The file is mapped, not read: rows of the vocabulary that no text uses never enter memory.
            self._stored: Mapping[str, Tensor] = load_file(folder / "model.safetensors")
            self._words = self._stored["deberta.embeddings.word_embeddings.weight"]
            self.pair_head = self._module("classifier")
            self.pooler = self._load_product(["pooler.dense"], update)
            self._norms = {
                name.removesuffix(".bias"): self._module(name.removesuffix(".bias"))
                for name in self._stored
                if name.endswith("LayerNorm.bias")
            }
            layers = range(config["num_hidden_layers"])
            self._attention = [self._load_attention(layer, config["num_attention_heads"]) for layer in layers]
            self.layers = [
                {
                    key: self._load_product([module_name(layer, module) for module in modules], update)
                    for key, modules in PRODUCTS.items()
                }
                for layer in layers
            ]
        except (KeyError, SafetensorError) as error:
            raise InputError(f"The weights in {folder} are damaged or incomplete: {error}") from error

    def _tensor(self, name: str) -> Tensor:
        return self._stored[name].to(self.device, torch.float32)

    def _module(self, name: str) -> Head:
        return self._tensor(f"{name}.weight"), self._tensor(f"{name}.bias")

    def _norm(self, x: Tensor, name: str) -> Tensor:
        return functional.layer_norm(x, x.shape[-1:], *self._norms[f"{name}.LayerNorm"], self._eps)

    def _load_attention(self, layer: int, heads: int) -> Attention:
        positions = self._norm(self._tensor("deberta.encoder.rel_embeddings.weight"), "deberta.encoder")
        query, key = (
            functional.linear(positions, *self._module(module_name(layer, module)))
            for module in PRODUCTS["qkv"][:2]
        )
        return Attention(query, key, heads=heads, window=self.window)

    def _load_product(self, modules: list[str], update: Update) -> FrozenLinear:
        weights, biases = [], []
        for module in modules:
            weight, bias = self._module(module)
            delta = update(module)
            weights.append(weight if delta is None else delta.to(self.device).add_(weight))
            biases.append(bias)
        return FrozenLinear(
            modules, torch.cat(weights) if len(weights) > 1 else weights[0], torch.cat(biases)
        )

    def logits(
        self, batch: Sequence[Encoded], *, precision: str, adapt: Adapt | None = None
    ) -> tuple[Tensor, Tensor | None]:
        lengths = [len(item) for item in batch]
        firsts = [0, *accumulate(lengths[:-1])]
        words = self._words[torch.tensor([token for item in batch for token in item.ids])]
        x = self._norm(words.to(self.device, torch.float32), "deberta.embeddings")

        def product(linear: FrozenLinear, inputs: Tensor, precision: str = precision) -> Tensor:
            outputs = linear(inputs, precision)
            return adapt(linear, inputs, outputs) if adapt else outputs

        for index, (layer, attention) in enumerate(zip(self.layers, self._attention, strict=True)):
            context = attention(product(layer["qkv"], x), lengths)
            if self.token_head is None and layer is self.layers[-1]:
                x, context = x[firsts], context[firsts]  # Nothing reads the other tokens from here on.
            x = self._norm(product(layer["mix"], context).add_(x), module_name(index, "attention.output"))
            hidden = functional.gelu(product(layer["up"], x))
            x = self._norm(product(layer["down"], hidden).add_(x), module_name(index, "output"))

        tokens = functional.linear(x, *self.token_head) if self.token_head else None
        pooled = functional.gelu(product(self.pooler, x[firsts] if self.token_head else x, "fp32"))
        return functional.linear(pooled, *self.pair_head), tokens
