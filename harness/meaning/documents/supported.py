"""The plan for `supported`: each sentence of a summary is judged against the few that best carry it."""

from collections.abc import Iterable

from harness.meaning.documents.alignment import Unit
from harness.meaning.documents.arrangement import swapped_steps
from harness.meaning.documents.document import Document
from harness.meaning.documents.overlap import Carried
from harness.meaning.documents.plan import Documents, Plan, Question

_MOST = 4  # Source sentences retrieved for one sentence, before their context.
_ADDS = 0.4  # The weight of words that a further source sentence must carry.
_MISSED = 1.0  # If an unretrieved sentence carries this much more, the support may lie there.


def plan_supported(documents: Documents, carried: tuple[Carried, Carried]) -> Plan:
    source, summary = documents
    plan, evidence = Plan(documents, "supported"), carried[1]
    retrieved = [_retrieve(evidence, number) for number in range(len(summary.sentences))]
    for number in range(len(summary.sentences)):
        claims = _with_context(summary, [number])
        grounds = _with_context(source, (found for claim in claims for found in retrieved[claim]))
        missed = evidence.gains(number, grounds).max() >= _MISSED
        plan.questions.append(Question(Unit((grounds, claims)), ("reject",) if missed else ()))
    closest = [Unit(((found[0],), (number,))) for number, found in enumerate(retrieved)]
    plan.findings += swapped_steps(documents, sorted(closest, key=lambda unit: unit.sides))
    return plan


def _retrieve(evidence: Carried, number: int) -> list[int]:
    """Greedily, the source sentences that carry most of what the earlier ones left."""
    found = [int(evidence.table[number].argmax())]
    while len(found) < _MOST and (gains := evidence.gains(number, found)).max() >= _ADDS:
        found.append(int(gains.argmax()))
    return found


def _with_context(document: Document, numbers: Iterable[int]) -> tuple[int, ...]:
    """The sentences, what they point back to, and the heading or lead-in of any list item among them."""
    context = set()
    for number in numbers:
        sentence = document.sentences[number]
        context |= {number, *document.antecedents(number)}
        if sentence.kind == "item" and sentence.parent is not None:
            context.add(sentence.parent)
    return tuple(sorted(context))
