"""Value: numbers, units, dates and times, their operators, and whose they are."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from harness.meaning.amounts import Amount, Measure, loose_operators, with_operator
from harness.meaning.comparing import Comparison, Pairing, changed, finding, kept, missing
from harness.meaning.dates import find_dates
from harness.meaning.entity import find_codes
from harness.meaning.facts import Reading, Text
from harness.meaning.owners import swapped_owners
from harness.meaning.quantities import find_quantities
from harness.meaning.records import Finding

MANY_FIGURES = 30
"""From more figures than this, arithmetic gives almost any number."""
CALENDAR = frozenset({"weekday", "month", "clock"})
# A negation, or a sentence about the other side of a limit, turns each of these into its partner.
COMPLEMENTS = ({"at_least", "less_than"}, {"at_most", "more_than"})
SAME_DIRECTION = ({"at_least", "more_than"}, {"at_most", "less_than"})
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


def _change(amount: Amount, text: Text) -> str | None:
    """ "By" or "to", where it ties the amount to a word such as "rise"."""
    link = text.tokens[max(text.under(amount.span)[0].index - 1, 0)]
    governed = any(token.lemma.lower() in text.lexicon.operators.changes for token in link.ancestors())
    return link.lower if governed and amount.check == "value.number" else None


def _operator_finding(old: Amount, new: Amount, comparison: Comparison) -> Finding:
    """The finding for two equal values."""
    reference, rewrite = comparison.reference, comparison.rewrite
    was, now = _change(old, reference.text), _change(new, rewrite.text)
    if {was, now} == {"by", "to"}:
        reason = f'a change {was} "{old.span.text}" became a change {now} "{new.span.text}"'
        return finding("violated", "value.operator", reason, [old], [new])
    if old.operator == new.operator:
        return kept(old, new)
    lexicon, pair = reference.text.lexicon.operators, {old.operator, new.operator}
    loose = {old.operator_words, new.operator_words} & lexicon.loose
    if None in pair:
        bare = rewrite if old.operator else reference
        # "40" entails "at least 40", so a summary may add an operator; "exactly" adds only stress.
        sure = not (
            loose
            or "exactly" in pair
            or not (old.locked and new.locked)
            or (comparison.may_drop and new.operator)
            or bare.text.vocabulary.intersection(lexicon.hints)
            or any(amount.operator for amount in _amounts(bare))
            or comparison.turned(old, new)
        )
    elif old.families == {"time"} and len({old.operator_words, new.operator_words} & lexicon.temporal) == 1:
        sure = False
    elif pair in COMPLEMENTS:
        sure = reference.text.mentions(lexicon.restating) == rewrite.text.mentions(lexicon.restating)
    elif pair in SAME_DIRECTION:
        sure = not loose and not comparison.may_drop
    else:
        sure = pair <= LIMITS or (
            pair not in ({"about", "nearly"}, {"less_than", "nearly"})
            and loose <= {"about", "around"}
            and not comparison.may_drop
        )
    stray = any(loose_operators(reading.text, _amounts(reading)) for reading in (reference, rewrite))
    sure = sure and not stray and not comparison.unevenly_turned(old, new)
    return changed(old, new, check="value.operator", sure=sure)


def _periods(left: Pairing[Amount], comparison: Comparison) -> list[Finding]:
    """A rate whose period is all that differs, as when "per day" becomes "weekly"."""
    alone = len(left.old) == len(left.new) == 1 and not comparison.may_drop
    return left.changed(
        lambda old, new: (
            alone
            and old.families == new.families == {"time"}
            and (old.recurring or old.locked)
            and (new.recurring or new.locked)
        ),
        check="value.unit",
    )


def _derivable(amount: Amount, others: list[Amount]) -> bool:
    """Whether arithmetic on the other text's figures gives this one: a total, a remainder, a share."""
    if amount.check == "value.date":
        return False
    if len(others) > MANY_FIGURES:
        return True
    sizes = [other.measures[0].size for other in others]
    results = (
        [result for size in sizes for result in (abs(1 - size), 1 + size)]
        if "share" in amount.families
        else []
    )
    for a, b in combinations(others, 2):
        for x, y in ((a.number, b.number), (a.measures[0].size, b.measures[0].size)):
            if x and y and a.families == b.families:
                results += [x + y, abs(x - y)]
            if x and y and 1 not in (x, y):
                results += [x * y, x / y, y / x]
    values = (amount.number or 0, amount.measures[0].size)
    return any(math.isclose(result, value) for result in results for value in values)


