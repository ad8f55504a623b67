"""What the checks share: pairing facts across two texts, and wording the findings."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar, cast

from harness.data.vocabulary import Dimension, Relation
from harness.meaning.facts import Fact, Reading, Stems
from harness.meaning.records import Finding, Status

F = TypeVar("F", bound=Fact)


@dataclass(frozen=True)
class Comparison:
    reference: Reading
    rewrite: Reading
    relation: Relation = "equivalent"

    @property
    def may_drop(self) -> bool:
        return self.relation == "supported"

    def facts(self, *checks: str) -> tuple[list[Fact], list[Fact]]:
        return self.reference.of(*checks), self.rewrite.of(*checks)

    def turned(self, old: Fact, new: Fact) -> bool:
        """Whether a negation or the like, in either sentence, could make unlike facts agree."""
        return bool(self.reference.text.turns_near(old.span) or self.rewrite.text.turns_near(new.span))

    def unevenly_turned(self, old: Fact, new: Fact) -> bool:
        """Like `turned`, but one plain negation in each sentence, or the same reversing word, cancels."""
        negators = self.reference.text.lexicon.polarity.negators
        before, after = (
            [
                "not" if token.lower in negators else token.lemma
                for token in reading.text.turns_near(fact.span)
            ]
            for reading, fact in ((self.reference, old), (self.rewrite, new))
        )
        return before != after or len(before) > 1

    def alignment(self, old: Fact, new: Fact) -> int:
        """1 if two relations have their sides the same way round, -1 if crossed, 0 if the words do not tell.

        Crossed needs a word to have moved each way and none to have stayed.
        """
        (a, b), (c, d) = distinct(old.sides), distinct(new.sides)
        stayed, crossed = (a & c, b & d), (a & d, b & c)
        if all(crossed) and not any(stayed):
            return -1
        return 1 if any(stayed) and not any(crossed) else 0


def distinct(sides: tuple[Stems, ...]) -> tuple[Stems, Stems]:
    first, second = sides
    return first - second, second - first


class Pairing(Generic[F]):
    """The facts of two texts that have no counterpart yet."""

    def __init__(self, old: Sequence[F], new: Sequence[F]) -> None:
        self.old, self.new = list(old), list(new)

    def take(self, belongs: Callable[[F, F], object]) -> list[tuple[F, F]]:
        """Remove and return, one to one, the pairs that `belongs` accepts. Locked facts pair first."""
        pairs = []
        for old in sorted(self.old, key=lambda fact: not fact.locked):
            candidates = (new for new in self.new if belongs(old, new))
            new = min(candidates, key=lambda fact: not fact.locked, default=None)
            if new is not None:
                self.old.remove(old)
                self.new.remove(new)
                pairs.append((old, new))
        return pairs

    def kept(self, belongs: Callable[[F, F], object]) -> list[Finding]:
        return [kept(old, new) for old, new in self.take(belongs) if old.locked or new.locked]

    def changed(self, belongs: Callable[[F, F], object], *, check: str | None = None) -> list[Finding]:
        return [changed(old, new, check=check) for old, new in self.take(belongs)]

    def rest(self, comparison: Comparison) -> Iterator[Finding]:
        """Facts left in the same words are kept; any other that needs a counterpart is unknown."""
        yield from self.kept(lambda a, b: (a.form, a.sides, a.span.text) == (b.form, b.sides, b.span.text))
        if not comparison.may_drop:
            yield from (missing(old, None) for old in self.old if old.locked)
        yield from (missing(None, new) for new in self.new if new.locked)


def finding(
    status: Status, check: str, reason: str, old: Sequence[Fact | None], new: Sequence[Fact | None]
) -> Finding:
    return Finding(
        dimension=cast(Dimension, check.partition(".")[0]),
        status=status,
        check=check,
        reason=reason,
        reference_spans=tuple(fact.span for fact in old if fact),
        rewrite_spans=tuple(fact.span for fact in new if fact),
    )


def kept(old: Fact, new: Fact) -> Finding:
    ending = "" if old.span.text == new.span.text else f' as "{new.span.text}"'
    return finding("proved", old.check, f'"{old.span.text}" is kept{ending}', [old], [new])


def changed(old: Fact, new: Fact, *, check: str | None = None, sure: bool = True) -> Finding:
    reason = f'"{old.span.text}" became "{new.span.text}"'
    if not sure:
        return finding("unknown", check or old.check, f"{reason}, which may say the same", [old], [new])
    return finding("violated", check or old.check, reason, [old], [new])


def missing(old: Fact | None, new: Fact | None, *, violates: str | None = None) -> Finding:
    """A fact of one text alone. It is unknown unless `violates` names the check that is sure of it."""
    fact = old or new
    assert fact is not None
    if violates:
        reason = f'"{fact.span.text}" was {"dropped" if old else "added"}'
        return finding("violated", violates, reason, [old], [new])
    reason = f'"{fact.span.text}" has no clear counterpart in the {"rewrite" if old else "reference"}'
    return finding("unknown", fact.check, reason, [old], [new])


def conflict(old: str, new: str, conflicts: Sequence[tuple[str, str]]) -> bool:
    return (old, new) in conflicts or (new, old) in conflicts
