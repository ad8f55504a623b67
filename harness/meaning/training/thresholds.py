"""Choosing an adapter's two thresholds so that each kind of error has a controlled risk.

Cases that share a reference fail together, so the unit is the group: it goes wrong if any of its cases does.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

from harness.errors import InputError
from harness.meaning.doubts import is_doubt
from harness.meaning.settings import Thresholds
from harness.stats.risk import highest_unsafe_score, trials_needed
from harness.study import Row

_STEP = 1e-6


def choose_thresholds(
    outcomes: Sequence[Row], *, accept_risk: float, reject_risk: float, confidence: float
) -> Thresholds:
    """An outcome with no `support` was decided without the adapter, and no threshold changes it."""

    def score(outcome: Row, wrong: str) -> float:
        """How near the outcome is to the `wrong` verdict, from 0 to 1."""
        if wrong == "accept" and any(is_doubt(ground["check"]) for ground in outcome["grounds"]):
            return 0.0
        if (support := outcome["support"]) is None:
            return float(outcome["verdict"] == wrong)
        return float(support if wrong == "accept" else 1 - support)

    def lowest_safe(label: str, wrong: str, risk: float) -> float:
        scores = ((o["group"], score(o, wrong)) for o in outcomes if o["label"] == label)
        return _lowest_safe(scores, f"false {wrong}s", label, risk, confidence)

    accept = lowest_safe("broken", "accept", accept_risk)
    reject = round(1 - lowest_safe("kept", "reject", reject_risk), 6)
    return Thresholds(accept=accept, reject=min(accept, reject))


def _lowest_safe(
    scores: Iterable[tuple[object, float]], errors: str, label: str, risk: float, confidence: float
) -> float:
    worst: dict[object, float] = defaultdict(float)
    for group, score in scores:
        worst[group] = max(worst[group], score)
    unsafe = highest_unsafe_score(list(worst.values()), risk=risk, confidence=confidence)
    if unsafe is None:
        needed = trials_needed(risk=risk, confidence=confidence)
        raise InputError(
            f"Showing that {errors} are under {risk:.2%} takes {needed} "
            f"groups with {label} cases, and there are {len(worst)}. Add cases, or allow a larger risk."
        )
    threshold = round((math.floor(unsafe / _STEP + 0.5) + 1) * _STEP, 6)
    if threshold >= 1:
        raise InputError(f"No threshold keeps {errors} under {risk:.2%} on these cases. Allow a larger risk.")
    return threshold
