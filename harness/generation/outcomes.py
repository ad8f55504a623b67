"""The figures of the generation harness, from outcomes alone."""

from collections.abc import Sequence
from itertools import permutations

from harness.generation.audit import agreement, audit, checker_names
from harness.generation.means import DIGITS, gain_interval, mean
from harness.generation.overlap import is_copy, novelty, words
from harness.generation.settings import CONDITIONS, JUDGE
from harness.stats.gates import Metrics, Protocol
from harness.stats.rates import clustered_upper, share
from harness.study import Row, Summary


def without_text(reference: str, renderings: Sequence[Row]) -> Row:
    """The renderings' figures. Each distinct wording gets a number."""
    rows: list[Row] = []
    wordings: dict[tuple[str, ...], int] = {}
    texts: dict[str, list[str]] = {condition: [] for condition in CONDITIONS}
    for rendering in renderings:
        row = {key: rendering[key] for key in ("condition", "sample", "state")}
        row["retries"] = len(rendering["attempts"][1:])
        if review := rendering["review"]:
            texts[rendering["condition"]].append(text := review["text"])
            row |= {key: review[key] for key in ("accepted", "claims", "kept")}
            row |= {"is_copy": is_copy(reference, text), "novelty": round(novelty(reference, text), DIGITS)}
            row["wording"] = wordings.setdefault(words(text), len(wordings))
        rows.append(row)
    variety = {c: mean(novelty(*pair) for pair in permutations(each, 2)) for c, each in texts.items()}
    return {"renderings": rows, "variety": variety}


def delivered(outcome: Row, condition: str) -> list[Row]:
    return [r for r in outcome["renderings"] if (r["condition"], r["state"]) == (condition, "delivered")]


def _clustered(name: str, events: Sequence[tuple[int, bool]], confidence: float) -> Metrics:
    """A rate of events that share references, with Wilson's interval on the effective sample size."""
    groups, flags = [group for group, _ in events], [flag for _, flag in events]
    against = clustered_upper([not flag for flag in flags], groups, confidence=confidence)
    return {
        name: mean(flags),
        f"{name}_lower": None if against is None else round(1 - against, 12),
        f"{name}_upper": clustered_upper(flags, groups, confidence=confidence),
    }


def _gain(outcome: Row, condition: str) -> float | None:
    before = {r["sample"]: r["kept"] / r["claims"] for r in delivered(outcome, "prompt")}
    after = (r for r in delivered(outcome, condition) if r["sample"] in before)
    return mean(r["kept"] / r["claims"] - before[r["sample"]] for r in after)


def _condition(outcomes: Sequence[Row], condition: str, confidence: float) -> Metrics:
    tried = [r for outcome in outcomes for r in outcome["renderings"] if r["condition"] == condition]
    by_case = [delivered(outcome, condition) for outcome in outcomes]
    placed = [(place, rendering) for place, renderings in enumerate(by_case) for rendering in renderings]
    claims = [(place, n < r["kept"]) for place, r in placed for n in range(r["claims"])]
    errors = sum(rendering["state"] == "error" for rendering in tried)
    metrics = _clustered("facts_kept", claims, confidence)
    metrics |= _clustered("faithful", [(place, r["accepted"][JUDGE]) for place, r in placed], confidence)
    metrics |= {
        "delivered": share(len(placed), len(tried) - errors),
        "copy_rate": mean(rendering["is_copy"] for _, rendering in placed),
        "novelty": mean(rendering["novelty"] for _, rendering in placed),
        "distinct": mean(share(len({r["wording"] for r in each}), len(each)) for each in by_case),
        "variety": mean(outcome["variety"][condition] for outcome in outcomes),
        "retries": sum(rendering["retries"] for rendering in tried),
        "errors": errors,
    }
    if condition == "prompt":
        return metrics
    gains = [gain for outcome in outcomes if (gain := _gain(outcome, condition)) is not None]
    return metrics | gain_interval("gain", gains, confidence)


def summarise(outcomes: Sequence[Row], protocol: Protocol) -> Summary:
    conditions: dict[str, Metrics] = {c: _condition(outcomes, c, protocol.confidence) for c in CONDITIONS}
    checkers = {name: audit(outcomes, name, protocol.confidence) for name in checker_names(outcomes)}
    states = [rendering["state"] for outcome in outcomes for rendering in outcome["renderings"]]
    metrics: Metrics = {
        "n": len(outcomes),
        "n_labelled": sum("label" in outcome for outcome in outcomes),
        "error_rate": share(states.count("error"), len(states)),
        "judge_independent": mean(outcome["judge_independent"] for outcome in outcomes),
    }
    for part, figures in (conditions | {JUDGE: checkers.get(JUDGE, {})}).items():
        metrics |= {f"{part}_{name}": value for name, value in figures.items()}
    breakdowns = {"condition": conditions, "checker": checkers, "agreement": agreement(outcomes)}
    return Summary(metrics=metrics, breakdowns=breakdowns)
