"""Proof by a stock NLI model: each claim of one text must follow from the whole of the other."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from harness.data.vocabulary import Dimension
from harness.meaning.proof import Obligation, Proof, Task
from harness.meaning.records import Finding, Status
from harness.meaning.settings import Settings
from harness.models.cache import Cache
from harness.models.nli import Nli, Scores

OTHER = {"reference": "rewrite", "rewrite": "reference"}


def _finding(obligation: Obligation, status: Status, reason: str) -> Finding:
    spans = {f"{obligation.side}_spans": (obligation.claim.span,)}
    reason = f'"{obligation.claim.statement}" {reason}'
    return Finding.model_validate(
        {"dimension": None, "status": status, "check": "claim", "reason": reason, **spans}
    )


def _wording(statement: str) -> str:
    return re.sub(r"\s+", " ", statement).strip()


@dataclass
class _Attempt:
    """The state of one task's proof."""

    task: Task
    any_one: bool
    waiting: list[Obligation] = field(default_factory=list)
    outcomes: list[tuple[Obligation, Finding]] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)

    def __post_init__(self) -> None:
        # Only a whole claim counts as verbatim: "she left" is also inside "if she left".
        stated: set[tuple[str, str]] = {(o.side, _wording(o.claim.statement)) for o in self.task.obligations}
        stated |= {(side, _wording(getattr(self.task.pair, side))) for side in OTHER}
        for obligation in self.task.obligations:
            other = OTHER[obligation.side]
            if (other, _wording(obligation.claim.statement)) in stated:
                self.outcomes.append((obligation, _finding(obligation, "proved", f"is also in the {other}")))
            else:
                self.waiting.append(obligation)

    def _dimensions(self, *statuses: Status) -> set[Dimension]:
        return {d for o, finding in self.outcomes if finding.status in statuses for d in o.dimensions}

    def next(self) -> Obligation | None:
        """The next claim that the verdict depends on."""
        if self.any_one:
            self.waiting = [o for o in self.waiting if o.dimensions - self._dimensions("proved")]
        elif any(finding.status == "violated" for _, finding in self.outcomes):
            return None
        return self.waiting.pop(0) if self.waiting else None

    def proof(self, settles: frozenset[Dimension]) -> Proof:
        proved = self._dimensions("proved")
        findings = tuple(
            finding
            for obligation, finding in self.outcomes
            if not self.any_one or finding.status == "proved" or obligation.dimensions - proved
        )
        statuses = {finding.status for finding in findings}
        status: Status = (
            "violated" if "violated" in statuses else "proved" if statuses == {"proved"} else "unknown"
        )
        return Proof(status, findings, min(self.scores, default=None), settles)


class EntailmentProver:
    """Asks in rounds, one claim of every open task at a time, and stops a task at its first failure."""

    def __init__(self, settings: Settings, *, cache: Cache | None = None) -> None:
        self.settings = settings
        self._nli = Nli(settings.nli, cache=cache)
        self._refuted_below = settings.accept_at
        self._proved_at = max(settings.accept_at, settings.proof_at * (settings.combination == "proof"))

    def prove(self, tasks: Sequence[Task]) -> list[Proof]:
        attempts = [_Attempt(task, self.settings.matching == "any") for task in tasks]
        while asked := [(attempt, claim) for attempt in attempts if (claim := attempt.next())]:
            queries = [(getattr(a.task.pair, OTHER[o.side]), o.claim.statement) for a, o in asked]
            answers = self._nli.score(queries, thresholds=sorted({self._refuted_below, self._proved_at}))
            for (attempt, obligation), scores in zip(asked, answers, strict=True):
                attempt.outcomes.append((obligation, self._judge(obligation, scores)))
                attempt.scores += [scores.entailment] if scores else []
        return [attempt.proof(frozenset(self.settings.nli_settles)) for attempt in attempts]

    def _judge(self, obligation: Obligation, scores: Scores | None) -> Finding:
        other = OTHER[obligation.side]
        if scores is None:
            return _finding(
                obligation, "unknown", f"and the {other} are too long for the model to read whole"
            )
        score = f"(entailment {scores.entailment:.2f})"
        if scores.entailment >= self._proved_at:
            return _finding(obligation, "proved", f"follows from the {other} {score}")
        if scores.entailment >= self._refuted_below:
            return _finding(obligation, "unknown", f"may follow from the {other} {score}")
        return _finding(obligation, "violated", f"does not follow from the {other} {score}")
