"""The two things that a word such as "before", "because" or "if" connects.

Sides are cut at punctuation and not read from the tree, where the parser often attaches such clauses wrongly.
"""

from collections.abc import Sequence
from itertools import takewhile

from harness.meaning.facts import Stems, Text
from harness.meaning.records import Span
from harness.models.syntax import Token


def has_verb(tokens: Sequence[Token]) -> bool:
    return any(token.pos in ("VERB", "AUX") for token in tokens)


def _up_to(marks: str, tokens: Sequence[Token]) -> list[Token]:
    return list(takewhile(lambda token: token.text not in marks, tokens))


def around(text: Text, marker: Span) -> tuple[list[Token], list[Token]]:
    """The words before and after a marker, as far as the ends of its sentence or a semicolon."""
    inside = text.under(marker)
    before = _up_to(".;!?", text.tokens[: inside[0].index][::-1])[::-1]
    return before, _up_to(".;!?", text.tokens[inside[-1].index + 1 :])


def main_and_dependent(text: Text, marker: Span) -> tuple[Stems, Stems]:
    """X and Y of "X before Y" and of "Before Y, X"."""
    before, after = around(text, marker)
    dependent = _up_to(",", after)
    opens_clause = not has_verb(before) or (before[-1].dep == "cc" and len(dependent) < len(after))
    return text.stems(after[len(dependent) :] if opens_clause else before), text.stems(dependent)


def previous_and_next(text: Text, marker: Span) -> tuple[Stems, Stems]:
    """X and Y of "X, then Y", of "X. Then Y" and of "X, and Y afterwards"."""
    before, after = around(text, marker)
    stop = text.under(marker)[0].index - len(before) - 1
    if not text.content(after):
        own = list(takewhile(lambda token: token.text != "," and token.dep != "cc", before[::-1]))
        before, after = before[: len(before) - len(own)], own
    if not has_verb(before):
        before, after = _up_to(".;!?", text.tokens[: max(stop, 0)][::-1]), before + after
    return text.stems(before), text.stems(after)
