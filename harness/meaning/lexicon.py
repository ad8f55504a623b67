"""The word lists, read from the bytes that a design's digest covers."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from harness.data.vocabulary import Dimension
from harness.errors import InputError

Words = tuple[str, ...]
WordPairs = tuple[tuple[str, str], ...]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class General(Section):
    suffixes: Words
    light: frozenset[str]
    back_pointers: frozenset[str]
    titles: frozenset[str]
    name_endings: Words
    not_codes: frozenset[str]
    labels: frozenset[str]


class Numbers(Section):
    cardinals: Words
    scales: dict[str, int]
    money_scales: dict[str, int]
    ordinals: dict[str, int]
    fractions: dict[str, int]
    glyphs: dict[str, float]
    idiomatic: frozenset[str]
    fillers: Words
    below_zero: Words
    implied: dict[str, Words]


class Rates(Section):
    markers: Words
    singles: Words
    adverbs: dict[str, str]


class Unit(Section):
    family: str
    size: float
    offset: float = 0
    rough: bool = False
    names: Words
    signs: Words = ()


class Operators(Section):
    before: dict[str, Words]
    after: dict[str, Words]
    loose: frozenset[str]
    restating: Words
    temporal: frozenset[str]
    changes: frozenset[str]
    hints: Words


class Calendar(Section):
    weekdays: tuple[Words, ...]
    months: tuple[Words, ...]
    hours: dict[str, int]
    morning: Words
    evening: Words
    prepositions: Words
    periods: Words


class Modality(Section):
    forces: dict[str, Words]
    conflicts: WordPairs
    hedges: Words
    hints: frozenset[str]


class Scope(Section):
    quantifiers: dict[str, Words]
    quantifier_conflicts: WordPairs
    free_choice: Words
    joint: Words
    connectives: dict[str, Words]
    conditions: dict[str, Words]


class Markers(Section):
    forward: Words
    backward: Words
    forward_adverbs: Words
    forward_verbs: Words
    backward_verbs: Words


class Order(Section):
    time: Markers
    cause: Markers
    not_steps: frozenset[str]
    overlap: Words


class Roles(Section):
    symmetric: frozenset[str]
    converses: WordPairs
    degrees: frozenset[str]
    comparatives: WordPairs


class Polarity(Section):
    negators: frozenset[str]
    reversers: frozenset[str]
    hints: frozenset[str]
    idioms: frozenset[str]
    suffixes: Words
    prefixes: Words
    false_opposites: frozenset[str]
    antonyms: WordPairs


class Lexicon(Section):
    """One lexicon file. Hashed by identity, so that patterns compiled from it can be cached."""

    format: Literal[1]
    words: General
    cues: dict[Dimension, Words]
    numbers: Numbers
    rates: Rates
    units: dict[str, Unit]
    operators: Operators
    calendar: Calendar
    modality: Modality
    scope: Scope
    order: Order
    roles: Roles
    polarity: Polarity

    def __hash__(self) -> int:
        return id(self)


@cache
def read_lexicon(content: bytes) -> Lexicon:
    try:
        return Lexicon.model_validate(tomllib.loads(content.decode()))
    except (UnicodeDecodeError, tomllib.TOMLDecodeError, ValidationError) as error:
        raise InputError(f"The lexicon cannot be read; compare it with english-1.toml. {error}") from error


def alternatives(phrases: Iterable[str]) -> str:
    """A pattern for any one of `phrases`, longest first, that does not begin or end inside a word."""
    ordered = sorted(set(phrases), key=lambda phrase: (-len(phrase), phrase))
    spelled = (re.escape(phrase).replace(r"\ ", r"[\s-]").replace("'", "['’]") for phrase in ordered)
    edge = r"(?:(?<![^\W\d_])|(?![^\W\d_]))"
    return f"{edge}(?:{'|'.join(spelled) or '(?!)'}){edge}"


@cache
def phrases(words: Words) -> re.Pattern[str]:
    return re.compile(alternatives(words), re.IGNORECASE)


def plain(phrase: str) -> str:
    """The lexicon's spelling of a phrase that `alternatives` matched."""
    return re.sub(r"[\s-]", " ", phrase.casefold().replace("μ", "µ")).replace("’", "'")


class Glossary:
    """Finds phrases and tells which list each came from."""

    def __init__(self, lists: dict[str, Words]) -> None:
        self._names = {plain(phrase): name for name, words in lists.items() for phrase in words}
        self.pattern = phrases(tuple(phrase for words in lists.values() for phrase in words))

    def name(self, phrase: str) -> str:
        return self._names[plain(phrase)]

    def find(self, text: str) -> list[tuple[str, re.Match[str]]]:
        found = self.pattern.finditer(text)
        return [(self.name(match[0]), match) for match in found if plain(match[0]) in self._names]
