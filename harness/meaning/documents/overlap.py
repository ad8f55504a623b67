"""How much of one text's sentences the other's carry, by stems and word vectors. No NLI model is asked."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from harness.meaning.documents.words import WORDS
from harness.models.parser import ParserRef, fetch_parser

_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+|[^\w\s.,;:!?'’\"“”()*|-]")
_STEM_LETTERS = 5
_UNRELATED = 0.35  # The cosine up to which two words count as unrelated.
_SYNONYM = 0.8  # The most that a word with another stem can count for.
_MOST_WORDS = 400  # A longer sentence is past any model's window, however it is aligned.


@cache
def _vectors(parser: ParserRef) -> Any:
    from spacy.vectors import Vectors

    return Vectors().from_disk(fetch_parser(parser) / "vocab")


def _words(sentence: str) -> list[str]:
    words = dict.fromkeys(word.replace(",", "") for word in _WORD.findall(sentence.lower()))
    return ([word for word in words if word not in WORDS.empty] or [sentence.lower()])[:_MOST_WORDS]


def _stem(word: str) -> str:
    return re.sub(r"(?<=...)(?:ing|ed|es|e|s|y)$", "", word)[:_STEM_LETTERS] if word.isalpha() else word


class _Vocabulary:
    """One text's distinct words, and which of them each sentence holds."""

    def __init__(self, sentences: Sequence[str], parser: ParserRef) -> None:
        index: dict[str, int] = {}
        self.rows = [np.array([index.setdefault(w, len(index)) for w in _words(s)]) for s in sentences]
        self.stems = np.array([hash(_stem(word)) for word in index])
        spread = Counter(stem for row in self.rows for stem in set(self.stems[row]))
        most = math.log(1 + len(sentences))
        self.weights = np.array([math.log(1 + len(sentences) / spread[s]) / most for s in self.stems])
        table = _vectors(parser)
        self.vectors = np.zeros((len(index), table.shape[1]), dtype=np.float32)
        for number, word in enumerate(index):
            if word.isalpha() and (row := table.find(key=word)) >= 0:
                self.vectors[number] = table.data[row] / (np.linalg.norm(table.data[row]) or 1)


class Carried:
    """For each word of our text and each sentence of theirs, how nearly that sentence holds the word."""

    def __init__(self, ours: _Vocabulary, theirs: _Vocabulary) -> None:
        self._rows, self._weights = ours.rows, ours.weights
        self._best = np.empty((len(ours.stems), len(theirs.rows)), dtype=np.float32)
        for number, row in enumerate(theirs.rows):
            cosine = (ours.vectors @ theirs.vectors[row].T).max(axis=1)
            related = _SYNONYM * np.clip((cosine - _UNRELATED) / (1 - _UNRELATED), 0, 1)
            same = (ours.stems[:, None] == theirs.stems[row]).any(axis=1)
            self._best[:, number] = np.where(same, 1, related)
        self.mass = np.array([self._weights[row].sum() for row in self._rows])
        self.table = np.array([self._weights[row] @ self._best[row] for row in self._rows], dtype=np.float32)

    def by(self, ours: Sequence[int], theirs: Sequence[int]) -> float:
        """The weight of the words of our sentences that their sentences carry between them."""
        row = np.concatenate([self._rows[number] for number in ours])
        return float(self._weights[row] @ self._best[np.ix_(row, np.array(theirs))].max(axis=1, initial=0))

    def gains(self, ours: int, theirs: Sequence[int]) -> np.ndarray:
        """What each of their sentences would carry of one of ours, beyond what `theirs` carry already."""
        best = self._best[self._rows[ours]]
        held = best[:, list(theirs)].max(axis=1, initial=0, keepdims=True)
        return self._weights[self._rows[ours]] @ np.maximum(best - held, 0)


def overlap(reference: Sequence[str], rewrite: Sequence[str], parser: ParserRef) -> tuple[Carried, Carried]:
    """The reference as the rewrite carries it, and the rewrite as the reference does."""
    first, second = _Vocabulary(reference, parser), _Vocabulary(rewrite, parser)
    return Carried(first, second), Carried(second, first)
