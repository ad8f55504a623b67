"""What a design of the stability loop sets, and what its protocol fixes."""

from typing import Annotated, Literal, get_args

from pydantic import Field

from harness.generation.bench import BenchSettings
from harness.models.refs import ModelRef
from harness.trust.records import Model

Condition = Literal["baseline", "compression", "gate", "verified"]
CONDITIONS: tuple[Condition, ...] = get_args(Condition)
ENFORCED: tuple[Condition, ...] = ("gate", "verified")
TASKS = ("paraphrase", "summarise", "extract", "reconstruct")


class Settings(BenchSettings):
    oracle: ModelRef
    depth: int = Field(ge=1, le=100)
    seeds: int = Field(ge=1, le=100)  # How many times each loop runs.
    lengths: tuple[Annotated[float, Field(gt=0, le=1)], ...] = Field(min_length=1, max_length=20)
    """The targets of the compression sweep, as shares of the signal's words."""


class Terms(Model):
    entails_at: float
    tie: float  # A gain no further than this from 0 is neither a win nor a loss.
    fewest_words: int  # No target of the sweep is shorter.
    published: dict[str, dict[Condition, float]]
