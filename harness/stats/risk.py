"""Thresholds with a controlled risk, by Learn-then-Test (Angelopoulos and others, 2021).

Thresholds are tested in a fixed sequence from the safest, each with an exact binomial test, and the walk
stops at the first that fails. That needs no correction for multiple tests.
"""

import math
from collections.abc import Sequence


def errors_allowed(trials: int, *, risk: float, confidence: float) -> int | None:
    """The most errors in `trials` that still show a true rate below `risk`. None if even 0 would not."""
    from scipy.stats import binom

    passing = int((binom.cdf(range(trials + 1), trials, risk) <= 1 - confidence).sum())
    return passing - 1 if passing else None


def trials_needed(*, risk: float, confidence: float) -> int:
    return math.ceil(math.log(1 - confidence) / math.log(1 - risk))


def highest_unsafe_score(worst: Sequence[float], *, risk: float, confidence: float) -> float | None:
    """The score that a threshold must exceed, or None if there are too few trials to show the risk.

    Each trial is independent, and goes wrong when its `worst` score reaches the threshold.
    """
    allowed = errors_allowed(len(worst), risk=risk, confidence=confidence)
    return None if allowed is None else sorted(worst, reverse=True)[allowed]
