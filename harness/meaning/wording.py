"""Finding a wording in a text, and editing a text so that spans can be traced back to it."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from harness.meaning.records import Span

# A figure is one word, so that "40" is not found in "40.5".
_WORD = re.compile(r"\d+(?:[.,:]\d+)+\w*|\w+|[^\w\s]")
_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")


def words_of(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.translate(_PLAIN_QUOTES)))


class Wording:
    """A text as whole words and marks. Spacing, line breaks and the style of quotes do not count."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._words = words_of(text)
        self._places = [match.span() for match in _WORD.finditer(text)]

    def span(self, start: int, end: int) -> Span:
        return Span(start=start, end=end, text=self.text[start:end])

    def find(self, phrase: str, *, any_case: bool = False) -> Iterator[Span]:
        """With `any_case`, a word in lower case matches any case, and "US" still does not match "us"."""
        wanted = words_of(phrase)
        for first in range(len(self._words) - len(wanted) + 1):
            if all(
                want == (word := self._words[first + n]) or (any_case and want == word.lower())
                for n, want in enumerate(wanted)
            ):
                yield self.span(self._places[first][0], self._places[first + len(wanted) - 1][1])

    def whole(self, span: Span) -> Span:
        """The span, widened or trimmed to whole words."""
        inside = [place for place in self._places if place[0] < span.end and span.start < place[1]]
        return self.span(inside[0][0], inside[-1][1])


def overlap(a: Span, b: Span) -> bool:
    return a.start < b.end and b.start < a.end


class Edit(NamedTuple):
    span: Span
    words: str


class Edited:
    """A text after some edits. Of edits that overlap, the first given is made."""

    def __init__(self, original: str, edits: Iterable[Edit]) -> None:
        made: list[Edit] = []
        for edit in edits:
            if not any(overlap(edit.span, other.span) for other in made):
                made.append(edit)
        self.original, self.text = original, ""
        self._moves: list[tuple[Span, Span]] = []
        done = 0
        for old, words in sorted(made, key=lambda edit: edit.span.start):
            start = len(self.text) + old.start - done
            self.text, done = self.text + original[done : old.start] + words, old.end
            self._moves.append((old, Span(start=start, end=len(self.text), text=words)))
        self.text += original[done:]

    def forward(self, span: Span) -> Span:
        return _carried(span, self._moves, self.text)

    def back(self, span: Span) -> Span:
        return _carried(span, [(new, old) for old, new in self._moves], self.original)


def _carried(span: Span, moves: list[tuple[Span, Span]], text: str) -> Span:
    """A span that touches an edit takes in the whole of it."""
    start, end = span.start, span.end
    for source, target in moves:
        if source.end <= span.start:
            start = span.start + target.end - source.end
        elif source.start <= span.start:
            start = target.start
        if source.start < span.end:
            end = target.end + max(0, span.end - source.end)
    end = max(start, end)
    return Span(start=start, end=end, text=text[start:end])
