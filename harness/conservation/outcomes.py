"""The figures of the stability loop, from outcomes alone."""

from collections import Counter
from collections.abc import Sequence

from harness.conservation.settings import CONDITIONS, ENFORCED, Terms
from harness.generation.means import gain_interval, mean
from harness.stats.gates import Metrics, Protocol
from harness.stats.rates import share
from harness.study import Row, Summary

TESTS = {"stability": "recursion", "fidelity": "sweep"}


def scored(outcomes: Sequence[Row], condition: str, test: str) -> list[Row]:
    """The trials that ended without an error."""
    trials = (trial for outcome in outcomes for trial in outcome["trials"])
    return [t for t in trials if (t["condition"], t["test"]) == (condition, test) and t["scores"]]


def _kept(trial: Row, drift: str = "drift") -> float:
    """Stability is read at the last step of a recursion, and fidelity over the whole of a sweep."""
    scores = trial["scores"][-1:] if trial["test"] == "recursion" else trial["scores"]
    return float(1 - sum(score[drift] for score in scores) / len(scores))


def gains(outcome: Row, condition: str, test: str = "recursion") -> list[float]:
    """Over the baseline, for each seed under which both ended."""
    baseline = {trial["seed"]: _kept(trial) for trial in scored([outcome], "baseline", test)}
    return [
        _kept(t) - baseline[t["seed"]] for t in scored([outcome], condition, test) if t["seed"] in baseline
    ]


def _condition(outcomes: Sequence[Row], condition: str) -> Metrics:
    recursions, sweeps = (scored(outcomes, condition, test) for test in TESTS.values())
    steps = [score for trial in recursions for score in trial["scores"]]
    finals = [trial["scores"][-1] for trial in recursions]
    trials = [trial for outcome in outcomes for trial in outcome["trials"] if trial["condition"] == condition]
    return {
        "stability": mean(map(_kept, recursions)),
        "stability_to_original": mean(_kept(trial, "drift_from_original") for trial in recursions),
        "both_ways": mean(score["both_ways"] for score in finals),
        "accepted": mean(score["verdict"] == "accept" for score in finals),
        "rejected": mean(score["verdict"] == "reject" for score in finals),
        "copy_rate": mean(score["is_copy"] for score in steps),
        "repeat_rate": mean(score["is_repeat"] for score in steps),
        "novelty": mean(score["novelty"] for score in steps),
        "length": mean(score["length"] for score in finals),
        "retries": sum(score["retries"] for score in steps),
        "fidelity": mean(map(_kept, sweeps)),
        "fidelity_to_original": mean(_kept(trial, "drift_from_original") for trial in sweeps),
        "cut_rate": mean(score["cut"] for trial in sweeps for score in trial["scores"]),
        "errors": len(trials) - len(recursions) - len(sweeps),
    }


def _against_baseline(outcomes: Sequence[Row], condition: str, protocol: Protocol) -> Metrics:
    """Seeds share their signal, so each signal counts once. A lone signal's interval is over its seeds."""
    metrics: Metrics = {}
    tie = Terms.model_validate(protocol.terms).tie
    for figure, test in TESTS.items():
        by_signal = [gains(outcome, condition, test) for outcome in outcomes]
        means = [gain for gain in map(mean, by_signal) if gain is not None]
        name = f"{condition}_{figure}_gain"
        metrics |= gain_interval(name, by_signal[0] if len(outcomes) == 1 else means, protocol.confidence)
        metrics |= {f"{name}_smallest": min(means, default=None), f"{name}_largest": max(means, default=None)}
        metrics[f"{condition}_{figure}_wins"] = sum(gain > tie for gain in means)
        metrics[f"{condition}_{figure}_losses"] = sum(gain < -tie for gain in means)
    return metrics


def _metrics(outcomes: Sequence[Row], protocol: Protocol) -> Metrics:
    trials = [trial for outcome in outcomes for trial in outcome["trials"]]
    drifts = [outcome["kernel_drift"] for outcome in outcomes]
    metrics: Metrics = {
        "n": len(outcomes),
        "error_rate": share(sum(not trial["scores"] for trial in trials), len(trials)),
        "kernel_fidelity": mean(1 - drift for drift in drifts if drift is not None),
        "oracle_independent": mean(outcome["oracle_independent"] for outcome in outcomes),
    }
    for condition in CONDITIONS:
        metrics |= {f"{condition}_{name}": value for name, value in _condition(outcomes, condition).items()}
    for condition in ENFORCED:
        metrics |= _against_baseline(outcomes, condition, protocol)
    return metrics


def _first_breaks(outcomes: Sequence[Row], condition: str) -> Metrics:
    trials = scored(outcomes, condition, "recursion")
    firsts = (next(filter(None, (score["broke"] for score in trial["scores"])), None) for trial in trials)
    return dict(Counter(filter(None, firsts)))


def summarise(outcomes: Sequence[Row], protocol: Protocol) -> Summary:
    kinds = sorted({outcome["kind"] for outcome in outcomes})
    breakdowns = {
        "condition": {condition: _condition(outcomes, condition) for condition in CONDITIONS},
        "broke_first": {condition: _first_breaks(outcomes, condition) for condition in CONDITIONS},
        "kind": {kind: _metrics([o for o in outcomes if o["kind"] == kind], protocol) for kind in kinds},
        "signal": {o["id"]: _metrics([o], protocol) for o in outcomes if "id" in o},
    }
    return Summary(metrics=_metrics(outcomes, protocol), breakdowns=breakdowns)
