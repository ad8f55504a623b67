"""Does a premise entail a hypothesis? The one interface to every NLI model."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from harness.errors import InputError
from harness.models.cache import Cache, cached
from harness.models.precision import ENGINE_VERSION, MARGINS, check_precision, settle
from harness.models.refs import ModelRef

Pair = tuple[str, str]


class Scores(NamedTuple):
    """Probabilities. A two-label model's "not entailed" counts as neutral."""

    entailment: float
    neutral: float
    contradiction: float


class _Estimate(NamedTuple):
    scores: Scores
    margin: float

    def straddles(self, threshold: float) -> bool:
        """Logits that each move by the margin move a class's log-odds by at most twice that."""
        odds = math.exp(2 * self.margin)
        return any(p / (p + (1 - p) * odds) <= threshold <= p / (p + (1 - p) / odds) for p in self.scores)


def label_columns(labels: Sequence[str], model: ModelRef) -> list[int]:
    """For each of the model's labels, its place in `Scores`."""
    places = {"entail": 0, "contradict": 2}
    columns = [
        next((place for stem, place in places.items() if label.lower().startswith(stem)), 1)
        for label in labels
    ]
    if columns.count(0) != 1 or len(columns) < 2:
        raise InputError(
            f"{model.name} is not an NLI model: its config must name one label 'entailment' and at least "
            f"one other, but has {', '.join(labels)}."
        )
    return columns


def _probabilities(logits: Sequence[float], columns: Sequence[int]) -> list[float]:
    weights = [0.0, 0.0, 0.0]
    for logit, column in zip(logits, columns, strict=True):
        weights[column] += math.exp(logit - max(logits))
    return [weight / sum(weights) for weight in weights]


class Nli:
    """Cheap to make: the model loads, once per process, when a pair is not in the cache."""

    def __init__(self, model: ModelRef, *, cache: Cache | None = None, precision: str = "auto") -> None:
        self.model = model
        self.cache = cache
        self.precision = check_precision(precision)

    def score(self, pairs: Sequence[Pair], *, thresholds: Sequence[float] = ()) -> list[Scores | None]:
        """Scores for each (premise, hypothesis); None for a pair longer than the model's window.

        Each probability lies on the same side of each threshold as the fp32 reference's.
        """
        estimates = settle(
            pairs,
            self._estimate,
            precision=self.precision,
            margin=lambda estimate: estimate.margin,
            in_doubt=lambda estimate: any(map(estimate.straddles, thresholds)),
        )
        return [estimate.scores if estimate else None for estimate in estimates]

    def _estimate(self, pairs: Sequence[Pair], precision: str) -> list[_Estimate | None]:
        def compute(missing: list[Pair]) -> list[tuple[list[float], float] | None]:
            from harness.models.engine import load_engine

            engine = load_engine(self.model)
            columns = label_columns(engine.network.labels, self.model)
            used = engine.resolve(precision)
            return [
                (_probabilities(output.pair, columns), MARGINS[used]) if output else None
                for output in engine.run(missing, precision=used)
            ]

        namespace = f"nli/{ENGINE_VERSION}/{self.model.revision}/{precision}"
        values = cached(self.cache, namespace, pairs, compute)
        return [_Estimate(Scores(*value[0]), value[1]) if value else None for value in values]
