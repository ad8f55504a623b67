"""Value: numbers, units, dates and times, their operators, and whose they are."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace

from harness.meaning.amounts import Amount, Measure, with_operator
from harness.meaning.comparing import Comparison, Pairing, changed, kept, missing
from harness.meaning.dates import find_dates
from harness.meaning.entity import find_codes
from harness.meaning.facts import Reading, Text
from harness.meaning.owners import swapped_owners
from harness.meaning.quantities import find_quantities
from harness.meaning.records import Finding

CALENDAR = frozenset({"weekday", "month", "clock"})
# A negation, or a sentence about the other side of a limit, turns each of these into its partner.
COMPLEMENTS = ({"at_least", "less_than"}, {"at_most", "more_than"})
LIMITS = frozenset().union(*COMPLEMENTS)


def _as_written(amount: Amount) -> Amount:
    """Without normalisation a value equals only its own spelling."""
    spelling = re.sub(r"[\s,-]", "", amount.span.text.lower())
    locked = amount.check == "value.date" or any(character.isdigit() for character in spelling)
    return replace(amount, form=spelling, measures=(Measure(spelling, 1),), number=None, locked=locked)


def facts(text: Text) -> Iterator[Amount]:
    dates = find_dates(text)
    visible = list(text.raw)
    for fact in (*dates, *find_codes(text)):
        visible[fact.span.start : fact.span.end] = "\0" * len(fact.span.text)
    for amount in sorted((*dates, *find_quantities(text, "".join(visible))), key=lambda a: a.span.start):
        yield with_operator(amount if text.normalise else _as_written(amount), text)


def _amounts(reading: Reading) -> list[Amount]:
    return [fact for fact in reading.facts if isinstance(fact, Amount)]


def _same_figure(old: Amount, new: Amount) -> bool:
    return old.number is not None and new.number is not None and math.isclose(old.number, new.number)


def _compatible(old: Amount, new: Amount) -> bool:
    """Equal but for a unit or a rate that one text leaves to be understood."""
    for bare, full in ((old, new), (new, old)):
        if bare.families == {""} and bare.number is not None:
            hours = {bare.number % 12 * 60 + half for half in (0, 720)}
            dotted = {(int(bare.number) % 12 + half) * 60 + round(bare.number % 1 * 100) for half in (0, 12)}
            if _same_figure(bare, full) or any(
                m.family == "clock"
                and m.size in hours | dotted | {bare.number // 100 * 60 + bare.number % 100}
                for m in full.measures
            ):
                return True
        if _same_figure(bare, full) and any(
            f"{family} per time" in full.families for family in bare.families
        ):
            return True
    return False


def _operator_finding(old: Amount, new: Amount, comparison: Comparison) -> Finding:
    """The finding for two equal values."""
    if old.operator == new.operator:
        return kept(old, new)
    reference, rewrite = comparison.reference.text, comparison.rewrite.text
    lexicon, pair = reference.lexicon.operators, {old.operator, new.operator}
    loose = {old.operator_words, new.operator_words} & lexicon.loose
    if None in pair:
        bare = rewrite if old.operator else reference
        # "40" entails "at least 40", so a summary may add an operator; "exactly" adds only stress.
        sure = not (
            loose
            or "exactly" in pair
            or (comparison.may_drop and new.operator)
            or bare.vocabulary.intersection(lexicon.hints)
            or any(
                amount.operator
                for amount in _amounts(comparison.rewrite if old.operator else comparison.reference)
            )
            or comparison.turned(old, new)
        )
    elif pair in COMPLEMENTS:
        sure = not comparison.turned(old, new) and not _contrasted(comparison)
    elif pair <= LIMITS:
        same_direction = pair in ({"at_least", "more_than"}, {"at_most", "less_than"})
        sure = not comparison.turned(old, new) and not (same_direction and (loose or comparison.may_drop))
    else:
        sure = pair != {"about", "nearly"} and not loose - {"about", "around"} and not comparison.may_drop
    return changed(old, new, check="value.operator", sure=sure)


def _contrasted(comparison: Comparison) -> bool:
    """Whether a rule could have been restated from its other side: "under 18 barred", "18 or over admitted"."""
    reference, rewrite = comparison.reference.text, comparison.rewrite.text
    hints = ("must", "need", "needs", "required", "requires", "have to", "has to", "if", "keep", "too")
    return reference.mentions(hints) != rewrite.mentions(hints)


def _derivable(amount: Amount, others: list[Amount]) -> bool:
    """Whether arithmetic on the other text's figures gives this one: a total, a remainder, a share."""
    sizes = [value for other in others for value in (other.number, other.measures[0].size) if value]
    results = [1 - a for a in sizes] + [1 + a for a in sizes] + [a - 1 for a in sizes if a == 2]
    for i, a in enumerate(others):
        for b in others[i + 1 :]:
            for x, y in ((a.number, b.number), (a.measures[0].size, b.measures[0].size)):
                if x and y and 1 not in (x, y):
                    results += [x + y, abs(x - y), x * y, x / y, y / x]
    share = [measure.size for measure in amount.measures if measure.family == "share"]
    own = len(sizes) * 2 + sizes.count(2)
    return any(math.isclose(result, size) for result in results[:own] for size in share) or any(
        math.isclose(result, value)
        for result in results[own:]
        for value in (amount.number or 0, amount.measures[0].size)
    )


