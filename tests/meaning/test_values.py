"""Properties of the number, unit and date readers."""

import calendar
from datetime import date

import pint
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.meaning import value
from harness.meaning.numbers import find_numbers

seeded = settings(derandomize=True, max_examples=40, deadline=None)


def amounts(checker, text):
    return [amount for amount in value.facts(checker.parse([text])[text]) if amount.locked]


def in_words(n, words):
    if n < 20:
        return words[n]
    if n < 100:
        return words[18 + n // 10] + (f"-{words[n % 10]}" if n % 10 else "")
    size, name = next(
        scale for scale in ((10**6, "million"), (1000, "thousand"), (100, "hundred")) if n >= scale[0]
    )
    rest = f" {'and ' * (n % size < 100)}{in_words(n % size, words)}" if n % size else ""
    return f"{in_words(n // size, words)} {name}{rest}"


@settings(seeded, max_examples=300)
@given(st.integers(0, 10**9 - 1))
def test_a_number_reads_the_same_in_digits_and_in_words(checker, n):
    for spelling in (str(n), f"{n:,}", in_words(n, checker.lexicon.numbers.cardinals)):
        assert [number.value for number in find_numbers(f"We saw {spelling} birds.", checker.lexicon)] == [n]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("two and a half", [2.5]),
        ("three quarters of a million", [750_000]),
        ("1½ or 1 1/4", [1.5, 1.25]),
        ("half a dozen", [6]),
        ("minus 18 to -4", [-18, -4]),
        ("10-12", [10, 12]),
        ("the twenty-first", [21]),
        ("between ten and twenty", [10, 20]),
        ("between two hundred and three hundred", [200, 300]),
        ("from two thousand and three thousand", [2000, 3000]),
        ("3.5 billion", [3.5e9]),
    ],
)
def test_number_forms(checker, text, values):
    assert [number.value for number in find_numbers(text, checker.lexicon)] == values


def test_unit_sizes_agree_with_pint(checker):
    registry = pint.UnitRegistry()
    spelled = {
        "celsius": "degC",
        "fahrenheit": "degF",
        "acre": "43560 * foot**2",
        "quarter": "3 * month",
        "decade": "10 * year",
    }
    bases = {}
    for name, unit in checker.lexicon.units.items():
        if unit.family in (
            "working time",
            "points",
            "dollars",
            "euros",
            "sterling",
            "yen",
            "yuan",
            "rupees",
            "francs",
            "pesos",
        ):
            continue
        name = (
            spelled.get(name, name)
            .replace("_per_", "/")
            .replace("square_", "square ")
            .replace("cubic_", "cubic ")
        )
        name = name.replace("newton_", "newton*")
        seven = registry.Quantity(7, name) if unit.offset else 7 * registry(name)
        ratio = seven.to_base_units().magnitude / (7 * unit.size + unit.offset)
        assert ratio == pytest.approx(bases.setdefault(unit.family, ratio)), name
    assert len(bases) > 10


@seeded
@given(
    st.integers(2, 9999),
    st.sampled_from(
        [("km", "metres", 1000), ("hours", "min", 60), ("kg", "g", 1000), ("feet", "inches", 12)]
    ),
)
def test_only_the_right_conversion_is_equal(checker, n, units):
    large, small, factor = units
    given_, right, wrong = amounts(
        checker, f"Is {n} {large} just {n * factor:,} {small}, not {n * factor + 1} {small}?"
    )
    assert given_.equals(right)
    assert not given_.equals(wrong)


@seeded
@given(st.dates(date(1900, 1, 1), date(2099, 12, 31)))
def test_a_date_reads_the_same_in_any_spelling(checker, day):
    month = calendar.month_name[day.month]
    expected = {("", day.year), ("month", day.month), ("", day.day)}
    for spelling in (day.isoformat(), f"{day.day} {month} {day.year}", f"{month[:3]} {day.day}, {day.year}"):
        found = amounts(checker, f"It is due on {spelling}.")
        assert {(measure.family, measure.size) for amount in found for measure in amount.measures} == expected


@seeded
@given(st.integers(0, 23), st.integers(0, 59))
def test_a_time_reads_the_same_on_either_clock(checker, hour, minute):
    twelve = f"{hour % 12 or 12}:{minute:02}"
    right, wrong = ("p.m.", "am") if hour >= 12 else ("am", "p.m.")
    military, same, other = amounts(
        checker, f"Come at {hour:02}:{minute:02}, or {twelve} {right}, not {twelve} {wrong}"
    )
    assert military.equals(same)
    assert not same.equals(other)


def test_without_normalisation_only_spellings_count(rung):
    forty, also_forty = amounts(rung("C2").checker, "It is 40 kg, or 40,000 g.")
    assert not forty.equals(also_forty)
