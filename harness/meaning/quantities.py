"""Numbers with their units: money, rates, ranges, compounds such as "2 hours 30 minutes"."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from harness.meaning.amounts import Amount, Measure
from harness.meaning.facts import Text
from harness.meaning.lexicon import Glossary, Lexicon, Unit, alternatives, phrases, plain
from harness.meaning.numbers import Number, find_numbers

RANGE = re.compile(r"\s?(?:-|–|to|and|or|by|x|×)\s?")
COMPOUND = re.compile(r"\s(?:and\s)?")
AND_A_HALF = re.compile(r"\sand\sa\shalf\b")
ONE_IN = re.compile(r"\s(?:[a-z]+\s)?(?:in|out\sof)\s(?:every\s)?")


@dataclass(frozen=True)
class Quantity:
    start: int
    end: int
    number: Number
    units: tuple[Unit, ...] = ()
    per: Unit | None = None
    locked: bool = True
    recurring: bool = False


class UnitReader:
    """Reads what stands on either side of a number."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.units: dict[str, tuple[Unit, ...]] = defaultdict(tuple)
        for unit in lexicon.units.values():
            for name in {plain(name) for name in (*unit.names, *unit.signs)}:
                self.units[name] += (unit,)
        names = [name for unit in lexicon.units.values() for name in unit.names]
        signs = alternatives(sign for unit in lexicon.units.values() for sign in unit.signs)
        periods = alternatives(n for u in lexicon.units.values() if u.family == "time" for n in u.names)
        singular = alternatives(name for name in lexicon.units if name in names)
        self.sign = re.compile(rf"({signs})\s?$", re.I)
        self.scale = re.compile(alternatives(lexicon.numbers.money_scales), re.I)
        self.unit = re.compile(
            rf"(?:(?:\sof)?\san?(?=\s)|\s{alternatives(lexicon.numbers.fillers)})?[\s-]?({alternatives(names)})(?![\d&])",
            re.I,
        )
        self.per = re.compile(
            rf"(?:\s?/\s?|[\s-]{alternatives(lexicon.rates.markers)}[\s-])({periods})", re.I
        )
        single = alternatives((*lexicon.rates.markers, *lexicon.rates.singles))
        self.one = re.compile(rf"({single})\s(?:\w+\s)??({singular})", re.I)
        self.below_zero = re.compile(rf"\s{alternatives(lexicon.numbers.below_zero)}", re.I)
        self.adverb = phrases(tuple(lexicon.rates.adverbs))
        self.implied = Glossary(lexicon.numbers.implied)

    def around(self, number: Number, text: str) -> Quantity:
        start, end, units = number.start, number.end, tuple[Unit, ...]()
        if sign := self.sign.search(text, max(0, start - 5), start):
            start, units = sign.start(), self.units[plain(sign[1])]
            if scale := self.scale.match(text, end):
                value = number.value * self.lexicon.numbers.money_scales[plain(scale[0])]
                number, end = replace(number, value=value), scale.end()
        elif not number.ordinal and (unit := self.unit.match(text, end)):
            if number.fraction or not re.match(r"\s(of\s)?an?\s", unit[0]):
                end, units = unit.end(), self.units[plain(unit[1])]
            if half := AND_A_HALF.match(text, end):
                number, end = replace(number, value=number.value + 0.5), half.end()
        if below := self.below_zero.match(text, end):
            number, end = replace(number, value=-number.value), below.end()
        per = self.per.match(text, end) if units else None
        period = self.units[plain(per[1])][0] if per else None
        return Quantity(start, per.end() if per else end, number, units, period)

    def unspoken(self, text: str) -> Iterator[Quantity]:
        """Amounts with no numeral: "an hour", "weekly", "both"."""
        for match in self.one.finditer(text):
            half = AND_A_HALF.match(text, match.end())
            number = Number(match.start(), (half or match).end(), 1.5 if half else 1)
            units, recurring = self.units[plain(match[2])], plain(match[1]) in self.lexicon.rates.markers
            yield Quantity(number.start, number.end, number, units, locked=False, recurring=recurring)
        for match in self.adverb.finditer(text):
            unit = self.lexicon.units[self.lexicon.rates.adverbs[plain(match[0])]]
            yield Quantity(*match.span(), Number(*match.span(), 1), (unit,), locked=False, recurring=True)
        for value, match in self.implied.find(text):
            yield Quantity(*match.span(), Number(*match.span(), float(value)), locked=False)


unit_reader = cache(UnitReader)


def _joined(first: Quantity, second: Quantity, text: str) -> list[Quantity]:
    """Two neighbours, merged or with their unit shared where they belong together."""
    gap = text[first.end : second.start]
    a, b = first.number, second.number
    if first.units and second.units and COMPOUND.fullmatch(gap):
        for large, small in ((x, y) for x in first.units for y in second.units):
            if large.family == small.family and large.size > b.value * small.size and not large.offset:
                number = replace(a, value=a.value + b.value * small.size / large.size)
                return [replace(first, end=second.end, number=number, units=(large,), per=second.per)]
    if (
        not first.units
        and not second.units
        and not b.ordinal
        and ONE_IN.fullmatch(gap)
        and 0 < a.value < b.value
    ):
        share = Number(first.start, second.end, a.value / b.value, fraction=True)
        return [
            Quantity(first.start, second.end, share, locked=False),
            *(replace(q, locked=False) for q in (first, second)),
        ]
    if not first.units and not a.ordinal and RANGE.fullmatch(gap):
        return [replace(first, units=second.units, per=second.per), second]
    return [first, second]


def _measures(quantity: Quantity) -> Iterator[Measure]:
    value, per = quantity.number.value, quantity.per
    for unit in quantity.units:
        size = value * unit.size + unit.offset
        if per:
            yield Measure(f"{unit.family} per time", size / per.size, unit.rough or per.rough)
        else:
            yield Measure(unit.family, size, unit.rough)
    if not quantity.units:
        yield Measure("share" if quantity.number.fraction else "", value)


def _amount(quantity: Quantity, text: Text) -> Amount:
    span, number = text.span(quantity.start, quantity.end), quantity.number
    written = text.raw[number.start : number.end].lower()

    idiomatic = not quantity.units and written in text.lexicon.numbers.idiomatic
    measures = tuple(_measures(quantity))
    return Amount(
        dimension="value",
        check="value.number",
        span=span,
        form=f"{measures[0].size:g} ({measures[0].family or 'count'})",
        locked=quantity.locked and not idiomatic,
        measures=measures,
        number=number.value,
        recurring=quantity.recurring,
    )


def _overlap(extra: Quantity, other: Quantity) -> bool:
    """The period of a rate and the unit after an ordinal ("the first week") also count by themselves."""
    end = other.number.end + 1 if other.per and extra.recurring else other.end
    return not other.number.ordinal and other.start < extra.end and extra.start < end


def find_quantities(text: Text, visible: str) -> list[Amount]:
    """The quantities in `visible`, which is the text with its dates and codes blanked out."""
    reader = unit_reader(text.lexicon)
    extras = list(reader.unspoken(visible))
    halves = {extra.end for extra in extras if extra.number.value == 1.5}  # "A day and a half".
    found: list[Quantity] = []
    for number in find_numbers(visible, text.lexicon):
        if number.end not in halves and not (found and number.start < found[-1].end):
            quantity = reader.around(number, visible)
            found[-1:] = _joined(found[-1], quantity, visible) if found else [quantity]
    found += [extra for extra in extras if not any(_overlap(extra, other) for other in found)]
    return [_amount(quantity, text) for quantity in found]
