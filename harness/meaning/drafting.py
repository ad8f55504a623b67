"""The facts that a contract can name, and the editable file that lists them."""

import json
import textwrap
from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from itertools import groupby

from harness.data.vocabulary import DIMENSIONS
from harness.errors import InputError
from harness.meaning.checks import Checker
from harness.meaning.contract import MAX_CHARACTERS, Term, wording_digest
from harness.meaning.facts import Fact, Reading
from harness.meaning.wording import Wording

PREAMBLE = """\
# A contract. Edit it, then: harness check ... --contract THIS_FILE
format = 1
reference_sha256 = "{digest}"

# Wording that the rewrite must keep word for word, such as ["in writing"].
verbatim = []

# Names for one thing, such as [["the tenant", "the Lessee"]]. The first stands in for the others.
aliases = []

# Set locked = false to let a fact change or go. Deleting its line does not unlock it.
facts = ["""


class FactReader:
    """Reads all seven dimensions with a design's parser and lexicon, whichever of them the design checks."""

    def __init__(self, checker: Checker) -> None:
        self._checker = copy(checker)
        self._checker.dimensions = DIMENSIONS
        self._checker.settings = checker.settings.model_copy(update={"normalise": True})

    def read(self, text: str) -> Reading:
        """The facts in the order of the text. The words of one name are one fact."""
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"A contract covers up to {MAX_CHARACTERS:,} characters, not {len(text):,}.")
        reading = self._checker.read(self._checker.parse([text])[text])
        facts: list[Fact] = []
        for fact in reading.facts:
            last = facts[-1] if facts else None
            if (
                last
                and last.check == fact.check == "entity.name"
                and text[last.span.end : fact.span.start] == " "
            ):
                span = reading.text.span(last.span.start, fact.span.end)
                facts[-1] = replace(last, span=span, form=last.form + fact.form)
            elif fact.check not in ("polarity.antonym", "role.participant", "role.attribute"):
                facts.append(fact)
        facts.sort(key=lambda fact: (fact.span.start, DIMENSIONS.index(fact.dimension)))
        return Reading(reading.text, tuple(facts))


def _terms(reading: Reading) -> Iterator[tuple[Fact, Term]]:
    wording, seen = Wording(reading.text.raw), set()
    for fact in reading.facts:
        span = wording.whole(fact.span)
        starts = [found.start for found in wording.find(span.text)]
        # A name is one fact, however often it occurs.
        nth = starts.index(span.start) + 1 if len(starts) > 1 and fact.dimension != "entity" else None
        term = Term(dimension=fact.dimension, text=" ".join(span.text.split()), nth=nth)
        if fact.locked and term not in seen:
            seen.add(term)
            yield fact, term


def _line(term: Term) -> str:
    text = json.dumps(term.text, ensure_ascii=not term.text.isprintable()).replace("\x7f", "\\u007f")
    nth = f", nth = {term.nth}" if term.nth else ""
    return f'  {{ locked = true, dimension = "{term.dimension}", text = {text}{nth} }},'


def draft(reading: Reading) -> str:
    """A contract that locks every fact, each under the sentence that it comes from."""
    text = reading.text
    lines = [PREAMBLE.format(digest=wording_digest(text.raw))]
    for root, terms in groupby(_terms(reading), key=lambda found: text.under(found[0].span)[0].root):
        sentence = "".join(c if c.isprintable() else " " for c in text.cover(root.subtree()).text)
        lines += ["", *(f"  # {line}" for line in textwrap.wrap(" ".join(sentence.split()), 100))]
        lines += [_line(term) for _, term in terms]
    return "\n".join([*lines, "]", ""])
