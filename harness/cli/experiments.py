"""What the commands of the two generating studies share."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from harness.cli.plain import plain
from harness.errors import InputError

if TYPE_CHECKING:
    from harness.generation.signals import Signal
    from harness.runs.store import StoredRun
    from harness.stats.gates import Protocol
    from harness.study import Row, Study, Summary

DatasetName = Annotated[str | None, typer.Option("--dataset", help="A frozen set.")]
GeneratorName = Annotated[
    str | None,
    typer.Option(
        "--generator", help="A hub name or folder, URL#MODEL, claude, codex or 'command:PROGRAM ...'."
    ),
]
SaveAs = Annotated[
    str | None, typer.Option(metavar="NAME", help="Run nothing: write the one change as a child design.")
]
SignalsFile = Annotated[
    Path, typer.Argument(exists=True, dir_okay=False, help="A text on each line, or a table with `text`.")
]
NewName = Annotated[str, typer.Option(help="The name of the new set.")]


@dataclass(frozen=True)
class Finished:
    study: "Study"
    design: str
    dataset: str
    summary: "Summary"
    protocol: "Protocol"
    run: "StoredRun | None"  # None for a run off the record.


def write_child(study: "Study", name: str, parent: str, changes: Mapping[str, Any]) -> None:
    from harness.runs.designs import pin_command
    from harness.runs.variations import save_as
    from harness.runs.workspace import Workspace

    workspace = Workspace.find()
    path = save_as(workspace, study, name, parent=parent, changes=changes).relative_to(workspace.root)
    print(f"Wrote {path.as_posix()}. State your hypothesis there, then:\n  {pin_command(study, name)}")


def carry_out(
    study: "Study",
    design: str,
    dataset: str,
    *,
    changes: Mapping[str, Any],
    own: Sequence["Row"] = (),
    cache: bool,
) -> Finished:
    """A pinned design on a frozen set goes on record. With anything changed, nothing does."""
    from harness.runs.datasets import load_dataset
    from harness.runs.launcher import launch
    from harness.runs.variations import off_the_record, pinned_protocol, varied
    from harness.runs.workspace import Workspace
    from harness.study import Summary

    workspace = Workspace.find()
    if not changes and not own:
        [run] = launch(workspace, study, [design], dataset, cache=cache)
        summary = Summary(metrics=run.record.metrics, breakdowns=run.record.breakdowns)
        return Finished(study, design, dataset, summary, run.protocol, run)
    cases, protocol = (
        own or list(load_dataset(workspace, study, dataset).cases()),
        pinned_protocol(workspace, study),
    )
    summary = off_the_record(study, varied(workspace, study, design, changes), protocol, cases, cache=cache)
    return Finished(study, design, "your own texts" if own else dataset, summary, protocol, None)


def own_texts(texts: Sequence[str] | None, dataset: str | None) -> list["Signal"]:
    from harness.generation.signals import own_signals

    if texts and dataset:
        raise InputError("Give your own texts or --dataset, not both.")
    return own_signals(texts or ())


def print_table(title: str, rows: Mapping[str, Mapping[str, str]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    columns = [Column(plain(name), justify="right") for name in next(iter(rows.values()), ())]
    table = Table(Column(title, overflow="fold"), *columns, box=None, header_style="dim", pad_edge=False)
    for name, cells in rows.items():
        table.add_row(plain(name), *cells.values())
    if rows:
        Console(markup=False, highlight=False, emoji=False).print("", table)


def conclude(done: Finished, parts: Mapping[str, Any], *, as_json: bool, require_pass: bool) -> None:
    """Print the gates, or everything as JSON."""
    from harness.cli.results import print_runs
    from harness.reports.wording import figure, gate_limit
    from harness.stats.gates import all_pass

    metrics, gates = done.summary.metrics, done.protocol.judge(done.summary.metrics)
    if as_json:
        head = {"run_id": done.run and done.run.id, "design": done.design, "dataset": done.dataset}
        print(json.dumps(head | dict(parts) | metrics | {"gates": gates, "passed": all_pass(gates)}))
    elif done.run:
        print_runs(done.study, [done.run])
        print(f"Texts and figures: {done.run.folder}")
    else:
        rows = {
            done.study.headline.get(gate.metric, gate.metric): {
                "value": figure(metrics, gate.metric),
                "gate": gate_limit(gate),
                "": "pass" if gates[gate.metric] else "FAIL",
            }
            for gate in done.protocol.gates
        }
        print_table("figure", rows)
        print(
            "\nThis run is off the record. To record one, freeze your texts, and pin a change with --save-as."
        )
    if require_pass and not all_pass(gates):
        raise typer.Exit(1)
