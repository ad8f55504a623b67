"""What each design's one change did, by paired tests against its parent."""

from collections import defaultdict
from collections.abc import Sequence

from harness.reports.evidence import Evidence
from harness.reports.pairing import Step, steps
from harness.reports.paper import Paper
from harness.reports.tables import paired_table
from harness.reports.wording import listed, metric_name
from harness.study import Study

_MOST_PARAGRAPHS = 20


def add_steps(paper: Paper, evidence: Evidence, study: Study, *, heading: str) -> None:
    tested = [step for sheet in evidence.sheets_of(study) for step in steps(sheet)]
    if not tested:
        return
    by_design: dict[str, list[Step]] = {digest: [] for digest in evidence.designs(study)}
    for step in tested:
        by_design[step.child.design_sha256].append(step)
    told = [own for own in by_design.values() if own]
    paper.subsection(heading)
    paper.text(
        f"{paper.coming('Table')} pairs each design with its parent, case by case. Better and worse below mean a "
        f"difference at p ≤ {1 - tested[0].child.protocol.confidence:.2g} after Holm's correction. The tests treat "
        "cases as independent.",
        f"The newest {_MOST_PARAGRAPHS} designs are told here." if len(told) > _MOST_PARAGRAPHS else "",
    )
    for own in told[-_MOST_PARAGRAPHS:]:
        parent, child = own[0].parent, own[0].child
        lead = f"{evidence.label(child)} against {evidence.label(parent)} ({child.design.change})."
        paper.text(*_effects(study, own), lead=lead)
    paper.table(paired_table(evidence, study, tested))


def _effects(study: Study, own: Sequence[Step]) -> list[str]:
    sentences = []
    for direction, word in ((1, "Better"), (-1, "Worse")):
        places = defaultdict(list)
        for step in own:
            for test in step.tests:
                if step.direction(test) == direction:
                    places[test].append(step.sheet.name)
        if places:
            effects = [
                f"{metric_name(study, test)} ({', '.join(names)})" for test, names in sorted(places.items())
            ]
            sentences.append(f"{word} on {listed(effects)}.")
    if level := [step.sheet.name for step in own if not any(map(step.direction, step.tests))]:
        sentences.append(f"No difference is shown on {listed(level, last='or')}.")
    return sentences
