"""Finished runs, on the terminal."""

import json
import os
from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from harness.reports.wording import figure, gate_limit, paired_sentences, verdict_sentence
from harness.runs.drift import standing
from harness.runs.store import StoredRun
from harness.runs.workspace import Workspace
from harness.study import Study
from harness.trust.rulings import approval_sentence


def print_json(runs: Sequence[StoredRun]) -> None:
    """One object a run, each on its own line."""
    for run in runs:
        fields = {"run_id", "design", "dataset", "config_sha256", "dataset_sha256", "gates"}
        fields |= {"blind", "spent", "exposures"}
        flags = {"passed": run.record.passed, "drift": _drift(run) is not None}
        print(json.dumps(run.record.model_dump(include=fields) | run.record.metrics | flags))


def print_runs(study: Study, runs: Sequence[StoredRun]) -> None:
    console = Console(markup=False, highlight=False, soft_wrap=True)
    if len(runs) == 1:
        _print_one(console, study, runs[0])
    else:
        _print_ladder(console, study, runs)
    if (record := runs[-1].record).exposures:
        state = "spent" if record.spent else "blind"
        console.print(f"{record.dataset} is {state}. Distinct designs scored on it: {record.exposures}.")
    for drift in filter(None, map(_drift, runs)):
        console.print(drift, style="red")
    console.print(approval_sentence(Workspace.find(runs[0].folder).pins.rulings), style="dim")
    command = "make ui" if "MAKELEVEL" in os.environ else "harness ui"
    console.print(f"\nNext, compare runs: {command}")


def _print_one(console: Console, study: Study, run: StoredRun) -> None:
    record, gates = run.record, {gate.metric: gate for gate in run.protocol.gates}
    console.print(
        f"\n{record.design} on {record.dataset}, {record.metrics['n']} cases (run {run.id})", style="bold"
    )
    table = Table("figure", "value", "gate", "", box=None, header_style="dim")
    table.columns[1].justify = "right"
    for metric, name in study.headline.items():
        gate: list[str | Text]
        gate = [gate_limit(gates[metric]), _mark(record.gates[metric])] if metric in gates else []
        table.add_row(name, figure(record.metrics, metric), *gate)
    console.print(table)
    console.print("\n".join([verdict_sentence(run), *paired_sentences(study, record.against_parent)]))
    if run.design.parent and not record.against_parent:
        console.print(f"No paired test: the parent, {run.design.parent}, has no run on {record.dataset}.")


def _print_ladder(console: Console, study: Study, runs: Sequence[StoredRun]) -> None:
    first = runs[0].record
    console.print(f"\nThe ladder on {first.dataset}, {first.metrics['n']} cases", style="bold")
    table = Table("design", box=None, header_style="dim", pad_edge=False)
    for metric in study.brief:
        table.add_column(study.headline[metric], justify="right")
    table.add_column("gates")
    for record in (run.record for run in runs):
        table.add_row(
            record.design,
            *(figure(record.metrics, m, counts=False) for m in study.brief),
            _mark(record.passed),
        )
    console.print(table)
    console.print("A rung's paired test against its parent: harness compare PARENT RUNG", style="dim")


def _drift(run: StoredRun) -> str | None:
    found = standing(Workspace.find(run.folder), run)
    return found.detail if found.state == "drift" else None


def _mark(passed: bool) -> Text:
    return Text("pass", "green") if passed else Text("FAIL", "red")
