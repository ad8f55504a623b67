"""Positive proof: what a verifier asks of a model, and the answer that it gets."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from harness.data.vocabulary import Dimension
from harness.meaning.claims import Claim
from harness.meaning.records import Finding, Pair, Status


@dataclass(frozen=True)
class Obligation:
    """A claim of one text that the other must carry, and the locked dimensions that it bears on."""

    side: Literal["reference", "rewrite"]
    claim: Claim
    dimensions: frozenset[Dimension] = frozenset()


@dataclass(frozen=True)
class Task:
    """A pair that no check has rejected. `findings` are those of the checks."""

    pair: Pair
    obligations: tuple[Obligation, ...]
    findings: tuple[Finding, ...] = ()


@dataclass(frozen=True)
class Proof:
    """`settles` names the dimensions in which this proof stands in for a check that could not tell."""

    status: Status
    findings: tuple[Finding, ...]
    support: float | None = None
    settles: frozenset[Dimension] = frozenset()


class Prover(Protocol):
    def prove(self, tasks: Sequence[Task]) -> list[Proof]:
        """A proof for each task, in order. Text that the model cannot read whole is `unknown`."""
        ...
