"""Dependency trees as plain data, so that reading a cached parse needs no parser."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

Row = Sequence[Any]
"""A token as it is cached: start, end, lemma, part of speech, tag, dependency, index of its head."""


@dataclass(eq=False, slots=True)
class Token:
    """A word and its place in the tree. Labels are those of spaCy's English pipelines."""

    index: int
    start: int
    end: int
    text: str
    lemma: str
    pos: str
    tag: str
    dep: str
    head: "Token | None" = field(default=None, repr=False)
    children: list["Token"] = field(default_factory=list, repr=False)

    @property
    def lower(self) -> str:
        return self.text.lower()

    def kids(self, *deps: str) -> list["Token"]:
        """The children that hang by one of `deps`."""
        return [child for child in self.children if child.dep in deps]

    def ancestors(self) -> Iterator["Token"]:
        """The head, the head's head and so on up to the root."""
        token = self.head
        while token is not None:
            yield token
            token = token.head

    @property
    def root(self) -> "Token":
        return [self, *self.ancestors()][-1]

    def subtree(self, *, without: Iterable["Token"] = ()) -> list["Token"]:
        """This token and all below it in text order, less the branches that start at `without`."""
        pruned = set(without)
        found, stack = [], [self]
        while stack:
            token = stack.pop()
            found.append(token)
            stack.extend(child for child in token.children if child not in pruned)
        return sorted(found, key=lambda token: token.index)


@dataclass(frozen=True, slots=True)
class Tree:
    """A parsed text: one root for each sentence."""

    text: str
    tokens: tuple[Token, ...]

    @classmethod
    def from_rows(cls, text: str, rows: Sequence[Row]) -> "Tree":
        tokens = tuple(
            Token(index, start, end, text[start:end], lemma, pos, tag, dep)
            for index, (start, end, lemma, pos, tag, dep, _) in enumerate(rows)
        )
        for token, row in zip(tokens, rows, strict=True):
            if row[-1] != token.index:
                token.head = tokens[row[-1]]
                token.head.children.append(token)
        return cls(text, tokens)

    @property
    def roots(self) -> list[Token]:
        return [token for token in self.tokens if token.head is None]

    def between(self, start: int, end: int) -> list[Token]:
        """The tokens that overlap characters `start` to `end`."""
        return [token for token in self.tokens if token.start < end and token.end > start]
