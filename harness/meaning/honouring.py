"""Judging pairs under a contract, with any design.

Aliases and unlocked facts change the texts that the design is shown; its spans are traced back. Verbatim
wording, and facts that the design cannot prove, can only take an accept away.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from harness.data.vocabulary import DIMENSIONS, Dimension
from harness.errors import InputError
from harness.meaning.comparing import Comparison
from harness.meaning.contract import Contract
from harness.meaning.drafting import FactReader
from harness.meaning.facts import Fact, Reading
from harness.meaning.records import Finding, Pair, Result, Span, Status
from harness.meaning.unlocking import amendments, facts_at
from harness.meaning.verifier import Verifier
from harness.meaning.wording import Edit, Edited, Wording, overlap

Place = tuple[Dimension, Span]


def _finding(dimension: Dimension | None, status: Status, kind: str, reason: str, *spans: Span) -> Finding:
    return Finding(
        dimension=dimension, status=status, check=f"contract.{kind}", reason=reason, reference_spans=spans
    )


def _traced(result: Result, reference: Edited, rewrite: Edited) -> Result:
    """The result in terms of the texts before their edits."""

    def traced(finding: Finding) -> Finding:
        reason, update = finding.reason, {}
        for name, text in (("reference_spans", reference), ("rewrite_spans", rewrite)):
            update[name] = tuple(map(text.back, getattr(finding, name)))
            for shown, written in zip(getattr(finding, name), update[name], strict=True):
                reason = reason.replace(f'"{shown.text}"', f'"{written.text}"', 1)
        return finding.model_copy(update={"reason": reason, **update})

    return result.model_copy(update={"findings": tuple(map(traced, result.findings))})


def _verbatim(contract: Contract, pair: Pair) -> Iterator[Finding]:
    reference, rewrite = Wording(pair.reference), Wording(pair.rewrite)
    for phrase in contract.verbatim:
        if asked := list(reference.find(phrase)):
            kept, needed = len(list(rewrite.find(phrase))), len(asked) if pair.relation == "equivalent" else 1
            if kept >= needed:
                yield _finding(None, "proved", "verbatim", f'"{phrase}" is kept word for word', *asked)
            else:
                times = f" {needed} times, not {kept}" if kept else ""
                yield _finding(
                    None, "violated", "verbatim", f'"{phrase}" must be kept word for word{times}', *asked
                )


@dataclass
class _Case:
    """One pair. Every span here is of the texts with their aliases replaced."""

    pair: Pair
    reference: Edited
    rewrite: Edited
    locked: list[Place] = field(default_factory=list)
    unlocked: list[Fact] = field(default_factory=list)

    @property
    def shown(self) -> Pair:
        return replace(self.pair, reference=self.reference.text, rewrite=self.rewrite.text)


class ContractVerifier:
    def __init__(self, verifier: Verifier, reader: FactReader, contract: Contract) -> None:
        self._verifier, self._reader, self._contract = verifier, reader, contract

    def check_many(self, pairs: Sequence[Pair]) -> list[Result]:
        cases = [self._case(pair) for pair in pairs]
        results = self._verifier.check_many([case.shown for case in cases])
        # A rewrite that is accepted as it stands needs nothing set aside.
        again = {
            n: self._amendments(case)
            for n, case in enumerate(cases)
            if case.unlocked and results[n].verdict != "accept"
        }
        amended = {n: Edited(cases[n].reference.text, edits) for n, edits in again.items() if edits}
        retried = self._verifier.check_many(
            [replace(cases[n].shown, reference=text.text) for n, text in amended.items()]
        )
        for (n, text), result in zip(amended.items(), retried, strict=True):
            result = _traced(result, text, Edited(cases[n].rewrite.text, ()))
            results[n] = result.model_copy(update={"findings": (*result.findings, *_set_aside(again[n]))})
        return [self._concluded(case, result) for case, result in zip(cases, results, strict=True)]

    def _case(self, pair: Pair) -> _Case:
        contract, wording = self._contract, Wording(pair.reference)
        case = _Case(
            pair, contract.with_first_names(wording), contract.with_first_names(Wording(pair.rewrite))
        )
        places = [
            (term, case.reference.forward(span)) for term in contract.facts for span in term.spans(wording)
        ]
        case.locked = [(term.dimension, span) for term, span in places if term.locked]
        if free := [(term, span) for term, span in places if not term.locked]:
            reading = self._reader.read(case.reference.text)
            # Where two terms disagree about a fact, the lock holds.
            held = {fact for place in case.locked for fact in facts_at(reading, *place)}
            named = [(term, facts_at(reading, term.dimension, span)) for term, span in free]
            if empty := {term for term, _ in free} - {term for term, facts in named if facts}:
                term = min(empty, key=lambda term: term.text)
                raise InputError(
                    f"The contract unlocks {term.text!r}, where no {term.dimension} fact is found. Unlock a "
                    "fact that `harness contract` lists, or declare the new wording as an alias."
                )
            case.unlocked = list(dict.fromkeys(f for _, facts in named for f in facts if f not in held))
        return case

    def _amendments(self, case: _Case) -> list[Edit]:
        reference, rewrite = (self._reader.read(text.text) for text in (case.reference, case.rewrite))
        edits = amendments(Comparison(reference, rewrite, case.pair.relation), case.unlocked)
        return [edit for edit in edits if edit.words != edit.span.text]

    def _concluded(self, case: _Case, result: Result) -> Result:
        findings = [_excused(finding, case.unlocked) for finding in result.findings]
        verdict = result.verdict
        if findings != list(result.findings) and all(finding.status != "violated" for finding in findings):
            verdict = "abstain"
        reworded = case.reference.text.split() != case.rewrite.text.split()
        unproved = list(self._unproved(case, result)) if case.locked and reworded and result.in_scope else []
        result = _traced(
            result.model_copy(update={"findings": (*findings, *unproved)}), case.reference, case.rewrite
        )
        verbatim = tuple(_verbatim(self._contract, case.pair))
        if any(finding.status == "violated" for finding in verbatim):
            verdict = "reject"
        elif unproved and verdict == "accept":
            verdict = "abstain"
        in_scope = result.in_scope or verdict == "reject"
        return result.model_copy(
            update={"verdict": verdict, "in_scope": in_scope, "findings": (*result.findings, *verbatim)}
        )

    def _unproved(self, case: _Case, result: Result) -> Iterator[Finding]:
        """The locked facts that neither a check of this design nor its model answers for."""
        settings, checker = self._verifier.settings, self._verifier.checker
        if settings.checker:
            settled: Sequence[Dimension] = ()
        elif settings.adapter:
            settled = DIMENSIONS
        else:
            settled = settings.nli_settles if settings.combination == "proof" else ()
        checked = self._checked(case.reference.text) if checker.dimensions and not settings.checker else None
        doubts = [f for f in result.findings if f.status == "unknown" and result.verdict == "accept"]
        rewrite = Wording(case.rewrite.text)
        for dimension, span in case.locked:
            # An alias may turn a name into a common noun. As a name is, it is kept if the rewrite has it.
            named = dimension == "entity" and (
                case.pair.relation == "supported" or any(rewrite.find(span.text.lower(), any_case=True))
            )
            if dimension not in settled and not (checked and (named or facts_at(checked, dimension, span))):
                reason = f'the contract locks "{span.text}", which this design cannot prove'
            elif any(
                f.dimension == dimension and any(overlap(span, s) for s in f.reference_spans) for f in doubts
            ):
                reason = f'the contract locks "{span.text}", which this design left unknown'
            else:
                continue
            yield _finding(dimension, "unknown", "unproved", reason, span)

    def _checked(self, text: str) -> Reading:
        """The facts that the design's own checks answer for."""
        checker = self._verifier.checker
        reading = checker.read(checker.parse([text])[text])
        locked = checker.locked(Comparison(reading, reading))
        return Reading(reading.text, tuple(f for f in reading.facts if f.locked and f.dimension in locked))


def _set_aside(edits: Sequence[Edit]) -> Iterator[Finding]:
    for span, words in edits:
        change = f'read as "{words.strip()}"' if words else "left out"
        yield _finding(
            None, "proved", "unlocked", f'"{span.text.strip()}" is unlocked, and was {change}', span
        )


def _excused(finding: Finding, unlocked: Sequence[Fact]) -> Finding:
    """A violation of unlocked facts alone is no ground to reject, and nothing proves the rest."""
    spans = finding.reference_spans
    free = [fact.span for fact in unlocked if fact.dimension == finding.dimension]
    inside = all(any(fact.start <= span.start and span.end <= fact.end for fact in free) for span in spans)
    if finding.status != "violated" or not spans or not inside:
        return finding
    reason = f"{finding.reason}; it is unlocked, but this change could not be set aside on its own"
    return finding.model_copy(update={"status": "unknown", "reason": reason})
