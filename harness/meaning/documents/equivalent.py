"""The plan for `equivalent`: every sentence of each text needs a counterpart in the other."""

from collections.abc import Sequence
from functools import reduce
from operator import or_

from harness.meaning.documents.alignment import SIDES, Unit, align
from harness.meaning.documents.arrangement import changed_headings, changed_numbers, swapped_steps
from harness.meaning.documents.language import foreign_language
from harness.meaning.documents.overlap import Carried
from harness.meaning.documents.plan import Documents, Plan, Question, about, quote
from harness.meaning.records import Finding


def plan_equivalent(documents: Documents, carried: tuple[Carried, Carried]) -> Plan:
    units = align(carried, [document.leaning for document in documents])
    paired = [unit for unit in units if unit.paired]
    plan = Plan(documents, "equivalent")
    plan.findings += [_unmatched(documents, unit) for unit in units if not unit.paired]
    for check in (swapped_steps, changed_headings, changed_numbers):
        plan.findings += check(documents, paired)
    _ask_with_antecedents(plan, paired)
    return plan


def _unmatched(documents: Documents, unit: Unit) -> Finding:
    side = 0 if unit.sides[0] else 1
    sentence, change = documents[side].sentences[unit.sides[side][0]], ("dropped", "added")[side]
    states_a_fact = sentence.kind != "heading" and any(map(str.isalnum, sentence.text))
    if unit.sure and states_a_fact and not foreign_language(sentence.text):
        return about(documents, unit, "violated", change, f"{quote(sentence.text)} was {change}")
    return about(
        documents, unit, "unknown", change, f"left to read: {quote(sentence.text)} may have been {change}"
    )


def _ask_with_antecedents(plan: Plan, units: Sequence[Unit]) -> None:
    """A unit that points back is judged together with the unit that it points to."""
    owners = [{number: unit for unit in units for number in unit.sides[side]} for side in SIDES]
    groups = {}
    for unit in units:
        targets = [
            [owners[side].get(number) for number in plan.documents[side].antecedents(unit.sides[side][0])]
            for side in SIDES
        ]
        if all(targets) and targets[0][-1] != targets[1][-1]:
            reason = "left to read: this points back, and now follows another sentence"
            plan.findings.append(about(plan.documents, unit, "unknown", "antecedent", reason, "role"))
            targets = []
        groups[unit] = frozenset({unit, *(target for side in targets for target in side if target)})
    # A group that lies wholly inside another is judged there.
    inside = {groups[member] for group in groups.values() for member in group if groups[member] < group}
    for group in dict.fromkeys(groups.values()):
        if group not in inside:
            whole = reduce(or_, group)
            plan.questions.append(Question(whole, () if whole.sure else ("accept", "reject")))
