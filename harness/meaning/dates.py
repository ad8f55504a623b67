"""Weekdays, dates and clock times. A date is split into month, day and year, so any spelling compares."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from harness.meaning.amounts import Amount, Measure
from harness.meaning.facts import Text
from harness.meaning.lexicon import Glossary, Lexicon, alternatives, phrases, plain
from harness.meaning.numbers import find_numbers

ISO_DATE = re.compile(r"\b(?P<year>\d{4})[-/](?P<month>\d\d)[-/](?P<day>\d\d)\b")
SHORT_DATE = re.compile(r"\b(?P<first>\d\d?)([/.-])(?P<second>\d\d?)\2(?P<year>\d{4}|(?<=/)\d\d)\b")
DAY = 24 * 60


@cache
def _names(lexicon: Lexicon) -> Glossary:
    lists = {"weekday": lexicon.calendar.weekdays, "month": lexicon.calendar.months}
    return Glossary({f"{kind} {n}": names for kind in lists for n, names in enumerate(lists[kind], 1)})


@cache
def _clock(lexicon: Lexicon) -> re.Pattern[str]:
    calendar, cardinals = lexicon.calendar, lexicon.numbers.cardinals
    hour = rf"[01]?\d|2[0-4]|{alternatives([*cardinals[1:13], *calendar.hours])}"
    minutes = rf"{alternatives(cardinals[20:24])}(?:[\s-]{alternatives(cardinals[1:10])})?|ten|fifteen"
    return re.compile(
        rf"""(?<![\w.:,$£€])
        (?:(?P<offset>half|(?:a\s)?quarter|five|{minutes}|\d\d?(?=\sminutes|\spast))(?:\sminutes)?
           [\s-](?P<way>past|to)[\s-])?
        (?P<hour>{hour})(?:(?P<mark>[:.h]|(?<=\d\d)(?=\d\d\s(?:hours|hrs)))(?P<minute>[0-5]\d)|[\s-](?P<spoken>{minutes}))?
        (?!\d|[.,:]\d)(?P<clock>\so['’]clock|\s(?:noon|midday|midnight))?
        (?:\s?(?:(?P<am>{alternatives(calendar.morning)})|(?P<pm>{alternatives(calendar.evening)})|(?P<night>at\snight)))?
        (?![^\W\d])""",
        re.IGNORECASE | re.VERBOSE,
    )


def _part(text: Text, where: tuple[int, int], family: str, sizes: Iterable[float]) -> Amount:
    measures = tuple(Measure(family, size) for size in sizes)
    return Amount(
        dimension="value",
        check="value.date",
        span=text.span(*where),
        form=f"{family} {' or '.join(f'{measure.size:g}' for measure in measures)}".strip(),
        measures=measures,
        number=None if family else measures[0].size,
    )


def _count(words: str, lexicon: Lexicon) -> float:
    if plain(words) in lexicon.calendar.hours:
        return lexicon.calendar.hours[plain(words)]
    if words.lower().endswith(("half", "quarter")):
        return 30 if words.lower() == "half" else 15
    return next(find_numbers(words, lexicon)).value


def _minutes(match: re.Match[str], lexicon: Lexicon) -> list[float]:
    """The minutes after midnight that a match can mean; none if it is no time of day."""
    named = plain(match["hour"]) in lexicon.calendar.hours
    marked = match["am"] or match["pm"] or match["night"] or match["clock"] or named
    offset, way = (match["offset"] or "").lower(), (match["way"] or "").lower()
    after_at = phrases(lexicon.calendar.prepositions).fullmatch(
        "".join(match.string[: match.start()].split()[-1:])
    )
    spoken = way == "past" or offset.endswith("quarter") or (after_at and (way or match["spoken"]))
    if not (marked or spoken or match["mark"] in (":", "h") or (match["mark"] == "" and match[0][0] == "0")):
        return []
    hour = _count(match["hour"], lexicon)
    minute = int(match["minute"] or 0) + (_count(match["spoken"], lexicon) if match["spoken"] else 0)
    if offset:
        minute += _count(offset, lexicon) * (1 if way == "past" else -1)
    if match["am"] or match["pm"]:
        hours = [hour % 12 + (12 if match["pm"] else 0)]
    elif named or hour > 12 or match["hour"].startswith("0"):
        hours = [hour]
    else:
        hours = [hour, hour + 12]
    return [(hour * 60 + minute) % DAY for hour in hours]


def _numeric(text: Text) -> Iterator[Amount]:
    for match in ISO_DATE.finditer(text.raw):
        for name, family in (("year", ""), ("month", "month"), ("day", "")):
            yield _part(text, match.span(name), family, [int(match[name])])
    for match in SHORT_DATE.finditer(text.raw):
        first, second, year = (int(match[name]) for name in ("first", "second", "year"))
        orders = [(month, day) for month, day in ((second, first), (first, second)) if 1 <= month <= 12]
        if orders:
            where = match.start(), match.end("second")
            yield _part(text, where, "month", [month for month, _ in orders])
            yield _part(text, where, "", [day for _, day in orders])
            yield _part(text, match.span("year"), "", [year] if year > 99 else [2000 + year, 1900 + year])


def _named(text: Text) -> Iterator[Amount]:
    for name, match in _names(text.lexicon).find(text.raw):
        family, position = name.split()
        word, token = match[0], text.tree.between(*match.span())[0]
        beside_digit = re.match(r"\.?\s\d", text.raw[match.end() :]) or re.search(
            r"\d(?:st|nd|rd|th)?\s(?:of\s)?$", text.raw[: match.start()][-10:]
        )
        # "May", "March" and "Jan" are also a modal, a verb and a person.
        ordinary = token.pos in ("AUX", "VERB") or (
            len(word) == 3 and (word != "May" or token.dep == "nsubj")
        )
        if len(word) > 5 or (word[0].isupper() and (beside_digit or not ordinary)):
            yield _part(text, match.span(), family, [int(position)])


def find_dates(text: Text) -> list[Amount]:
    """Every weekday, month, clock time and part of a numeric date. A day beside a month is left a number."""
    found = [*_numeric(text), *_named(text)]
    position = 0
    while match := _clock(text.lexicon).search(text.raw, position):
        position = match.end()
        if match["way"] == "to" and phrases(("from", "between")).search(text.raw[: match.start()][-8:]):
            position = match.end("way")  # "From five to six" is a range.
        elif minutes := _minutes(match, text.lexicon):
            found.append(_part(text, match.span(), "clock", minutes))
    return found
