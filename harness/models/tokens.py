"""Turn pairs of texts into tokens: nothing is truncated, and no text becomes a control token."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tokenizers import Regex, Tokenizer, pre_tokenizers

Pair = tuple[str, str]

LONE_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Encoded:
    """Per token: its id, its text (0, 1, or None for a control token) and its characters in that text."""

    ids: list[int]
    sides: list[int | None]
    offsets: list[tuple[int, int]]
    type_ids: list[int]

    def __len__(self) -> int:
        return len(self.ids)


def _span(text: str, start: int, end: int) -> tuple[int, int]:
    """Without the space that a token carries before its word."""
    return end - len(text[start:end].lstrip()), end


class PairTokenizer:
    def __init__(self, tokenizer: Tokenizer) -> None:
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True
        # A SentencePiece vocabulary also lists "[SEP]" as an ordinary piece, so cut such text in two.
        controls = [token.content for token in tokenizer.get_added_tokens_decoder().values() if token.special]
        if pattern := "|".join(f"{re.escape(text[0])}(?={re.escape(text[1:])})" for text in controls):
            cut = pre_tokenizers.Split(Regex(pattern), "merged_with_previous")
            steps = [step for step in (tokenizer.pre_tokenizer, cut) if step is not None]
            tokenizer.pre_tokenizer = pre_tokenizers.Sequence(steps)
        self._tokenizer = tokenizer

    def encode(self, pairs: Sequence[Pair]) -> list[Encoded]:
        return [self._encode(pair) for pair in pairs]

    def _encode(self, pair: Pair) -> Encoded:
        first, second = (LONE_SURROGATE.sub("\ufffd", text) for text in pair)
        tokens = self._tokenizer.encode(first, second)
        sides = tokens.sequence_ids
        offsets = [
            (0, 0) if side is None else _span(pair[side], *span)
            for side, span in zip(sides, tokens.offsets, strict=True)
        ]
        return Encoded(tokens.ids, sides, offsets, tokens.type_ids)


def batches(items: Sequence[Encoded], *, window: int, budget: int) -> Iterator[list[int]]:
    """Indices of the items that fit the window, shortest first, in batches of up to `budget` tokens."""
    batch: list[int] = []
    used = 0
    for length, index in sorted((len(item), index) for index, item in enumerate(items)):
        if length > window:
            break
        if batch and used + length > budget:
            yield batch
            batch, used = [], 0
        batch.append(index)
        used += length
    if batch:
        yield batch
