"""Means and their intervals. A mean of nothing is None, never 0."""

from collections.abc import Iterable, Sequence
from statistics import fmean, stdev

from harness.stats.gates import Metrics

DIGITS = 6


def mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return round(fmean(known), DIGITS) if known else None


def gain_interval(name: str, gains: Sequence[float], confidence: float) -> Metrics:
    """Student's interval for the mean of independent paired differences, each between -1 and 1."""
    from scipy.stats import t

    if len(gains) < 2:
        return {name: mean(gains), f"{name}_lower": None, f"{name}_upper": None}
    half = float(t.ppf((1 + confidence) / 2, len(gains) - 1)) * stdev(gains) / len(gains) ** 0.5
    return {
        name: mean(gains),
        f"{name}_lower": round(max(-1.0, fmean(gains) - half), DIGITS),
        f"{name}_upper": round(min(1.0, fmean(gains) + half), DIGITS),
    }
