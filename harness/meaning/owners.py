"""Finds two facts that both survive a rewrite but have changed owners."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from harness.meaning.comparing import Comparison, finding
from harness.meaning.facts import Fact, Stems, Text
from harness.meaning.links import around
from harness.meaning.records import Finding
from harness.models.syntax import Token

NEIGHBOURS = 4
"""How many following facts each is tried against."""


def _divides(token: Token) -> bool:
    return token.lower in (",", ";", ".", "against", "versus") or token.dep == "cc" or token.pos == "SCONJ"


def _owned(text: Text, one: Fact, other: Fact) -> tuple[Stems, Stems, Stems] | None:
    """The words that go with each fact, and those between the two; None unless one break divides them."""
    if one.span.start > other.span.start:
        mirrored = _owned(text, other, one)
        return mirrored and (mirrored[1], mirrored[0], mirrored[2])
    between = text.tokens[text.under(one.span)[-1].index + 1 : text.under(other.span)[0].index]
    breaks = [place for place, token in enumerate(between) if _divides(token)]
    if not breaks or breaks[-1] - breaks[0] >= len(breaks) or text.mentions(("respectively",)):
        return None
    first = [*around(text, one.span)[0], *between[: breaks[0]]]
    second = [*between[breaks[-1] + 1 :], *around(text, other.span)[1]]
    once = {stem for stem, count in text.counts.items() if count == 1}
    return text.stems(first) & once, text.stems(second) & once, text.stems(between)


def _counted(text: Text, fact: Fact) -> Stems:
    """The noun that an amount counts: "four pupils", "500 g of flour"."""
    after = around(text, fact.span)[1]
    words = takewhile(
        lambda token: token.pos in ("NOUN", "ADJ"), after[bool(after and after[0].lower == "of") :]
    )
    return frozenset(stem for stem in text.stems(list(words)) if text.counts[stem] == 1)


def _crossed_nouns(comparison: Comparison, olds: Sequence[Fact], news: Sequence[Fact]) -> bool:
    a, b = (_counted(comparison.reference.text, fact) for fact in olds)
    c, d = (_counted(comparison.rewrite.text, fact) for fact in news)
    return bool((a & d and c) or (b & c and d)) and bool(a and b) and not (a & c or b & d)


def _crossed_clauses(comparison: Comparison, olds: Sequence[Fact], news: Sequence[Fact]) -> bool:
    old, new = _owned(comparison.reference.text, *olds), _owned(comparison.rewrite.text, *news)
    if old is None or new is None or old[0] & new[0] or old[1] & new[1]:
        return False
    # Words outside the two facts may belong to both, so a word between them must have moved.
    one_way, other_way = old[0] & new[1], old[1] & new[0]
    return bool(one_way and other_way and (one_way | other_way) & (old[2] | new[2]))


def swapped_owners(
    comparison: Comparison, pairs: Sequence[tuple[Fact, Fact]], check: str
) -> Iterator[Finding]:
    """`pairs` are facts, each with its counterpart in the rewrite."""
    ordered = sorted(pairs, key=lambda pair: pair[0].span.start)
    neighbours = ((a, b) for place, a in enumerate(ordered, 1) for b in ordered[place : place + NEIGHBOURS])
    for (old_a, new_a), (old_b, new_b) in neighbours:
        olds, news = (old_a, old_b), (new_a, new_b)
        if _crossed_nouns(comparison, olds, news) or _crossed_clauses(comparison, olds, news):
            reason = f'"{old_a.span.text}" and "{old_b.span.text}" have changed places'
            yield finding("violated", check, reason, olds, news)
