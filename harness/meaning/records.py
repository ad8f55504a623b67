"""What a verifier is handed and what it hands back."""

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

    model_config = ConfigDict(frozen=True)

    start: int
    end: int
    text: str


class Finding(BaseModel):
    """What became of one locked fact. `dimension` is None for a finding on the text as a whole."""

    model_config = ConfigDict(frozen=True)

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

    model_config = ConfigDict(frozen=True)

    verdict: Verdict
    in_scope: bool
    findings: tuple[Finding, ...]
    support: float | None = None
