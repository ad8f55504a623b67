"""How far each checker can be trusted, and how far they agree."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from harness.generation.means import DIGITS, mean
from harness.stats.gates import Metrics
from harness.stats.rates import rate
from harness.study import Row


def checker_names(outcomes: Sequence[Row]) -> list[str]:
    return sorted({name for outcome in outcomes for name in outcome["itself"]})


def audit(outcomes: Sequence[Row], checker: str, confidence: float) -> Metrics:
    """An alarm is anything but an accept. A reference that several cases share counts once."""
    references = {outcome["group"]: outcome["itself"][checker] for outcome in outcomes}
    kept, broken = (
        [o["given"][checker] for o in outcomes if o.get("label") == name] for name in ("kept", "broken")
    )
    parts = {
        "reference_alarm": (list(references.values()), False),
        "false_alarm": (kept, False),
        "miss": (broken, True),
    }
    metrics: Metrics = {"unanswered": sum(answers.count(None) for answers, _ in parts.values())}
    for name, (answers, wrong) in parts.items():
        found = rate(answers.count(wrong), len(answers) - answers.count(None), confidence=confidence)
        metrics |= {f"{name}_count": found.count, f"{name}_total": found.total, f"{name}_rate": found.value}
        metrics |= {f"{name}_lower": found.lower, f"{name}_upper": found.upper}
    return metrics


def agreement(outcomes: Sequence[Row]) -> dict[str, Metrics]:
    """For each two checkers, over the distinct renderings that both answered on."""
    by_wording = {
        (place, rendering["wording"]): rendering["accepted"]
        for place, outcome in enumerate(outcomes)
        for rendering in outcome["renderings"]
        if rendering["state"] == "delivered"
    }
    parts = {}
    for one, other in combinations(checker_names(outcomes), 2):
        both = [(a[one], a[other]) for a in by_wording.values() if None not in (a[one], a[other])]
        parts[f"{one} and {other}"] = {
            "n": len(both),
            "agreement": mean(first == second for first, second in both),
            "kappa": kappa(both),
        }
    return parts


def kappa(both: Sequence[tuple[bool, bool]]) -> float | None:
    """Cohen's. It is undefined where chance alone would agree every time."""
    n, first, second = len(both), sum(a for a, _ in both), sum(b for _, b in both)
    by_chance = first * (n - second) + second * (n - first)  # Disagreements expected, times n.
    return round(1 - n * sum(a != b for a, b in both) / by_chance, DIGITS) if by_chance else None


def disagreements(answers: Iterable[Row]) -> Iterator[Row]:
    """Each distinct text that the checkers split on, or that one of them judged against its label."""
    seen = set()
    for row in answers:
        case, answer = row["case"], row["answer"]
        reviews = [
            ("the reference itself", "kept", answer["itself"]),
            ("labelled", case.get("label"), answer["given"]),
        ]
        reviews += [(rendering["condition"], None, rendering["review"]) for rendering in answer["renderings"]]
        for origin, label, review in reviews:
            if not review or (pair := (case["text"], review["text"])) in seen:
                continue
            seen.add(pair)
            views = {*review["accepted"].values(), label and label == "kept"} - {None}
            if len(views) > 1:
                texts = {"id": f"{case['id']}-{len(seen)}", "reference": pair[0], "rewrite": pair[1]}
                found = {key: review[key] for key in ("accepted", "objections")}
                yield texts | {"origin": origin, "label": label} | found
