"""How much two wordings share. Repeating the input keeps every fact, so no score stands without these."""

import re


def words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", text.casefold()))


def is_copy(before: str, after: str) -> bool:
    """The same words in the same order, whatever their case and punctuation."""
    return words(before) == words(after)


def novelty(before: str, after: str) -> float:
    """The share of the pairs of neighbouring words in `after` that `before` lacks, ends included."""
    old, new = (set(zip(("", *w), (*w, ""), strict=True)) for w in map(words, (before, after)))
    return len(new - old) / len(new)
