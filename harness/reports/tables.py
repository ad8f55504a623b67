"""The tables that every study's section is made of."""

from collections.abc import Sequence

from harness.reports.evidence import Evidence, Sheet
from harness.reports.pairing import Step
from harness.reports.paper import Kind, Table
from harness.reports.wording import figure, gate_limit, metric_name, p_number, the_change
from harness.runs.store import StoredRun
from harness.stats.gates import Protocol
from harness.study import Study


def protocol_table(study: Study, protocol: Protocol) -> Table:
    gates = {gate.metric: gate_limit(gate) for gate in protocol.gates}
    named = dict.fromkeys([*study.headline, *gates, *protocol.definitions])
    metrics = [metric for metric in named if metric in protocol.definitions or metric in gates]
    return Table(
        f"{study.name}-protocol",
        "The figures and gates, as the protocol pins them.",
        [("figure", "name"), ("definition", "text"), ("gate", "name")],
        [[metric_name(study, m), protocol.definitions.get(m, ""), gates.get(m, "")] for m in metrics],
    )


def designs_table(evidence: Evidence, study: Study, *, leader: str | None = None) -> Table:
    designs = evidence.designs(study)
    rows = [
        [evidence.label(run), run.design.parent or "none", the_change(run.design), run.design.hypothesis]
        for run in designs.values()
    ]
    return Table(
        f"{study.name}-designs",
        "The designs. Each hypothesis was pinned with its design, before the design was scored.",
        [("design", "name"), ("parent", "name"), ("the one change", "text"), ("hypothesis", "text")],
        rows,
        strong=[place for place, digest in enumerate(designs) if digest == leader],
    )


def results_table(
    evidence: Evidence,
    sheet: Sheet,
    metrics: Sequence[str],
    *,
    about: str,
    name: str = "results",
    leader: str | None = None,
) -> Table:
    study, runs = sheet.study, list(sheet.runs.values())
    protocol = sheet.latest.protocol
    columns: list[tuple[str, Kind]] = [("design", "name")]
    columns += [(title, "number") for title in (*(study.headline[m] for m in metrics), "gates passed")]
    rows = [
        [evidence.flagged(run), *(figure(run.record.metrics, m) for m in metrics), _gates(run)]
        for run in runs
    ]
    if protocol.published_bar:
        columns.append(("published bar", "number"))
        for row, run in zip(rows, runs, strict=True):
            row.append("met" if protocol.meets_bar(run.record.gates) else "not met")
    missed = [
        (r, c)
        for r, run in enumerate(runs)
        for c, metric in enumerate(metrics, 1)
        if run.record.gates.get(metric) is False
    ]
    return Table(
        f"{study.name}-{name}-{sheet.stem}",
        f"{sheet.name}: {about}." + (" An underlined figure misses its gate." if missed else ""),
        columns,
        rows,
        strong=[place for place, digest in enumerate(sheet.runs) if digest == leader],
        missed=missed,
    )


def breakdown_table(evidence: Evidence, sheet: Sheet, run: StoredRun, column: str) -> Table:
    study, parts = sheet.study, run.record.breakdowns[column]
    names = {"n": "cases"} | {metric: study.headline[metric] for metric in study.brief}
    held = [metric for metric in names if any(metric in part for part in parts.values())]
    return Table(
        f"{study.name}-by-{column}-{sheet.stem}",
        f"{evidence.flagged(run)} on {sheet.name}, by {column.replace('_', ' ')}.",
        [(column.replace("_", " "), "text"), *((names[metric], "number") for metric in held)],
        [[name, *(figure(part, metric) for metric in held)] for name, part in parts.items()],
    )


def paired_table(evidence: Evidence, study: Study, steps: Sequence[Step]) -> Table:
    tests = list(dict.fromkeys(test for step in steps for test in step.tests))
    columns: list[tuple[str, Kind]] = [("dataset", "name"), ("design", "name"), ("parent", "name")]
    for test in tests:
        columns += [(f"{metric_name(study, test)}: fixed / broke", "number"), ("Holm p", "number")]
    rows = []
    for step in steps:
        row = [step.sheet.name, evidence.flagged(step.child), evidence.flagged(step.parent)]
        for test in tests:
            found = step.tests.get(test)
            row += [f"{found.fixed} / {found.broke}", p_number(step.adjusted[test])] if found else ["", ""]
        rows.append(row)
    caption = (
        "Each design against its parent on the same cases: how many the change fixed and broke, and "
        "McNemar's exact two-sided test, with Holm's correction over all the tests on that dataset."
    )
    return Table(f"{study.name}-paired-tests", caption, columns, rows)


def _gates(run: StoredRun) -> str:
    gates = run.record.gates
    return f"{sum(gates.values())} of {len(gates)}" if gates else "no gates"
