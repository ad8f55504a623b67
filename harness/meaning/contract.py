"""A contract: the facts of a reference that are locked, wording that must stay, and names that are equal."""

import tomllib
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StrictBool, ValidationError, model_validator

from harness.data.files import read_text
from harness.data.vocabulary import Dimension
from harness.errors import InputError
from harness.meaning.records import Span
from harness.meaning.wording import Edit, Edited, Wording, words_of
from harness.trust.digests import sha256
from harness.trust.records import Model, explain

MAX_CHARACTERS = 100_000
MAX_ENTRIES = 10_000


def _worded(phrase: str) -> str:
    if not words_of(phrase):
        raise ValueError("a wording cannot be empty")
    return phrase


Phrase = Annotated[str, AfterValidator(_worded)]


def wording_digest(text: str) -> str:
    return sha256(" ".join(words_of(text)).encode())


class Term(Model):
    """One fact. `nth` picks one occurrence of its text; without it, the term is about all of them."""

    locked: StrictBool = True
    dimension: Dimension
    text: Phrase
    nth: int | None = Field(default=None, ge=1)

    def spans(self, reference: Wording) -> list[Span]:
        found = list(reference.find(self.text))
        return found[self.nth - 1 : self.nth] if self.nth else found


class Contract(Model):
    """Whatever it does not unlock stays locked, listed or not."""

    format: Literal[1] = 1
    reference_sha256: str | None = None  # Without it, the contract serves any reference.
    verbatim: tuple[Phrase, ...] = Field(default=(), max_length=MAX_ENTRIES)
    aliases: tuple[tuple[Phrase, ...], ...] = Field(default=(), max_length=MAX_ENTRIES)
    facts: tuple[Term, ...] = Field(default=(), max_length=MAX_ENTRIES)

    @model_validator(mode="after")
    def _aliases_are_clear(self) -> Self:
        groups: dict[tuple[str, ...], int] = {}
        for number, group in enumerate(self.aliases):
            if len(group) < 2:
                raise ValueError('a group of aliases needs two names, as in [["the tenant", "the Lessee"]]')
            for name in group:
                if groups.setdefault(words_of(name.lower()), number) != number:
                    raise ValueError(f"{name!r} is in two groups of aliases")
        return self

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.model_validate(tomllib.loads(read_text(path)))
        except ValidationError as error:
            raise InputError(f"{path} is not a valid contract: {explain(error)}") from None
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is not TOML: {error}") from None

    def require_fit(self, references: list[str]) -> None:
        """Refuse another text's contract, and an entry that a slip of the hand has left without effect."""
        if self.reference_sha256 and set(map(wording_digest, references)) != {self.reference_sha256}:
            raise InputError(
                "The contract was written for another reference. Write a new one with `harness contract`, "
                "or remove its reference_sha256 to use it with any reference."
            )
        texts = [Wording(text) for text in set(references)]
        absent = [phrase for phrase in self.verbatim if not any(any(text.find(phrase)) for text in texts)]
        absent += [term.text for term in self.facts if not any(map(term.spans, texts))]
        if absent:
            raise InputError(
                f"The contract names {', '.join(map(repr, absent[:5]))}, which no reference says (or not as "
                "often as `nth` asks). Copy whole words, with their case."
            )

    def with_first_names(self, text: Wording) -> Edited:
        """The text with every alias replaced by the first name of its group. Longer names win."""
        names = sorted(((n, group[0]) for group in self.aliases for n in group), key=lambda n: -len(n[0]))
        edits = []
        for name, first in names:
            for span in text.find(name, any_case=True):
                opens = text.text[: span.start].rstrip(" \t\"“'‘(")[-1:] in ".!?\n"
                edits.append(Edit(span, first[0].upper() + first[1:] if opens else first))
        return Edited(text.text, edits)
