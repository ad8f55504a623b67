"""Rates and their Wilson intervals. A rate with no denominator is None, never 0."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Rate:
    """`count` events in `total` trials, with the ends of the two-sided Wilson interval."""

    count: int
    total: int
    value: float | None
    lower: float | None
    upper: float | None


def rate(count: int, total: int, *, confidence: float = CONFIDENCE) -> Rate:
    if not 0 <= count <= total:
        raise ValueError(f"A count of {count} is not between 0 and the total, {total}.")
    if total == 0:
        return Rate(0, 0, None, None, None)
    return Rate(count, total, count / total, *_wilson(count, total, confidence))


def share(count: int, total: int) -> float | None:
    return count / total if total else None


def clustered_upper(
    events: Sequence[bool], groups: Sequence[Hashable], *, confidence: float = CONFIDENCE
) -> float | None:
    """The Wilson upper bound on Korn and Graubard's effective sample size, for trials that share groups.

    The size is that of an independent sample with the same variance, shrunk for the degrees of freedom
    that the groups leave, and never above the real size. With no events, or nothing but events, the
    variance says nothing and only the degrees of freedom count. Fewer than two groups give no bound.
    """
    from scipy.stats import t

    sizes = Counter(groups)
    if len(sizes) < 2:
        return None
    total, hits = len(events), Counter(group for group, event in zip(groups, events, strict=True) if event)
    p = hits.total() / total
    squares = sum((hits[group] - p * size) ** 2 for group, size in sizes.items())
    variance = len(sizes) / (len(sizes) - 1) * squares / total**2
    size = min(total, p * (1 - p) / variance) if variance > 0 else total
    tail = (1 + confidence) / 2
    size *= float(t.ppf(tail, total - 1) / t.ppf(tail, len(sizes) - 1)) ** 2
    return _wilson(p * size, size, confidence)[1]


def _wilson(count: float, total: float, confidence: float) -> tuple[float, float]:
    from statsmodels.stats.proportion import proportion_confint

    lower, upper = proportion_confint(count, total, alpha=1 - confidence, method="wilson")
    # Rounding keeps records the same across platforms, whose last bits differ.
    return round(max(0.0, float(lower)), 12), round(min(1.0, float(upper)), 12)
