"""Running the loops for a batch of signals, and scoring each step with a model that took no part."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Literal, NamedTuple

from harness.conservation import loops
from harness.conservation.loops import Step
from harness.conservation.records import Answer, Score, Trial
from harness.conservation.settings import CONDITIONS, Condition, Settings, Terms
from harness.generation.bench import Bench
from harness.generation.lockstep import Failed, Loop
from harness.generation.means import DIGITS
from harness.generation.overlap import is_copy, novelty
from harness.meaning.records import Pair, Result
from harness.models.cache import Cache
from harness.models.nli import Nli
from harness.study import Design

Test = Literal["recursion", "sweep"]
Texts = tuple[str, str]


class _Key(NamedTuple):
    signal: str
    condition: Condition
    seed: int
    test: Test


class _Drift(NamedTuple):
    value: float
    both_ways: bool


class Experiment:
    def __init__(self, settings: Settings, design: Design, terms: Terms, *, cache: bool) -> None:
        self._settings, self._terms = settings, terms
        self._bench = Bench(settings, design, cache=cache)
        self._oracle = Nli(settings.oracle, cache=Cache.default() if cache else None)

    def run(
        self,
        signals: Sequence[str],
        *,
        conditions: Sequence[Condition] = CONDITIONS,
        tests: Sequence[Test] = ("recursion", "sweep"),
        seeds: Sequence[int] = (),
    ) -> list[Answer]:
        distinct = list(dict.fromkeys(signals))
        keys = [
            _Key(*key) for key in product(distinct, conditions, seeds or range(self._settings.seeds), tests)
        ]
        kernels, written = self._write(distinct, keys)
        pairs = [(kernel, signal) for signal, kernel in kernels.items()]
        scorable = {key: steps for key, steps in written.items() if not isinstance(steps, Failed)}
        originals = [(key.signal, step.text) for key, steps in scorable.items() for step in steps]
        drifts = self._drifts([*pairs, *originals, *((kernels[signal], text) for signal, text in originals)])
        verdicts = dict(zip(originals, self._bench.verify([Pair(*pair) for pair in originals]), strict=True))

        trials = defaultdict(list)
        for key, steps in written.items():
            trial = Trial(condition=key.condition, seed=key.seed, test=key.test)
            if isinstance(steps, Failed):
                found: dict[str, object] = {"error": steps.reason}
            elif scores := _scores(key, kernels[key.signal], steps, drifts, verdicts):
                found = {"steps": tuple(steps), "scores": scores}
            else:
                found = {"steps": tuple(steps), "error": "A text is too long for the oracle."}
            trials[key.signal].append(trial.model_copy(update=found))
        starts = {
            signal: drifts[kernel, signal].value for kernel, signal in pairs if (kernel, signal) in drifts
        }
        return [
            Answer(
                kernel=kernels.get(signal),
                kernel_drift=starts.get(signal),
                limits=self._limits(signal),
                oracle_independent=not self._bench.enforces_with(self._settings.oracle),
                trials=tuple(trials[signal]),
            )
            for signal in signals
        ]

    def _limits(self, signal: str) -> tuple[int, ...]:
        count = len(signal.split())
        return tuple(max(self._terms.fewest_words, round(share * count)) for share in self._settings.lengths)

    def _loops(self, key: _Key) -> list[Loop[list[Step]]]:
        start = self._bench.writer, key.signal, key.condition
        if key.test == "recursion":
            return [loops.recursion(*start, depth=self._settings.depth, seed=key.seed)]
        return [loops.compression(*start, limit=limit, seed=key.seed) for limit in self._limits(key.signal)]

    def _write(
        self, signals: list[str], keys: list[_Key]
    ) -> tuple[dict[str, str], dict[_Key, list[Step] | Failed]]:
        """Kernels, signals, conditions, seeds and target lengths all share their batches."""
        parts = {key: self._loops(key) for key in keys}
        first = [loops.kernel(self._bench.writer, signal) for signal in signals]
        results = iter(self._bench.run([*first, *(loop for each in parts.values() for loop in each)]))
        extracted = {signal: next(results) for signal in signals}
        written: dict[_Key, list[Step] | Failed] = {}
        for key, each in parts.items():
            done = [next(results) for _ in each]
            failures = [result for result in (extracted[key.signal], *done) if isinstance(result, Failed)]
            steps = [step for result in done if not isinstance(result, Failed) for step in result]
            written[key] = failures[0] if failures else steps
        return {s: found[0].text for s, found in extracted.items() if not isinstance(found, Failed)}, written

    def _drifts(self, pairs: list[Texts]) -> dict[Texts, _Drift]:
        """A pair that is too long for the oracle is left out."""
        directed = [*pairs, *((second, first) for first, second in pairs)]
        scores = self._oracle.score(directed, thresholds=[self._terms.entails_at])
        return {
            pair: _Drift(
                round(1 - (there.entailment + back.entailment) / 2, DIGITS),
                min(there.entailment, back.entailment) >= self._terms.entails_at,
            )
            for pair, there, back in zip(pairs, scores[: len(pairs)], scores[len(pairs) :], strict=True)
            if there and back
        }


def _scores(
    key: _Key,
    kernel: str,
    steps: list[Step],
    drifts: Mapping[Texts, _Drift],
    verdicts: Mapping[Texts, Result],
) -> tuple[Score, ...] | None:
    scores, earlier = [], [key.signal]
    for step in steps:
        drift, from_original = drifts.get((kernel, step.text)), drifts.get((key.signal, step.text))
        if not drift or not from_original:
            return None
        result = verdicts[key.signal, step.text]
        named = (f.dimension for f in result.findings if f.status == "violated" and f.dimension)
        scores.append(
            Score(
                drift=drift.value,
                both_ways=drift.both_ways,
                drift_from_original=from_original.value,
                is_copy=is_copy(earlier[-1], step.text),
                is_repeat=any(is_copy(text, step.text) for text in earlier),
                novelty=round(novelty(earlier[-1], step.text), DIGITS),
                length=round(len(step.text.split()) / len(key.signal.split()), DIGITS),
                retries=len(step.attempts) - len({attempt.task for attempt in step.attempts}),
                cut=step.cut,
                verdict=result.verdict,
                broke=next(named, "whole text") if result.verdict == "reject" else None,
            )
        )
        if key.test == "recursion":
            earlier.append(step.text)
    return tuple(scores)
