"""A section for any other study, from the figures that the study itself names."""

from harness.reports.evidence import Evidence, Sheet
from harness.reports.paper import Paper
from harness.reports.sections.loops import ADDITIONS
from harness.reports.sections.steps import add_steps
from harness.reports.tables import breakdown_table, designs_table, protocol_table, results_table
from harness.reports.wording import counted, figure
from harness.runs.store import StoredRun
from harness.study import Study


def add_study(paper: Paper, evidence: Evidence, study: Study) -> None:
    sheets = evidence.sheets_of(study)
    paper.section(f"The {study.name} study")
    paper.text(
        f"We scored {counted(len(evidence.designs(study)), 'design')} under the protocol of "
        f"{paper.coming('Table')}.",
        *(result_sentence(evidence, sheet) for sheet in sheets),
    )
    paper.table(protocol_table(study, evidence.protocol(study)))
    paper.table(designs_table(evidence, study))
    for sheet in sheets:
        about = counted(sheet.size, "case") + ("" if sheet.use == "open" else f"; {sheet.use}")
        paper.table(results_table(evidence, sheet, study.brief, about=about))
        if rest := [metric for metric in study.headline if metric not in study.brief]:
            paper.table(results_table(evidence, sheet, rest, about="the other figures", name="details"))
    run = _featured(sheets[0])
    if study.name in ADDITIONS:
        ADDITIONS[study.name](paper, run, f"the design {evidence.flagged(run)} on {sheets[0].name}")
    for column, parts in run.record.breakdowns.items():
        if any(metric in part for part in parts.values() for metric in study.brief):
            paper.table(breakdown_table(evidence, sheets[0], run, column))
    add_steps(paper, evidence, study)


def result_sentence(evidence: Evidence, sheet: Sheet, *, figures: bool = True) -> str:
    study, run = sheet.study, _featured(sheet)
    name, gates = evidence.flagged(run), run.record.gates
    if not gates:
        verdict = f"the newest design, {name}, has no gate to meet"
    elif run.record.passed:
        verdict = f"the design {name} passes every gate"
    else:
        verdict = f"no design passes every gate; {name} passes {sum(gates.values())} of {len(gates)}"
    brief = [f"{study.headline[m]}: {figure(run.record.metrics, m, counts=False)}" for m in study.brief]
    return (
        f"On {sheet.title}, {verdict} ({'; '.join(brief)})." if figures else f"On {sheet.title}, {verdict}."
    )


def _featured(sheet: Sheet) -> StoredRun:
    """The newest of the designs that pass the most gates."""
    return max(reversed(sheet.runs.values()), key=lambda run: sum(run.record.gates.values()))
