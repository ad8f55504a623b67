"""What each design's one change did, by paired tests against its parent."""

from collections.abc import Sequence

from harness.reports.evidence import Evidence
from harness.reports.pairing import Step, steps
from harness.reports.paper import Paper
from harness.reports.tables import paired_table
from harness.reports.wording import figure, listed, metric_name
from harness.study import Study

_MOST_PARAGRAPHS = 20
_MOST_DATASETS = 2


def add_steps(paper: Paper, evidence: Evidence, study: Study) -> None:
    tested = [step for sheet in evidence.sheets_of(study) for step in steps(sheet)]
    if not tested:
        return
    by_design: dict[str, list[Step]] = {digest: [] for digest in evidence.designs(study)}
    for step in tested:
        by_design[step.child.design_sha256].append(step)
    told = [own for own in by_design.values() if own]
    paper.subsection("What each change did")
    paper.text(
        f"{paper.coming('Table')} pairs each design with its parent, case by case. The differences told here "
        f"have p ≤ {1 - tested[0].child.protocol.confidence:.2g} after Holm's correction. The tests treat "
        "cases as independent.",
        f"The newest {_MOST_PARAGRAPHS} designs follow." if len(told) > _MOST_PARAGRAPHS else "",
    )
    for own in told[-_MOST_PARAGRAPHS:]:
        parent, child = own[0].parent, own[0].child
        lead = f"{evidence.label(child)} against {evidence.label(parent)} ({child.design.change})."
        paper.text(*_effects(study, own), lead=lead)
    paper.table(paired_table(evidence, study, tested))


def _effects(study: Study, own: Sequence[Step]) -> list[str]:
    moved = [step for step in own if any(map(step.shows, step.tests))]
    sentences = []
    for step in moved[:_MOST_DATASETS]:
        effects = [_effect(study, step, test) for test in step.tests if step.shows(test)]
        sentences.append(f"On {step.sheet.name}, {listed(effects)}.")
    if rest := [step.sheet.name for step in moved[_MOST_DATASETS:]]:
        sentences.append(f"The two also differ on {listed(rest)}.")
    if level := [step.sheet.name for step in own if step not in moved]:
        sentences.append(f"No difference is shown on {listed(level, last='or')}.")
    return sentences


def _effect(study: Study, step: Step, test: str) -> str:
    """A test that has a figure of its own name is told by that figure."""
    name, found = metric_name(study, test), step.tests[test]
    before, after = step.parent.record.metrics, step.child.record.metrics
    if (old := before.get(test)) is None or (new := after.get(test)) is None:
        way = "better" if found.fixed > found.broke else "worse"
        return f"{name} got {way} ({found.fixed} fixed, {found.broke} broken)"
    ends = [figure(metrics, test, counts=False) for metrics in (before, after)]
    return f"{name} {'rose' if new > old else 'fell'} from {' to '.join(ends)}"
