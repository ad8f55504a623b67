"""From an adapter's token logits to the words that it suspects, and the dimension."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from harness.data.vocabulary import DIMENSIONS, Dimension
from harness.meaning.records import Finding, Pair, Span, Status
from harness.models.reader import Reading, TokenLogits

_NEAR_THE_WORST = 1.5  # Logits. Tokens this close to the most suspect one are named with it.
_WORD = re.compile(r"[$€£]?\w+(?:[-'’./:,]\w+)*%?|\S")


def token_risk(token: TokenLogits) -> float:
    """The logit that the token is part of a difference on any dimension."""
    unmarked, *marked = token.logits
    return math.log(sum(math.exp(logit - unmarked) for logit in marked))


@dataclass(frozen=True)
class Suspects:
    dimension: Dimension
    reference: tuple[Span, ...]
    rewrite: tuple[Span, ...]

    @classmethod
    def of(cls, pair: Pair, reading: Reading) -> Self:
        sides = (reading.first if pair.relation == "equivalent" else [], reading.second)
        worst = max((token for side in sides for token in side), key=token_risk, default=None)
        if worst is None:
            return cls("entity", (), ())
        floor = min(0.0, token_risk(worst) - _NEAR_THE_WORST)
        first, second = ([token for token in side if token_risk(token) >= floor] for side in sides)
        _, dimension = max(zip(worst.logits[1:], DIMENSIONS, strict=True))
        return cls(dimension, _phrases(pair.reference, first), _phrases(pair.rewrite, second))

    def finding(self, status: Status) -> Finding:
        old, new = (" … ".join(f'"{span.text}"' for span in side) for side in (self.reference, self.rewrite))
        if status == "violated":
            reason = (
                f"{old} became {new}" if old and new else f"{old} was lost" if old else f"{new} was added"
            )
        elif old and new:
            reason = f"cannot tell whether {new} says the same as {old}"
        else:
            reason = (
                f"cannot tell whether the {'rewrite keeps' if old else 'reference supports'} {old or new}"
            )
        return Finding(
            dimension=self.dimension,
            status=status,
            check="adapter",
            reason=reason,
            reference_spans=self.reference,
            rewrite_spans=self.rewrite,
        )


def _phrases(text: str, tokens: Sequence[TokenLogits]) -> tuple[Span, ...]:
    """The whole words that the tokens touch, with neighbours joined."""
    runs: list[list[int]] = []
    for word in _WORD.finditer(text):
        if any(token.start < word.end() and word.start() < token.end for token in tokens):
            if runs and not text[runs[-1][1] : word.start()].strip():
                runs[-1][1] = word.end()
            else:
                runs.append(list(word.span()))
    return tuple(Span(start=start, end=end, text=text[start:end]) for start, end in runs)
