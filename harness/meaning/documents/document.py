"""One side of a long pair, and passages cut from it that remember where they came from."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

from harness.meaning.documents.grammar import PRONOUNS, has_loose_pronoun, opens_by_leaning
from harness.meaning.documents.sentences import Sentence, split
from harness.meaning.facts import Text
from harness.meaning.lexicon import phrases
from harness.meaning.records import Span

Parse = Callable[[Iterable[str]], Mapping[str, Text]]


class Document:
    def __init__(self, text: str, parse: Parse) -> None:
        self.text = text
        self.sentences = split(text)
        self.wordings = [sentence.text for sentence in self.sentences]
        self.parse = parse
        self._starts = [sentence.span.start for sentence in self.sentences]

    @cached_property
    def leaning(self) -> set[int]:
        """The sentences that point back to the one before them."""
        parsed = self.parse(wording for wording in self.wordings[1:] if phrases(PRONOUNS).search(wording))
        return {
            number
            for number, wording in enumerate(self.wordings)
            if number
            and (opens_by_leaning(wording) or (wording in parsed and has_loose_pronoun(parsed[wording])))
        }

    def antecedents(self, number: int) -> list[int]:
        """The sentence that one points back to, and the first of the chain if that points back too."""
        first = number
        while first in self.leaning:
            first -= 1
        return sorted({first, number - 1}) if first < number else []

    def sentence_at(self, position: int) -> Sentence:
        return self.sentences[bisect_right(self._starts, position) - 1]

    def spans(self, numbers: Iterable[int]) -> tuple[Span, ...]:
        return tuple(self.sentences[number].span for number in numbers)


class Passage:
    """Some sentences on one line, as the pair verifier is shown them."""

    def __init__(self, document: Document, numbers: Sequence[int]) -> None:
        self.document = document
        self.sentences = document.spans(numbers)
        self.text = " ".join(document.wordings[number] for number in numbers)

    @cached_property
    def _origins(self) -> list[tuple[int, int]]:
        """Where each word starts, here and in the document."""
        there = (s.start + word.start() for s in self.sentences for word in re.finditer(r"\S+", s.text))
        return list(zip((word.start() for word in re.finditer(r"\S+", self.text)), there, strict=True))

    def _origin(self, position: int) -> int:
        here, there = self._origins[bisect_right(self._origins, position, key=lambda word: word[0]) - 1]
        return there + position - here

    def trace(self, span: Span) -> list[Span]:
        """A span of the passage as spans of the document, one for each sentence that it touches."""
        start, end = self._origin(span.start), self._origin(max(span.start, span.end - 1)) + 1
        cuts = ((max(start, sentence.start), min(end, sentence.end)) for sentence in self.sentences)
        return [Span(start=a, end=b, text=self.document.text[a:b]) for a, b in cuts if a < b]
