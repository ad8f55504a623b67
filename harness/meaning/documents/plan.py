"""What is to be asked about a long pair, and how the answers become one result."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from harness.data.vocabulary import Dimension, Relation, Verdict
from harness.meaning.documents.alignment import Unit
from harness.meaning.documents.document import Document, Passage
from harness.meaning.records import Finding, Pair, Result, Status

Documents = tuple[Document, Document]
_QUOTED = 80


def quote(text: str) -> str:
    return f'"{text}"' if len(text) <= _QUOTED else f'"{text[:_QUOTED].rsplit(" ", 1)[0]} …"'


def _placed(documents: Documents, finding: Finding) -> Finding:
    sides = zip(
        ("reference", "rewrite"), documents, (finding.reference_spans, finding.rewrite_spans), strict=True
    )
    places = [
        f"{name} {document.sentence_at(spans[0].start).place}" for name, document, spans in sides if spans
    ]
    return finding.model_copy(update={"reason": f"{finding.reason} ({'; '.join(places)})"})


def about(
    documents: Documents,
    unit: Unit,
    status: Status,
    check: str,
    reason: str,
    dimension: Dimension | None = None,
) -> Finding:
    """A finding on whole sentences."""
    finding = Finding(
        dimension=dimension,
        status=status,
        check=f"document.{check}",
        reason=reason,
        reference_spans=documents[0].spans(unit.sides[0]),
        rewrite_spans=documents[1].spans(unit.sides[1]),
    )
    return _placed(documents, finding)


@dataclass(frozen=True)
class Question:
    """A unit for the pair verifier. `doubts` are the verdicts that its alignment is too weak to bear."""

    unit: Unit
    doubts: tuple[Literal["accept", "reject"], ...] = ()


@dataclass
class Plan:
    """`findings` are those that need no model."""

    documents: Documents
    relation: Relation
    questions: list[Question] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    def _passages(self, question: Question) -> list[Passage]:
        return [Passage(*side) for side in zip(self.documents, question.unit.sides, strict=True)]

    def _pair(self, question: Question) -> Pair:
        reference, rewrite = self._passages(question)
        return Pair(reference.text, rewrite.text, self.relation)

    def pairs(self) -> list[Pair]:
        return [pair for pair in map(self._pair, self.questions) if pair.reference != pair.rewrite]

    def result(self, answers: Mapping[Pair, Result]) -> Result:
        findings, supports = list(self.findings), []
        for question in self.questions:
            pair = self._pair(question)
            if pair.reference == pair.rewrite:
                findings.append(about(self.documents, question.unit, "proved", "same", "kept word for word"))
            else:
                findings += self._findings(question, answers[pair])
                supports.append(answers[pair].support)
        statuses = {finding.status for finding in findings}
        verdict: Verdict = (
            "reject" if "violated" in statuses else "accept" if statuses == {"proved"} else "abstain"
        )
        support = min((support for support in supports if support is not None), default=None)
        return Result(
            verdict=verdict, in_scope=True, findings=tuple(dict.fromkeys(findings)), support=support
        )

    def _findings(self, question: Question, answer: Result) -> Iterator[Finding]:
        doubted = answer.verdict in question.doubts
        passages = self._passages(question)
        for finding in answer.findings:
            if doubted and finding.status == "violated":
                finding = finding.model_copy(update={"status": "unknown"})
            if answer.verdict != "accept" or finding.status == "proved":
                yield _placed(self.documents, _traced(finding, passages))
        if doubted or answer.verdict == "abstain":
            why = "may not be matched with the right sentences" if doubted else "is not proved"
            reason = f"left to read: {quote(passages[1].text)} {why}"
            yield about(self.documents, question.unit, "unknown", "unread", reason)


def _traced(finding: Finding, passages: Sequence[Passage]) -> Finding:
    """The finding in terms of the whole texts. One with no span is given its whole unit."""
    sides = zip(passages, (finding.reference_spans, finding.rewrite_spans), strict=True)
    spans = [tuple(piece for span in side for piece in passage.trace(span)) for passage, side in sides]
    reference, rewrite = spans if any(spans) else (passage.sentences for passage in passages)
    return finding.model_copy(update={"reference_spans": reference, "rewrite_spans": rewrite})
