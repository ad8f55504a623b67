"""What a verifier is handed and what it hands back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict

from harness.data.vocabulary import Dimension, Relation, Verdict

Status = Literal["proved", "violated", "unknown"]


@dataclass(frozen=True, slots=True)
class Pair:
    """All that a design sees of a case."""

    reference: str
    rewrite: str
    relation: Relation = "equivalent"


class Span(BaseModel):
    """Characters `start` to `end` of one of the two texts."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    start: int
    end: int
    text: str


class Finding(BaseModel):
    """What became of one locked fact. `dimension` is None for a finding on the text as a whole."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    dimension: Dimension | None
    status: Status
    check: str
    reason: str
    reference_spans: tuple[Span, ...] = ()
    rewrite_spans: tuple[Span, ...] = ()


class Result(BaseModel):
    """A verdict and its grounds.

    `support` is the weakest model score behind the verdict, from 0 to 1, or None when no model was asked.
    """

    model_config = ConfigDict(frozen=True, defer_build=True)

    verdict: Verdict
    in_scope: bool
    findings: tuple[Finding, ...]
    support: float | None = None

    @property
    def grounds(self) -> list[Finding]:
        """The findings that stand in the way of an accept."""
        status = {"reject": "violated", "abstain": "unknown"}.get(self.verdict)
        return [finding for finding in self.findings if finding.status == status]


def merged(ranges: Iterable[Sequence[int]]) -> list[list[int]]:
    """The ranges in order, with those that touch joined."""
    joined: list[list[int]] = []
    for start, end in sorted(map(tuple, ranges)):
        if joined and start <= joined[-1][1]:
            joined[-1][1] = max(joined[-1][1], end)
        else:
            joined.append([start, end])
    return joined
