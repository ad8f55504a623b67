"""The finding: what the records show, first."""

from collections.abc import Sequence

from harness.reports.evidence import Evidence, Sheet
from harness.reports.leader import Leader, bound
from harness.reports.paper import Paper
from harness.reports.wording import counted, gate_limit, listed, metric_name, percent
from harness.runs.store import StoredRun
from harness.trust.rulings import approval_sentence


def add_finding(paper: Paper, evidence: Evidence, leader: Leader, *, elsewhere: Sequence[str]) -> None:
    """`elsewhere` holds a sentence on each other study."""
    sheets, name = evidence.sheets_of(leader.sheet.study), evidence.label(leader.run)
    scored = [sheet for sheet in sheets if leader.sha256 in sheet.runs and sheet.use != "fitted"]
    passed = [sheet for sheet in scored if sheet.runs[leader.sha256].record.passed]
    designs = evidence.designs(leader.sheet.study)
    gates = [f"{_gate_name(leader.sheet, g.metric)} {gate_limit(g)}" for g in leader.run.protocol.gates]
    opening = (
        "A verifier reads a text and its rewrite, and accepts the rewrite, rejects it or abstains. We scored "
        f"{counted(len(designs), 'design')} on {counted(len(sheets), 'frozen dataset')}, against gates that "
        f"were pinned first: {listed(gates) or 'none'}."
    )
    if not passed and len(leader.sheet.runs) > 1:
        opening += f" {name} comes nearest."
    featured = [leader.sheet, *(s for s in passed if s.use == "blind" and s is not leader.sheet)][:3]
    measured = [_measured(name, sheet, sheet.runs[leader.sha256]) for sheet in featured]
    caveats = _shortfalls(name, [sheet for sheet in scored if sheet not in passed], leader.sha256)
    if drifted := [sheet.name for sheet in scored if evidence.drifted(sheet.runs[leader.sha256])]:
        caveats.append(f"Its verdicts on {listed(drifted)} drifted from an earlier run's.")
    if modelled := [sheet.name for sheet in featured if sheet.origin.model_labelled]:
        caveats.append(f"The labels of {listed(modelled)} come from models.")
    caveats.append(approval_sentence(evidence.workspace.pins.rulings))
    others = ["The report also covers other studies.", *elsewhere] if elsewhere else []
    paragraphs = [[opening, *measured, *_contrasts(evidence, leader)], caveats, others]
    paper.summary(_headline(name, scored, passed, alone=len(designs) == 1), map(" ".join, paragraphs))


def _headline(name: str, scored: Sequence[Sheet], passed: Sequence[Sheet], *, alone: bool) -> str:
    if not scored:
        return "No design has been scored on a test set."
    if not passed:
        return (
            f"{name} does not pass the gates." if alone else "No verifier passes every gate on any test set."
        )
    blind = [sheet for sheet in scored if sheet.use == "blind"]
    if won := [sheet.name for sheet in passed if sheet.use == "blind"]:
        share = f"{len(won)} of the {len(blind)} blind sets" if len(won) < len(blind) else None
        where = (
            f"{share} that it was scored on"
            if share
            else f"the blind set{'s' * (len(won) > 1)} {listed(won)}"
        )
        return f"{name} passes every gate on {where}."
    rest = "no design passes on a blind set" if blind else "it has not been scored on a blind set"
    return f"{name} passes every gate on {listed([sheet.name for sheet in passed])}, but {rest}."


def _measured(name: str, sheet: Sheet, run: StoredRun) -> str:
    m = run.record.metrics
    wrong = "had no broken rewrite to judge"
    if m["n_broken"]:
        wrong = (
            f"accepted {m['false_accepts']:,} of {counted(m['n_broken'], 'broken rewrite')} "
            f"({percent(m['false_accept_rate'])}; {run.protocol.confidence:.0%} upper bound "
            f"{percent(m['false_accept_upper'])})"
        )
    kept = f", accepted {percent(m['kept_accepted'])} of the faithful ones" if m["n_kept"] else ""
    return (
        f"On {sheet.name}, {name} {wrong}{kept}, and decided {percent(m['decided_correctly'])} of all cases "
        f"correctly at a coverage of {percent(m['coverage'])}."
    )


def _contrasts(evidence: Evidence, leader: Leader) -> list[str]:
    """The baseline, and the safest design if the leader is not it."""
    runs = [run for run in leader.sheet.runs.values() if run.record.metrics["n_broken"]]
    baselines = [run for run in runs if run.design.parent is None and run is not leader.run]
    others = {"The baseline": baselines[0]} if baselines else {}
    safest = min(runs, key=bound, default=leader.run)
    if bound(safest) < bound(leader.run) and safest not in others.values():
        others["The design with the fewest false accepts"] = safest
    return [
        f"{role}, {evidence.flagged(run)}, accepted {percent(run.record.metrics['false_accept_rate'])} of "
        f"the broken rewrites of {leader.sheet.name} and {percent(run.record.metrics['kept_accepted'])} of "
        f"the faithful ones, at a coverage of {percent(run.record.metrics['coverage'])}."
        for role, run in others.items()
    ]


def _shortfalls(name: str, sheets: Sequence[Sheet], design: str) -> list[str]:
    places = []
    for sheet in sheets:
        record = sheet.runs[design].record
        missed = [
            f"{_gate_name(sheet, metric)} {percent(record.metrics.get(metric))}"
            for metric, passed in record.gates.items()
            if not passed
        ]
        places.append(f"{sheet.name} ({', '.join(missed) or 'no gates'})")
    return [f"{name} misses a gate on {listed(places)}."] if places else []


def _gate_name(sheet: Sheet, metric: str) -> str:
    return "false-accept bound" if metric == "false_accept_upper" else metric_name(sheet.study, metric)
