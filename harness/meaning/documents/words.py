"""The word lists of words.toml."""

import tomllib
from importlib.resources import files

from harness.meaning.lexicon import Section, Words


class _Lists(Section):
    abbreviations: frozenset[str]
    before_numbers: frozenset[str]
    empty: frozenset[str]
    english: frozenset[str]
    singular_pronouns: Words
    plural_pronouns: Words
    openers: Words
    not_openers: Words
    step_openers: Words
    item_names: Words


WORDS = _Lists.model_validate(tomllib.loads((files(__package__) / "words.toml").read_text("utf-8")))
