"""The deterministic half of a design: read each text's facts, then compare them. No model is asked."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from harness.data.vocabulary import DIMENSIONS, Dimension
from harness.meaning import entity, modality, order, polarity, role, scope, value
from harness.meaning.comparing import Comparison
from harness.meaning.facts import Fact, Reading, Text
from harness.meaning.lexicon import Lexicon
from harness.meaning.records import Finding, Pair
from harness.meaning.settings import Settings
from harness.models.cache import Cache
from harness.models.parser import Parser


class Checks(NamedTuple):
    facts: Callable[[Text], Iterable[Fact]]
    compare: Callable[[Comparison], Iterable[Finding]]


BY_DIMENSION: dict[Dimension, Checks] = {
    "entity": Checks(entity.facts, entity.compare),
    "value": Checks(value.facts, value.compare),
    "role": Checks(role.facts, role.compare),
    "scope": Checks(scope.facts, scope.compare),
    "modality": Checks(modality.facts, modality.compare),
    "order": Checks(order.facts, order.compare),
    "polarity": Checks(polarity.facts, polarity.compare),
}
LITERAL: tuple[Dimension, ...] = ("entity", "value", "polarity")
SHAPE_CUES = {"entity": re.compile(r"[^.!?\s]\s+[A-Z]"), "value": re.compile(r"\d")}


def checked_dimensions(settings: Settings) -> tuple[Dimension, ...]:
    if settings.representation == "claims":
        return DIMENSIONS
    literal = LITERAL if settings.literal_checks else ()
    return (*literal, "role") if settings.role_check else literal


def _cued(text: Text, dimension: Dimension) -> bool:
    shape = SHAPE_CUES.get(dimension)
    return text.mentions(text.lexicon.cues[dimension]) or bool(shape and shape.search(text.raw))


class Checker:
    """The checks that a design's settings turn on."""

    def __init__(self, settings: Settings, lexicon: Lexicon, *, cache: Cache | None = None) -> None:
        self.settings = settings
        self.lexicon = lexicon
        self.dimensions = checked_dimensions(settings)
        self._parser = Parser(settings.parser, cache=cache)

    def parse(self, texts: Iterable[str]) -> dict[str, Text]:
        trees = self._parser.parse(list(dict.fromkeys(texts)))
        return {tree.text: Text(tree, self.lexicon, normalise=self.settings.normalise) for tree in trees}

    def read(self, text: Text) -> Reading:
        """The facts of one text."""
        return Reading(
            text, tuple(fact for name in self.dimensions for fact in BY_DIMENSION[name].facts(text))
        )

    def locked(self, comparison: Comparison) -> tuple[Dimension, ...]:
        """The dimensions that apply to a case."""
        reference, rewrite = comparison.reference, comparison.rewrite
        if self.settings.applicability == "cues":
            # The subject and object check of a design without claims is asked for by name, and needs no cue.
            always = {"role"} if self.settings.role_check else set()
            return tuple(name for name in self.dimensions if name in always or _cued(reference.text, name))
        found = {fact.dimension for fact in (*reference.facts, *rewrite.facts)}
        if reference.text.counts:  # Any content word names something or says something of it.
            found |= {"entity", "role"}
        return tuple(name for name in self.dimensions if name in found)

    def compare(self, comparison: Comparison) -> list[Finding]:
        """A finding for each locked fact. Only the checks named in `vetoes` can find a violation."""
        return [
            finding.model_copy(update={"status": "unknown"})
            if finding.status == "violated" and finding.check not in self.settings.vetoes
            else finding
            for name in self.locked(comparison)
            for finding in BY_DIMENSION[name].compare(comparison)
        ]

    def findings(self, pairs: Sequence[Pair]) -> list[list[Finding]]:
        """The deterministic findings of each pair."""
        texts = self.parse(text for pair in pairs for text in (pair.reference, pair.rewrite))
        readings = {raw: self.read(text) for raw, text in texts.items()}
        return [
            self.compare(Comparison(readings[pair.reference], readings[pair.rewrite], pair.relation))
            for pair in pairs
        ]
