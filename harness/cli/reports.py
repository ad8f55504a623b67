"""Understanding recorded runs: listing them, comparing two, and the report."""

import json
import os
from pathlib import Path
from typing import Annotated

import typer

from harness.cli.options import Json

commands = typer.Typer()

_Side = Annotated[str, typer.Argument(help="A run id, `latest`, or a design's name.")]
_Dataset = Annotated[str | None, typer.Option(help="Only the runs on this dataset.")]


@commands.command()
def report(
    out: Annotated[Path | None, typer.Option(file_okay=False, help="A folder, in place of reports/.")] = None,
    dataset: Annotated[
        list[str] | None, typer.Option(help="Report on this dataset alone. Can repeat.")
    ] = None,
) -> None:
    """Render the recorded runs as HTML and PDF, with figures and tables. No model runs."""
    from harness.runs.notebooks import execute_notebook
    from harness.runs.workspace import Workspace

    workspace = Workspace.find()
    workspace.run("latest")  # With no runs, this says what to do.
    folder = (out or workspace.root / "reports").resolve()
    folder.mkdir(parents=True, exist_ok=True)
    execute_notebook(workspace, "report", {"out": str(folder), "datasets": dataset or []})
    for name in ("report.html", "report.pdf", "figures", "tables"):
        if (folder / name).exists():
            print(out / name if out else os.path.relpath(folder / name))


@commands.command()
def runs(
    design: Annotated[str | None, typer.Option(help="Only the runs of this design.")] = None,
    dataset: _Dataset = None,
    as_json: Json = False,
) -> None:
    """List the finished runs, local and published, oldest first."""
    from harness.cli.listings import print_listing, run_rows
    from harness.runs.workspace import Workspace

    rows = run_rows(Workspace.find(), design=design, dataset=dataset)
    if not as_json:
        print_listing(rows)
        return
    for row in rows:
        print(json.dumps(row))


@commands.command()
def compare(
    a: _Side,
    b: _Side,
    dataset: _Dataset = None,
    limit: Annotated[int, typer.Option(min=0, help="How many fixed and broken cases to show.")] = 3,
    as_json: Json = False,
) -> None:
    """What B fixed and broke against A, on each dataset that both have run on."""
    from harness.cli.listings import print_comparison
    from harness.reports.pairing import pairs_named
    from harness.runs import comparison
    from harness.runs.studies import study_named
    from harness.runs.workspace import Workspace

    workspace = Workspace.find()
    for before, after in pairs_named(workspace, a, b, dataset=dataset):
        found = comparison.compare(study_named(after.entry.study), before, after.outcomes())
        if as_json:
            tests = {
                name: t.model_dump() | {"difference": (t.fixed - t.broke) / t.n}
                for name, t in found.tests.items()
            }
            print(json.dumps({"dataset": after.entry.dataset, "a": before.id, "b": after.id, "tests": tests}))
        else:
            print_comparison(workspace, before, after, found, limit=limit)
