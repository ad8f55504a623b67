"""The shape that numbers, measures, dates and times share, and the operator that may stand beside them."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from harness.meaning.facts import Fact, Text
from harness.meaning.lexicon import Glossary, Lexicon, plain

ROUGH = 0.035
"""The relative error allowed to a conversion between systems, such as 5 miles for 8 km."""


@dataclass(frozen=True)
class Measure:
    """One way to read an amount: its size in the base unit of its family. A bare number has no family."""

    family: str
    size: float
    rough: bool = False

    def equals(self, other: "Measure", *, tolerance: float = 1e-9) -> bool:
        return self.family == other.family and math.isclose(self.size, other.size, rel_tol=tolerance)


@dataclass(frozen=True, kw_only=True)
class Amount(Fact):
    """A value. "8 pounds" and "half past six" have two measures each; `number` is the figure as written.

    A `recurring` amount is the period of a rate, such as "per day" or "weekly".
    """

    measures: tuple[Measure, ...]
    number: float | None = None
    recurring: bool = False
    operator: str | None = None
    operator_words: str = ""

    @property
    def families(self) -> frozenset[str]:
        return frozenset(measure.family for measure in self.measures)

    def equals(self, other: "Amount") -> bool:
        return any(mine.equals(theirs) for mine in self.measures for theirs in other.measures)

    def nears(self, other: "Amount") -> bool:
        """Whether the two differ by no more than the rounding of a conversion."""
        return self.number != other.number and any(
            (mine.rough or theirs.rough)
            and mine.equals(theirs, tolerance=0.002 if mine.family == "temperature" else ROUGH)
            and not math.isclose((self.number or 0) * theirs.size, (other.number or 0) * mine.size)
            for mine in self.measures
            for theirs in other.measures
        )


@cache
def _operators(lexicon: Lexicon) -> tuple[Glossary, re.Pattern[str], Glossary, re.Pattern[str]]:
    before, after = Glossary(lexicon.operators.before), Glossary(lexicon.operators.after)
    return (
        before,
        re.compile(rf"({before.pattern.pattern})[\s-]?(?:the\s(?:age\sof\s)?)?$", re.IGNORECASE),
        after,
        re.compile(
            rf"(?:\s[^\W\d]+)??,?[\s-]({after.pattern.pattern})(?!\s(?:than|of|the\b|\d))", re.IGNORECASE
        ),
    )


def with_operator(amount: Amount, text: Text) -> Amount:
    """`amount` with the operator that stands just before or after it, if any."""
    before, leading, after, trailing = _operators(text.lexicon)
    start, end = amount.span.start, amount.span.end
    lead, trail = leading.search(text.raw, max(0, start - 40), start), trailing.match(text.raw, end)
    if trail and (not lead or plain(lead[1]) in text.lexicon.operators.loose):
        name, words, end = after.name(trail[1]), trail[1], trail.end()
    elif lead:
        name, words, start = before.name(lead[1]), lead[1], lead.start()
    else:
        return amount
    form = f"{name.replace('_', ' ')} {amount.form}"
    return replace(amount, operator=name, operator_words=plain(words), span=text.span(start, end), form=form)


def loose_operators(text: Text, amounts: Sequence[Amount]) -> bool:
    """Whether an operator stands apart from every amount, as in "above that figure"."""
    pattern = _operators(text.lexicon)[0].pattern
    return any(
        plain(match[0]) not in text.lexicon.operators.loose - {"over", "beyond"}
        and not any(amount.span.start <= match.start() < amount.span.end for amount in amounts)
        for match in pattern.finditer(text.raw)
    )
