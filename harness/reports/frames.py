"""Runs as tables, for the notebooks. DataFrames escape their text when they are displayed."""

from collections.abc import Iterable
from itertools import islice

import pandas as pd

from harness.reports.evidence import Evidence
from harness.reports.wording import figure, gate_limit, the_change
from harness.runs.inputs import Inputs
from harness.runs.record import Record
from harness.study import Row
from harness.trust.digests import sha256


def inputs_frame(inputs: Inputs) -> pd.DataFrame:
    design = inputs.design.resolved
    rows = {
        "design": (design.name, sha256(inputs.design.document)),
        "dataset": (f"{inputs.dataset.name}, {len(inputs.dataset)} cases", inputs.dataset.sha256),
        "protocol": (inputs.study.name, sha256(inputs.protocol_document)),
    }
    for model in inputs.study.models(inputs.design):
        rows[model.use] = (f"{model.name} ({model.licence})", model.revision)
    return pd.DataFrame.from_dict(rows, orient="index", columns=["name", "digest or revision"])


def design_frame(inputs: Inputs) -> pd.DataFrame:
    design = inputs.design.resolved
    rows = {
        "parent": design.parent or "none",
        "the one change": the_change(design),
        "hypothesis": design.hypothesis,
    }
    return pd.DataFrame({design.name: rows})


def gates_frame(inputs: Inputs, record: Record) -> pd.DataFrame:
    gates = {gate.metric: gate for gate in inputs.protocol.gates}
    rows = {
        name: (
            figure(record.metrics, metric),
            gate_limit(gates[metric]) if metric in gates else "",
            {True: "pass", False: "FAIL", None: ""}[record.gates.get(metric)],
        )
        for metric, name in inputs.study.headline.items()
    }
    return pd.DataFrame.from_dict(rows, orient="index", columns=["value", "gate", "result"])


def breakdown_frame(inputs: Inputs, record: Record, column: str) -> pd.DataFrame:
    names = {"n": "cases"} | {metric: inputs.study.headline[metric] for metric in inputs.study.brief}
    parts = record.breakdowns.get(column, {})
    rows = {part: [figure(metrics, metric) for metric in names] for part, metrics in parts.items()}
    return pd.DataFrame.from_dict(rows, orient="index", columns=list(names.values()))


def paired_frame(record: Record) -> pd.DataFrame:
    """Empty when the parent has no run on the dataset."""
    tests = record.against_parent.tests if record.against_parent else {}
    rows = {
        name.replace("_", " "): (test.n, test.fixed, test.broke, test.p_value) for name, test in tests.items()
    }
    return pd.DataFrame.from_dict(rows, orient="index", columns=["cases", "fixed", "broke", "exact p"])


def errors_frame(answers: Iterable[Row], *, label: str, verdict: str, limit: int = 10) -> pd.DataFrame:
    wrong = (row for row in answers if row["case"]["label"] == label and row["answer"]["verdict"] == verdict)
    rows = {
        row["case"]["id"]: (
            row["case"]["reference"],
            row["case"]["rewrite"],
            "; ".join(f["reason"] for f in row["answer"]["findings"] if f["status"] == "violated"),
        )
        for row in islice(wrong, limit)
    }
    return pd.DataFrame.from_dict(rows, orient="index", columns=["reference", "rewrite", "objection"])


def evidence_frame(evidence: Evidence) -> pd.DataFrame:
    rows = [
        (s.study.name, s.stem, s.use, s.size, ", ".join(map(evidence.flagged, s.runs.values())))
        for s in evidence.sheets
    ]
    return pd.DataFrame(rows, columns=["study", "dataset", "use", "cases", "designs"])
