"""What the records do not show. A limit is stated when the records say that it applies."""

from collections.abc import Iterator

from harness.reports.evidence import Evidence
from harness.reports.leader import Leader
from harness.reports.origins import NOT_STATED, PATH
from harness.reports.paper import Paper
from harness.reports.wording import counted, listed, percent
from harness.stats.rates import rate
from harness.trust.rulings import SELF_APPROVED, approval_sentence

Limit = tuple[str, str]


def add_limits(paper: Paper, evidence: Evidence, leader: Leader | None) -> None:
    paper.section("Limits")
    paper.text("Each figure describes its dataset. Other text may be harder: score a labelled sample of it.")
    for lead, text in (
        *(_of_leader(evidence, leader) if leader else ()),
        *_of_data(evidence),
        *_of_records(evidence),
    ):
        paper.text(text, lead=f"{lead}.")


def _of_leader(evidence: Evidence, leader: Leader) -> Iterator[Limit]:
    name, sheets = evidence.label(leader.run), evidence.sheets_of(leader.sheet.study)
    if missing := [sheet.name for sheet in sheets if leader.sha256 not in sheet.runs]:
        yield "Not scored", f"{name} has no run on {listed(missing, last='or')}."
    narrow, small = [], []
    for sheet in sheets:
        run = sheet.runs.get(leader.sha256, sheet.latest)
        metrics = run.record.metrics
        for gate in (gate for gate in run.protocol.gates if gate.metric == "false_accept_upper"):
            best = rate(0, int(metrics["n_broken"] or 0), confidence=run.protocol.confidence).upper
            grouped = metrics["false_accept_upper_by_group"]
            if not gate.passes(best):
                small.append(f"{percent(best)} on {sheet.name}")
            elif leader.sha256 in sheet.runs and run.record.gates[gate.metric] and not gate.passes(grouped):
                narrow.append(f"{percent(grouped)} on {sheet.name}")
    if narrow:
        yield (
            "Shared references",
            "The gate treats cases as independent. Allowing for cases that share a group, the bound of "
            f"{name} is {listed(narrow)}, which would not pass.",
        )
    if small:
        yield "Too small to pass", f"With no false accept at all, the bound would still be {listed(small)}."


def _of_data(evidence: Evidence) -> Iterator[Limit]:
    def names(*uses: str) -> list[str]:
        return [sheet.name for sheet in evidence.sheets if sheet.use in uses]

    if modelled := [sheet.name for sheet in evidence.sheets if sheet.origin.model_labelled]:
        yield (
            "Model-labelled data",
            f"The labels of {listed(modelled)} come from models. An error that the labelling models and a "
            "design share would go unseen.",
        )
    if unknown := [sheet.name for sheet in evidence.sheets if sheet.origin.labelled_by == NOT_STATED]:
        yield "Labels of unknown origin", f"{PATH} does not say who labelled {listed(unknown)}."
    exposed = [f"{count} on {name}" for name, count in exposure_counts(evidence).items() if count > 1]
    if exposed:
        yield (
            "Blind sets wear out",
            f"Several designs were scored on the same blind set: {listed(exposed)}. An interval holds for "
            "one design named beforehand; the best of several looks better than it is.",
        )
    if readable := names("open", "spent"):
        yield (
            "Open sets",
            f"The cases of {listed(readable)} can be read, so a later design may have been shaped by an "
            "earlier one's errors there.",
        )
    if fitted := names("fitted"):
        yield (
            "Fitted sets",
            f"Weights or thresholds were chosen on {listed(fitted)}. A result there is no test.",
        )


def exposure_counts(evidence: Evidence) -> dict[str, int]:
    """A published record may have counted designs whose own runs were never published."""
    counts = {}
    for sheet in evidence.sheets:
        if sheet.latest.record.blind:
            runs = [run for run in evidence.recorded if run.entry.dataset_sha256 == sheet.sha256]
            recorded = max(run.record.exposures or 0 for run in sheet.runs.values())
            counts[sheet.name] = max(recorded, len({run.design_sha256 for run in runs}))
    return counts


def _of_records(evidence: Evidence) -> Iterator[Limit]:
    rulings = evidence.workspace.pins.rulings
    if evidence.only:
        yield (
            "A selection",
            f"This report was asked for {listed(evidence.only)} alone. Its last table has every run.",
        )
    if drifted := [
        f"{r.entry.design} on {r.entry.dataset} ({r.id})" for r in evidence.recorded if evidence.drifted(r)
    ]:
        yield (
            "Drift",
            "The same design and data gave other verdicts than the ledger held, and no ruling has settled "
            f"it: {listed(drifted)}.",
        )
    for study in evidence.studies:
        protocols = {run.record.protocol_sha256 for run in evidence.runs if run.entry.study == study.name}
        if len(protocols) > 1:
            yield (
                "Gates that moved",
                f"The {study.name} runs were judged under {len(protocols)} versions of the protocol, each "
                "run under the one that was pinned at the time. The latest is the one shown.",
            )
    if dirty := sum(run.record.code.dirty for run in evidence.runs):
        yield (
            "Uncommitted code",
            f"The code had uncommitted changes in {counted(dirty, 'reported run')}, "
            "so the recorded commit does not fully identify it.",
        )
    if any(ruling.approver == SELF_APPROVED for ruling in rulings):
        yield (
            "Self-approval",
            f"{approval_sentence(rulings)} The journal shows what was pinned, but its author could have "
            "written it again.",
        )
