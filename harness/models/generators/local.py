"""A chat model on this machine, through transformers."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import torch
from torch import Tensor
from transformers import AttentionInterface, AutoModelForCausalLM, AutoTokenizer
from transformers.utils.logging import disable_progress_bar

from harness.errors import InputError, RunError
from harness.models.fetch import fetch
from harness.models.generators.packing import SHARED, Group, Row, next_logits, packed_attention
from harness.models.generators.requests import Message, Reply, Request
from harness.models.generators.settings import Local
from harness.models.hardware import best_device, resolve_precision
from harness.models.matmul import KERNELS, Kernel

LIVE_ROWS = 48  # Further groups start while fewer rows than this are unfinished.
GROUP_ROWS = 16  # Attention within a group grows with the square of its size.
GROUP_TOKENS = 1024
PREFIXES = 8
_QUESTION = "\0question\0"

AttentionInterface.register("harness_packed", packed_attention)


def _weight_first(weight: Tensor, bias: Tensor | None) -> Kernel:
    """With the few rows of a decoding step, a CPU multiplies up to twice as fast in this order."""
    if bias is None:
        return lambda x: (weight @ x.T).T.contiguous()
    return lambda x: (weight @ x.T).T.contiguous() + bias


class _Product(torch.nn.Module):
    def __init__(self, linear: torch.nn.Linear, precision: str) -> None:
        super().__init__()
        bias = None if linear.bias is None else linear.bias.detach().float()
        make = _weight_first if precision == "fp32" else KERNELS[precision]
        self._kernel = make(linear.weight.detach().float(), bias)

    def forward(self, x: Tensor) -> Tensor:
        return self._kernel(x.flatten(0, -2)).unflatten(0, x.shape[:-1])


def _load(settings: Local) -> tuple[Any, Any]:
    """Products run in the chosen precision, and everything between them in fp32."""
    disable_progress_bar()
    folder, device, name = fetch(settings.model), best_device(), settings.model.name
    precision = resolve_precision(settings.precision, device)
    options = {"local_files_only": True, "trust_remote_code": False}
    try:
        tokenizer = AutoTokenizer.from_pretrained(folder, **options)
        if not tokenizer.chat_template:
            raise InputError(f"{name} has no chat template. Choose a model that follows instructions.")
        model = AutoModelForCausalLM.from_pretrained(folder, use_safetensors=True, **options)
    except (OSError, ValueError) as error:
        raise InputError(f"{name} is not a language model that transformers can load: {error}") from error
    kinds = set(getattr(model.config, "layer_types", None) or ())
    if kinds - {"full_attention"} or not model.is_backend_compatible():
        raise InputError(f"{name} has layers other than plain attention. Serve it as an endpoint instead.")
    model.set_attn_implementation("harness_packed")
    decoder = model.to(device).get_decoder()
    for path in [path for path, module in decoder.named_modules() if isinstance(module, torch.nn.Linear)]:
        decoder.set_submodule(path, _Product(decoder.get_submodule(path), precision))
    return tokenizer, model.float().eval()


def _draw(logits: Tensor, temperature: float, source: torch.Generator) -> int:
    """Gumbel's trick: rounding in the logits can change the token only where the best two all but tie."""
    noise = -(-torch.rand(len(logits), generator=source).log()).log()
    return int((logits + temperature * noise if temperature else logits).argmax())


class LocalBackend:
    def __init__(self, settings: Local) -> None:
        self._name = settings.model.name
        self._tokenizer, self._model = _load(settings)
        config, stops = self._model.config, self._model.generation_config.eos_token_id
        self._stops = {self._tokenizer.eos_token_id, *(stops if isinstance(stops, list) else [stops])}
        self._window = getattr(config, "sliding_window", None) or config.max_position_embeddings
        self._prefix = lru_cache(PREFIXES)(self._read_prefix)

    def generate(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        sources = [torch.Generator().manual_seed(request.seed) for request in requests]
        waiting = deque(self._groups(requests))
        live: list[Group] = []
        while waiting or live:
            while waiting and sum(len(group.rows) for group in live) < LIVE_ROWS:
                live.append(waiting.popleft())
            rows = [row for group in live for row in group.rows]
            for row, logits in zip(rows, self._step(live), strict=True):
                token = _draw(logits, requests[row.index].temperature, sources[row.index])
                if (stops := token in self._stops) or len(row.written) == row.room:
                    text = self._tokenizer.decode(row.written, skip_special_tokens=True)
                    yield row.index, Reply(text.strip(), finished=stops)
                else:
                    row.written.append(token)
                    row.unread = [token]
            for group in live:
                group.rows = [row for row in group.rows if row.unread]
            live = [group for group in live if group.rows]

    def _step(self, groups: Sequence[Group]) -> Tensor:
        with torch.inference_mode():
            logits = next_logits(self._model, groups).cpu()
        if logits.isnan().any():
            raise RunError(f"{self._name} gave a score that is not a number; its weights may be damaged.")
        return logits

    def _read_prefix(self, messages: tuple[Message, ...]) -> tuple[Group, int, list[int]]:
        """All that comes before the question, read once; its length; and the tokens after the question."""
        chat = [message._asdict() for message in (*messages, Message("user", _QUESTION))]
        text = self._tokenizer.apply_chat_template(chat, tokenize=False, add_generation_prompt=True)
        before, after = (self._tokenizer.encode(p, add_special_tokens=False) for p in text.split(_QUESTION))
        prefix = Group([Row(SHARED, before, position=0, room=0)])
        self._step([prefix])
        return prefix, len(before), after

    def _groups(self, requests: Sequence[Request]) -> Iterator[Group]:
        by_prefix = defaultdict(list)
        for index, request in enumerate(requests):
            by_prefix[request.messages[:-1]].append(index)
        for messages, indices in by_prefix.items():
            prefix, start, after = self._prefix(messages)
            rows: list[Row] = []
            for index in indices:
                # A control token in a user's text is read as the characters that spell it.
                question = self._tokenizer.encode(
                    requests[index].messages[-1].content, add_special_tokens=False, split_special_tokens=True
                )
                row = Row(index, question + after, position=start, room=requests[index].max_tokens)
                if (length := start + len(row.unread) + row.room) > self._window:
                    raise InputError(f"A prompt needs {length:,} tokens; {self._name} has {self._window:,}.")
                rows.append(row)
                if len(rows) == GROUP_ROWS or sum(len(row.unread) for row in rows) >= GROUP_TOKENS:
                    yield Group(rows, prefix)
                    rows = []
            if rows:
                yield Group(rows, prefix)


@lru_cache(maxsize=2)  # A renderer and a checker.
def load_local(settings: Local) -> LocalBackend:
    return LocalBackend(settings)
