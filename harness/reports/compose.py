"""The order of a report's sections."""

from harness.meaning.study import STUDY as MEANING
from harness.reports.evidence import Evidence
from harness.reports.leader import choose
from harness.reports.paper import Paper
from harness.reports.sections.failures import add_failures
from harness.reports.sections.finding import add_finding
from harness.reports.sections.ladder import Ladder
from harness.reports.sections.limits import add_limits
from harness.reports.sections.provenance import add_provenance
from harness.reports.sections.studies import add_study, result_sentence
from harness.reports.wording import counted, listed
from harness.trust.rulings import approval_sentence


def compose(evidence: Evidence) -> Paper:
    """A report is dated by its newest run, never by the clock."""
    sheets = evidence.sheets_of(MEANING)
    others = [study for study in evidence.studies if study.name != MEANING.name]
    paper = Paper(
        title="Did the rewrite keep the facts?"
        if sheets
        else f"The {listed([s.name for s in others])} results",
        subtitle=f"A Meaning Harness report on {counted(len(evidence.runs), 'run')}",
        date=max(run.record.started for run in evidence.runs)[:10],
    )
    leader = choose(sheets) if sheets else None
    elsewhere = [result_sentence(evidence, evidence.sheets_of(study)[0], figures=False) for study in others]
    if leader:
        ladder = Ladder(paper, evidence, leader)
        add_finding(paper, evidence, leader, elsewhere=elsewhere)
        ladder.add_forest()
        ladder.add_method()
        ladder.add_designs()
        ladder.add_results()
        add_failures(ladder)
    else:
        paper.summary(elsewhere[0], [*elsewhere[1:], approval_sentence(evidence.workspace.pins.rulings)])
    for study in others:
        add_study(paper, evidence, study)
    add_limits(paper, evidence, leader)
    add_provenance(paper, evidence)
    return paper
