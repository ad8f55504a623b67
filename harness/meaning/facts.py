"""The facts of one text, and the text as the checks see it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from harness.data.vocabulary import Dimension
from harness.meaning.lexicon import Lexicon, Words, phrases
from harness.meaning.records import Span
from harness.models.syntax import Token, Tree

Stems = frozenset[str]
CONTENT = {"NOUN", "PROPN", "VERB", "ADJ", "ADV", "NUM", "X"}


@dataclass(frozen=True, kw_only=True)
class Fact:
    """One thing that a text says, in a form that does not depend on its wording.

    `check` names the check that answers for it. `sides` holds the words of what it is about: one side for a
    quantifier's noun, two for a relation such as agent and patient. A fact that is not `locked` can be the
    counterpart of another, but needs none itself.
    """

    dimension: Dimension
    check: str
    span: Span
    form: str
    sides: tuple[Stems, ...] = ()
    locked: bool = True


class Text:
    """A parsed text with its lexicon."""

    def __init__(self, tree: Tree, lexicon: Lexicon, *, normalise: bool = True) -> None:
        self.tree = tree
        self.lexicon = lexicon
        self.normalise = normalise
        self.raw = tree.text
        self.tokens = tree.tokens

    def span(self, start: int, end: int) -> Span:
        return Span(start=start, end=end, text=self.raw[start:end])

    def cover(self, tokens: Sequence[Token]) -> Span:
        return self.span(min(token.start for token in tokens), max(token.end for token in tokens))

    def under(self, span: Span) -> list[Token]:
        return self.tree.between(span.start, span.end)

    def top(self, span: Span) -> Token:
        """The token of `span` that stands highest in the tree."""
        return min(self.under(span), key=lambda token: len(list(token.ancestors())))

    def stem(self, token: Token) -> str:
        word = token.lower if token.pos == "PROPN" else token.lemma.lower()
        for suffix in self.lexicon.words.suffixes:
            if word.endswith(suffix) and len(word) - len(suffix) >= 4:
                return word.removesuffix(suffix)
        return word

    def content(self, tokens: Iterable[Token]) -> list[Token]:
        light = self.lexicon.words.light
        return [token for token in tokens if token.pos in CONTENT and token.lemma.lower() not in light]

    def stems(self, tokens: Iterable[Token]) -> Stems:
        return frozenset(self.stem(token) for token in self.content(tokens))

    @cached_property
    def counts(self) -> Counter[str]:
        """How often each content word occurs."""
        return Counter(self.stem(token) for token in self.content(self.tokens))

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """Every word, as written and as its lemma, in lower case."""
        return frozenset(word for token in self.tokens for word in (token.lower, token.lemma.lower()))

    def mentions(self, words: Words) -> bool:
        return phrases(words).search(self.raw) is not None

    def turns(self, tokens: Iterable[Token]) -> list[Token]:
        """The words among `tokens` that negate or reverse what stands near them."""
        polarity = self.lexicon.polarity
        return [
            token
            for token in tokens
            if token.lower in polarity.negators or {token.lower, token.lemma.lower()} & polarity.reversers
        ]

    def turns_near(self, span: Span) -> list[Token]:
        """The negating or reversing words in the sentence of `span`, outside the span itself."""
        inside = self.under(span)
        return [token for token in self.turns(inside[0].root.subtree()) if token not in inside]


@dataclass(frozen=True)
class Reading:
    """A text and the facts found in it."""

    text: Text
    facts: tuple[Fact, ...]

    def of(self, *checks: str) -> list[Fact]:
        return [fact for fact in self.facts if fact.check in checks]
