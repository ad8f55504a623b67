"""Run pairs through a network: choose the device and precision, and batch by a budget of tokens."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cache, lru_cache
from typing import NamedTuple, Protocol

import torch

from harness.errors import RunError
from harness.models.adapter import adapter_info, load_tensors, lora_names
from harness.models.deberta import Deberta, is_deberta_v3
from harness.models.fetch import fetch
from harness.models.hardware import best_device, resolve_precision
from harness.models.refs import ModelRef
from harness.models.tokens import Encoded, Pair, PairTokenizer, batches

CPU_BUDGET = 512
GPU_BUDGET = 16384


class Network(Protocol):
    tokenizer: PairTokenizer
    labels: list[str]
    window: int

    def logits(self, batch: Sequence[Encoded], *, precision: str) -> tuple[torch.Tensor, torch.Tensor | None]:
        """A row for each pair and, if there is a token head, a row for each token."""


class Output(NamedTuple):
    encoded: Encoded
    pair: list[float]
    tokens: list[list[float]]


@contextmanager
def _one_thread() -> Iterator[None]:
    """The order of a sum, and so its last bit, depends on the number of threads."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


class Engine:
    def __init__(self, network: Network, device: torch.device) -> None:
        self.network = network
        self.device = device

    def resolve(self, precision: str) -> str:
        """The precision that will really be used. No margin is known for a model outside the tuned path."""
        if isinstance(self.network, Deberta):
            return resolve_precision(precision, self.device)
        return "exact" if precision == "exact" else "fp32"

    def run(self, pairs: Sequence[Pair], *, precision: str) -> list[Output | None]:
        """The logits of each pair; None for one longer than the window."""
        items = self.network.tokenizer.encode(pairs)
        exact = precision == "exact"
        budget = 0 if exact else CPU_BUDGET if self.device.type == "cpu" else GPU_BUDGET
        outputs: list[Output | None] = [None] * len(items)
        with torch.inference_mode(), _one_thread() if exact else nullcontext():
            for indices in batches(items, window=self.network.window, budget=budget):
                batch = [items[index] for index in indices]
                for index, output in zip(
                    indices, self._run(batch, precision="fp32" if exact else precision), strict=True
                ):
                    outputs[index] = output
        return outputs

    def _run(self, batch: list[Encoded], *, precision: str) -> Iterator[Output]:
        pair, tokens = self.network.logits(batch, precision=precision)
        if not all(logits is None or logits.isfinite().all() for logits in (pair, tokens)):
            raise RunError("The model gave a score that is not a number; its weights may be damaged.")
        rows, start = [] if tokens is None else tokens.tolist(), 0
        for item, logits in zip(batch, pair.tolist(), strict=True):
            yield Output(item, logits, rows[start : start + len(item)])
            start += len(item)


@cache
def load_engine(model: ModelRef) -> Engine:
    folder, device = fetch(model), best_device()
    if is_deberta_v3(folder):
        with _one_thread():
            return Engine(Deberta(folder, device), device)
    from harness.models.generic import GenericClassifier

    return Engine(GenericClassifier(folder, device), device)


@lru_cache(maxsize=2)  # Each holds its own copy of the weights.
def load_adapted_engine(model: ModelRef, adapter: bytes) -> Engine:
    """The adapter is merged into the weights, so it costs nothing per pair."""
    scale, tensors, device = adapter_info(adapter, base=model).scale, load_tensors(adapter), best_device()

    def update(module: str) -> torch.Tensor | None:
        down, up = lora_names(module)
        return (tensors[up] * scale) @ tensors[down] if down in tensors else None

    with _one_thread():
        network = Deberta(fetch(model), device, update=update)
    network.pair_head, network.token_head = (
        (tensors[f"{head}.weight"].to(device), tensors[f"{head}.bias"].to(device))
        for head in ("pair_head", "token_head")
    )
    return Engine(network, device)