def _replacement(old: Amount, new: Amount, comparison: Comparison) -> Finding:
    """The finding for two values of one kind that differ."""
    old_values, new_values = _amounts(comparison.reference), _amounts(comparison.rewrite)
    limited = old.operator != new.operator and {old.operator, new.operator} & LIMITS
    adjacent = limited and abs((old.number or 0) - (new.number or 0)) <= 1  # "Under 18" is "17 or younger".
    rounded = comparison.may_drop and new.operator is not None
    explained = _derivable(new, old_values) or _derivable(old, new_values)
    check = "value.date" if "value.date" in (old.check, new.check) else "value.number"
    return changed(old, new, check=check, sure=not (adjacent or rounded or explained))


def _is_omitted(amount: Amount, own: Reading, other: Reading, spare: list[Amount]) -> bool:
    """Whether the other text surely lacks this value, in any form."""
    if any(amount.equals(fact) or _same_figure(amount, fact) for fact in _amounts(other)):
        return False
    if amount.families & CALENDAR:
        return not spare and not other.text.mentions(other.text.lexicon.calendar.periods)
    small = amount.families <= {"", "share"} and (amount.number or 0) <= 4
    return not (spare or small or _derivable(amount, _amounts(other)))


def compare(comparison: Comparison) -> Iterator[Finding]:
    left = Pairing(_amounts(comparison.reference), _amounts(comparison.rewrite))
    same = left.take(lambda old, new: old.equals(new) and old.operator == new.operator)
    same += left.take(Amount.equals) + left.take(_compatible)
    same = [(old, new) for old, new in same if old.locked or new.locked]
    yield from (_operator_finding(old, new, comparison) for old, new in same)
    for families in {old.families for old, _ in same}:
        alike = [pair for pair in same if pair[0].families == families]
        if len({old.measures for old, _ in alike}) == len(alike):
            yield from swapped_owners(comparison, alike, "value.swap")

    yield from (changed(old, new, sure=False) for old, new in left.take(Amount.nears))
    # A value said twice in one text needs saying only once in the other.
    left.old = [fact for fact in left.old if not any(fact.equals(old) for old, _ in same)]
    left.new = [fact for fact in left.new if not any(fact.equals(new) for _, new in same)]
    yield from left.changed(lambda a, b: a.locked and b.locked and _same_figure(a, b), check="value.unit")
    for old, new in left.take(lambda a, b: a.locked and b.locked and a.families & b.families):
        yield _replacement(old, new, comparison)

    for old in [] if comparison.may_drop else left.old:
        if old.locked:
            sure = _is_omitted(old, comparison.reference, comparison.rewrite, left.new)
            yield missing(old, None, violates="value.omission" if sure else None)
    for new in left.new:
        if new.locked:
            sure = _is_omitted(new, comparison.rewrite, comparison.reference, left.old)
            yield missing(None, new, violates="value.omission" if sure else None)
