"""Proof by a trained adapter, which judges the pair as a whole and every token of it.

A pair's risk is the mean of two logits: that the pair is broken, and that its most suspect token is part
of a difference. So one word that the other text does not carry is enough to withhold the proof.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from harness.data.vocabulary import DIMENSIONS
from harness.meaning.heads import PAIR_OUTPUTS
from harness.meaning.proof import Proof, Task
from harness.meaning.records import Finding, Pair
from harness.meaning.settings import Settings, Thresholds
from harness.meaning.suspects import Suspects, token_risk
from harness.models.cache import Cache
from harness.models.precision import MARGINS, settle
from harness.models.reader import Reader, Reading

PLAINLY_BROKEN = 2.0  # A risk above which a second reading is not worth its cost.
_ERROR_GROWTH = 1.5  # A token's risk is a difference of two logits, so it can be off by two margins.


@dataclass(frozen=True)
class _Judgement:
    """`risks` has one for each reading; `suspects` come from the first."""

    risks: tuple[float, ...]
    suspects: Suspects
    margin: float

    @property
    def risk(self) -> float:
        return fmean(self.risks)


def _risk(reading: Reading, pair: Pair) -> float:
    tokens = reading.second if pair.relation == "supported" else (*reading.first, *reading.second)
    return (reading.pair[PAIR_OUTPUTS.index(pair.relation)] + max(map(token_risk, tokens), default=0)) / 2


def _risk_of(support: float) -> float:
    return math.log((1 - support) / support)


class AdapterProver:
    def __init__(self, settings: Settings, adapter: bytes, *, cache: Cache | None = None) -> None:
        self._settings = settings
        self._readers = {
            precision: Reader(settings.nli, adapter, cache=cache, precision=precision)
            for precision in ("auto", *MARGINS)
        }

    def prove(self, tasks: Sequence[Task]) -> list[Proof]:
        changed = [task.pair for task in tasks if task.pair.reference.split() != task.pair.rewrite.split()]
        judged = settle(
            changed,
            self._judge,
            precision="auto",
            margin=lambda found: found[1].margin,
            in_doubt=self._in_doubt,
        )
        proofs = {
            pair: self._proof(*found) if found else _TOO_LONG
            for pair, found in zip(changed, judged, strict=True)
        }
        return [proofs.get(task.pair, _IDENTICAL) for task in tasks]

    def _judge(self, pairs: Sequence[Pair], precision: str) -> list[tuple[Pair, _Judgement] | None]:
        reader = self._readers[precision]
        firsts = dict(zip(pairs, reader.read([(p.reference, p.rewrite) for p in pairs]), strict=True))
        again = [
            pair
            for pair, first in firsts.items()
            if first and self._reads_twice(pair) and _risk(first, pair) < PLAINLY_BROKEN
        ]
        seconds = dict(zip(again, reader.read([(p.rewrite, p.reference) for p in again]), strict=True))

        def judgement(pair: Pair, first: Reading) -> _Judgement:
            readings = [reading for reading in (first, seconds.get(pair)) if reading]
            risks = tuple(_risk(reading, pair) for reading in readings)
            return _Judgement(risks, Suspects.of(pair, first), max(reading.margin for reading in readings))

        return [(pair, judgement(pair, first)) if (first := firsts[pair]) else None for pair in pairs]

    def _reads_twice(self, pair: Pair) -> bool:
        return self._settings.readings == "both" and pair.relation == "equivalent"

    def _thresholds(self, pair: Pair) -> Thresholds:
        settings = self._settings
        default = Thresholds(accept=max(settings.proof_at, settings.accept_at), reject=settings.accept_at)
        return settings.thresholds.get(pair.relation, default)

    def _in_doubt(self, found: tuple[Pair, _Judgement]) -> bool:
        pair, judgement = found
        cuts = self._thresholds(pair)
        gaps = [judgement.risk - _risk_of(cuts.accept), judgement.risk - _risk_of(cuts.reject)]
        gaps += [judgement.risks[0] - PLAINLY_BROKEN] if self._reads_twice(pair) else []
        return min(map(abs, gaps)) <= _ERROR_GROWTH * judgement.margin

    def _proof(self, pair: Pair, judgement: _Judgement) -> Proof:
        cuts, support = self._thresholds(pair), 1 / (1 + math.exp(judgement.risk))
        if support >= cuts.accept:
            reason = (
                f"no word of the {'rewrite' if pair.relation == 'supported' else 'two texts'} lacks support"
            )
            return _proved(reason, support)
        finding = judgement.suspects.finding("violated" if support < cuts.reject else "unknown")
        return Proof(finding.status, (finding,), support)


def _proved(reason: str, support: float | None) -> Proof:
    finding = Finding(dimension=None, status="proved", check="adapter", reason=reason)
    return Proof("proved", (finding,), support, frozenset(DIMENSIONS))


_IDENTICAL = _proved("the texts are the same, word for word", None)
_TOO_LONG = Proof(
    "unknown",
    (
        Finding(
            dimension=None,
            status="unknown",
            check="input",
            reason="The pair is too long for the model to read whole.",
        ),
    ),
)
