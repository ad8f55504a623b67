"""What the stability loop finds for one signal."""

from typing import Literal

from harness.conservation.loops import Step
from harness.conservation.settings import Condition
from harness.data.vocabulary import Dimension, Verdict
from harness.trust.records import Model


class Score(Model):
    """The figures of one step. None of its text is here."""

    drift: float
    both_ways: bool
    drift_from_original: float
    is_copy: bool
    is_repeat: bool  # Of any earlier text, the one before included.
    novelty: float
    length: float  # In words, over the signal's.
    retries: int
    cut: bool
    verdict: Verdict  # The verifier's, against the signal.
    broke: Dimension | Literal["whole text"] | None


class Trial(Model):
    """One condition under one seed: a recursion, or a sweep with a step for each target length."""

    condition: Condition
    seed: int
    test: Literal["recursion", "sweep"]
    steps: tuple[Step, ...] = ()
    scores: tuple[Score, ...] = ()
    error: str | None = None  # With an error there are no scores.


class Answer(Model):
    format: Literal[1] = 1
    kernel: str | None
    kernel_drift: float | None  # Between the kernel and the signal: the drift before any step.
    limits: tuple[int, ...]
    oracle_independent: bool
    trials: tuple[Trial, ...]
