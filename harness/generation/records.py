"""What the generation harness finds for one case."""

from typing import Literal

from harness.generation.settings import Condition
from harness.generation.writing import Attempt
from harness.trust.records import Model


class Review(Model):
    """One text, before every checker."""

    text: str
    accepted: dict[str, bool | None]  # By checker. None: it could not say.
    objections: dict[str, tuple[str, ...]]  # The claims or findings behind each refusal.
    claims: int  # Of the reference.
    kept: int  # Of those, how many the judge finds in the text.


class Rendering(Model):
    condition: Condition
    sample: int
    state: Literal["delivered", "none found", "error"]
    attempts: tuple[Attempt, ...] = ()
    review: Review | None = None
    error: str | None = None


class Answer(Model):
    format: Literal[1] = 1
    judge_independent: bool
    itself: Review  # The reference, as a rewrite of itself.
    given: Review | None = None  # A case that comes with a rewrite is for the audit, and is not rendered.
    contract: str | None = None
    renderings: tuple[Rendering, ...] = ()