def _replacement(old: Amount, new: Amount, comparison: Comparison) -> Finding:
    """The finding for two values of one kind that differ."""
    old_values, new_values = _amounts(comparison.reference), _amounts(comparison.rewrite)
    limited = old.operator != new.operator and {old.operator, new.operator} & LIMITS
    adjacent = limited and abs((old.number or 0) - (new.number or 0)) <= 1  # "Under 18" is "17 or younger".
    # A summary may round, name a case within a limit or a range, or count on from a date.
    dated = comparison.reference.of("value.date")
    counted = (
        dated and any(value.families == {"time"} for value in old_values) and old.families <= {"", *CALENDAR}
    )
    ranged = old.check == "value.date" and sum(value.families == old.families for value in old_values) > 1
    inferred = comparison.may_drop and (old.operator or new.operator or counted or ranged)
    excepted = old.check == "value.date" and comparison.unevenly_turned(old, new)
    explained = _derivable(new, old_values) or _derivable(old, new_values)
    check = "value.date" if "value.date" in (old.check, new.check) else "value.number"
    return changed(old, new, check=check, sure=not (adjacent or inferred or excepted or explained))


def _is_omitted(amount: Amount, own: Reading, other: Reading, spare: list[Amount]) -> bool:
    """Whether the other text surely lacks this value, in any form."""
    if any(amount.equals(fact) or _same_figure(amount, fact) for fact in _amounts(other)):
        return False
    dated = amount.families & CALENDAR or (amount.families == {""} and own.of("value.date"))
    if dated and other.text.mentions(other.text.lexicon.calendar.periods):
        return False
    small = amount.number == 1 or (amount.families <= {"", "share"} and (amount.number or 0) <= 5)
    return not (spare or small or _derivable(amount, _amounts(other)))


def compare(comparison: Comparison) -> Iterator[Finding]:
    left = Pairing(_amounts(comparison.reference), _amounts(comparison.rewrite))
    same = left.take(lambda old, new: old.equals(new) and old.operator == new.operator)
    same += left.take(Amount.equals) + left.take(_compatible)
    yield from (_operator_finding(old, new, comparison) for old, new in same if old.locked or new.locked)
    single = [
        pair for pair in same if sum(pair[0].equals(old) for old in _amounts(comparison.reference)) == 1
    ]
    yield from swapped_owners(comparison, single, "value.swap")

    yield from (changed(old, new, sure=False) for old, new in left.take(Amount.nears))
    # A value said twice in one text needs saying only once in the other.
    left.old = [fact for fact in left.old if not any(fact.equals(old) for old, _ in same)]
    left.new = [fact for fact in left.new if not any(fact.equals(new) for _, new in same)]
    yield from left.changed(lambda a, b: a.locked and b.locked and _same_figure(a, b), check="value.unit")
    for old, new in left.take(lambda a, b: a.locked and b.locked and a.families & b.families):
        yield _replacement(old, new, comparison)
    if not any(old.number != new.number for old, new in same):  # A converted rate has a new period by right.
        yield from _periods(left, comparison)

    for old in [] if comparison.may_drop else left.old:
        if old.locked:
            sure = _is_omitted(old, comparison.reference, comparison.rewrite, left.new)
            yield missing(old, None, violates="value.omission" if sure else None)
    for new in left.new:
        if new.locked:
            sure = _is_omitted(new, comparison.rewrite, comparison.reference, left.old)
            yield missing(None, new, violates="value.omission" if sure else None)
