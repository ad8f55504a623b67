"""Finding training cases that share text with an evaluation set."""

import re
from collections.abc import Iterable, Iterator

from harness.study import Row

_SHORTEST_SENTENCE = 6  # Words. Shorter sentences, such as "It is free.", recur by chance.


def passages(case: Row) -> Iterator[str]:
    """Both texts and their longer sentences, without case, spacing or punctuation."""
    for text in (case["reference"], case["rewrite"]):
        sentences = [re.findall(r"\w+", part.casefold()) for part in re.split(r"(?<=[.!?])\s+", text)]
        yield " ".join(word for words in sentences for word in words)
        yield from (" ".join(words) for words in sentences if len(words) >= _SHORTEST_SENTENCE)


def overlapping(cases: Iterable[Row], others: Iterable[Row]) -> list[Row]:
    """Those of `cases` that share a text or a sentence with any of `others`."""
    seen = {passage for other in others for passage in passages(other)}
    return [case for case in cases if not seen.isdisjoint(passages(case))]
