"""The figures of the meaning study, from labels and verdicts alone."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from harness.errors import InputError
from harness.stats.gates import Metrics, Protocol
from harness.stats.rates import CONFIDENCE, Rate, clustered_upper, rate, share
from harness.study import Row, Summary

BREAKDOWNS = ("dimension", "domain")


def false_accept_rate(
    verdicts: Iterable[str], labels: Iterable[str], *, confidence: float = CONFIDENCE
) -> Rate:
    """Accepted broken cases over all broken cases, with the two-sided Wilson interval.

    Verdicts are `accept`, `reject` or `abstain`; labels are `kept` or `broken`.
    """
    verdicts, labels = list(verdicts), list(labels)
    if len(verdicts) != len(labels):
        raise InputError(f"There are {len(verdicts)} verdicts for {len(labels)} labels.")
    if odd := set(verdicts) - {"accept", "reject", "abstain"}:
        raise InputError(f"A verdict is accept, reject or abstain, not {odd.pop()!r}.")
    if odd := set(labels) - {"kept", "broken"}:
        raise InputError(f"A label is kept or broken, not {odd.pop()!r}.")
    broken = [verdict for verdict, label in zip(verdicts, labels, strict=True) if label == "broken"]
    return rate(broken.count("accept"), len(broken), confidence=confidence)


def is_right(outcome: Row) -> bool:
    return bool(outcome["verdict"] == ("accept" if outcome["label"] == "kept" else "reject"))


def metrics(outcomes: Sequence[Row], confidence: float) -> Metrics:
    """Abstentions stay in every denominator."""
    n = len(outcomes)
    counts = Counter((outcome["label"], outcome["verdict"]) for outcome in outcomes)
    broken = [outcome for outcome in outcomes if outcome["label"] == "broken"]
    kept = n - len(broken)
    abstained = counts["kept", "abstain"] + counts["broken", "abstain"]
    accepts = rate(counts["broken", "accept"], len(broken), confidence=confidence)
    return {
        "n": n,
        "n_kept": kept,
        "n_broken": len(broken),
        "false_accepts": accepts.count,
        "false_accept_rate": accepts.value,
        "false_accept_lower": accepts.lower,
        "false_accept_upper": accepts.upper,
        "false_accept_upper_by_group": clustered_upper(
            [outcome["verdict"] == "accept" for outcome in broken],
            [outcome["group"] for outcome in broken],
            confidence=confidence,
        ),
        "decided_correctly": share(sum(map(is_right, outcomes)), n),
        "kept_accepted": share(counts["kept", "accept"], kept),
        "broken_rejected": share(counts["broken", "reject"], len(broken)),
        "false_rejects": counts["kept", "reject"],
        "false_reject_rate": share(counts["kept", "reject"], kept),
        "abstention_rate": share(abstained, n),
        "coverage": share(n - abstained, n),
        "in_scope": share(sum(outcome["in_scope"] for outcome in outcomes), n),
    }


def summarise(outcomes: Sequence[Row], protocol: Protocol) -> Summary:
    breakdowns = {}
    for column in BREAKDOWNS:
        parts = defaultdict(list)
        for outcome in outcomes:
            if column in outcome:
                parts[outcome[column]].append(outcome)
        breakdowns[column] = {name: metrics(parts[name], protocol.confidence) for name in sorted(parts)}
    return Summary(metrics=metrics(outcomes, protocol.confidence), breakdowns=breakdowns)
