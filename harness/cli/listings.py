"""Lists of runs, and the comparison of two, on the terminal."""

from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from harness.cli.plain import plain
from harness.errors import InputError
from harness.reports.cases import Marked, quotable_cases, why_unquoted
from harness.reports.wording import counted, figure, metric_name, p_number
from harness.runs.drift import standing
from harness.runs.record import Comparison
from harness.runs.store import StoredRun
from harness.runs.studies import study_named
from harness.runs.workspace import Workspace
from harness.study import Row


def run_rows(workspace: Workspace, *, design: str | None, dataset: str | None) -> list[Row]:
    runs, published = workspace.runs(), {run.id for run in workspace.published.runs()}
    for kind, name in (("design", design), ("dataset", dataset)):
        known = dict.fromkeys(getattr(run.entry, kind) for run in runs)
        if name and runs and name not in known:
            raise InputError(f"No run has the {kind} {name!r}. These have runs: {', '.join(known)}")
    return [
        run.record.model_dump(include={"run_id", "study", "design", "dataset", "gates", "metrics"})
        | {
            "passed": run.record.passed,
            "standing": standing(workspace, run, runs).state,
            "published": run.id in published,
        }
        for run in runs
        if design in (None, run.entry.design) and dataset in (None, run.entry.dataset)
    ]


def print_listing(rows: Sequence[Row]) -> None:
    """A table for each study. Lines are as long as they need to be: an id that is cut cannot be pasted."""
    console = _console()
    if not rows:
        console.print("There is no such run yet. Start with: harness ladder --design C2")
    for study in map(study_named, dict.fromkeys(row["study"] for row in rows)):
        table = _table(f"{study.name} run", "design", "dataset")
        for metric in study.brief:
            table.add_column(
                "\n".join(study.headline[metric].rsplit(" ", 1)).replace(", ", ",\n"), justify="right"
            )
        table.add_column("gates")
        for row in (row for row in rows if row["study"] == study.name):
            notes = [row["standing"]] * (row["standing"] != "stands") + ["published"] * row["published"]
            gates = f"{sum(row['gates'].values())} of {len(row['gates'])}"
            table.add_row(
                row["run_id"],
                row["design"],
                row["dataset"],
                *(figure(row["metrics"], metric, counts=False) for metric in study.brief),
                Text(", ".join([gates, *notes]), "green" if row["passed"] else ""),
            )
        console.print(table)


def print_comparison(
    workspace: Workspace, before: StoredRun, after: StoredRun, found: Comparison, *, limit: int
) -> None:
    console, study = _console(), study_named(after.entry.study)
    first, second = before.entry.design, after.entry.design
    size = counted(after.record.metrics["n"], "case")
    console.print(f"{first} -> {second} on {after.entry.dataset}, {size}", style="bold")
    console.print(f"runs {before.id} -> {after.id}", style="dim")
    for run in (before, after):
        if (state := standing(workspace, run)).state != "stands":
            console.print(state.detail, style="red")
    figures = _table("figure", right=(first, second))
    for metric, name in study.headline.items():
        figures.add_row(name, *(figure(run.record.metrics, metric) for run in (before, after)))
    tests = _table("paired test", right=("cases", "fixed", "broke", "gain, points", "exact p"))
    for name, test in sorted(found.tests.items()):
        gain = f"{100 * (test.fixed - test.broke) / test.n:+.1f}"
        tests.add_row(
            metric_name(study, name),
            *map(str, (test.n, test.fixed, test.broke)),
            gain,
            p_number(test.p_value),
        )
    console.print(figures, "", tests, "", sep="\n")
    if after.record.blind:
        console.print(f"{after.entry.dataset} is blind, so there are counts only.\n")
    elif limit:
        _print_cases(console, workspace, (before, after), found, limit)


def _print_cases(
    console: Console, workspace: Workspace, runs: tuple[StoredRun, StoredRun], found: Comparison, limit: int
) -> None:
    study, cases = study_named(runs[1].entry.study), quotable_cases(workspace, runs[1])
    old, new = ({outcome["id"]: outcome for outcome in run.outcomes()} for run in runs)
    if reason := why_unquoted(workspace, runs[1]):
        console.print(f"No text is shown: {reason}.")
    for title, field in (("Fixed", "fixed_ids"), ("Broke", "broke_ids")):
        ids = sorted({case for test in found.tests.values() for case in getattr(test, field)})
        rest = f"; the first {limit} follow, and --json has every id" if len(ids) > limit else ""
        console.print(f"{title} {counted(len(ids), 'case')}{rest}", style="bold")
        for name in ids[:limit]:
            label = f" ({new[name]['label']})" if "label" in new[name] else ""
            console.print(plain(f"  {name}{label}: {old[name]['verdict']} -> {new[name]['verdict']}"))
            if name not in cases:
                continue
            sides = {key: [str(cases[name][key])] for key in study.visible if key in cases[name]}
            if "grounds" in new[name]:  # The spans of whichever design objected.
                sides = Marked(cases[name], new[name] if new[name]["grounds"] else old[name]).sides()
            for side, pieces in sides.items():
                marked = (
                    Text(plain(piece), "underline yellow" if n % 2 else "") for n, piece in enumerate(pieces)
                )
                console.print(Text.assemble((f"    {side:10}", "dim"), *marked))
    console.print()


def _console() -> Console:
    return Console(markup=False, highlight=False, emoji=False, soft_wrap=True, width=400)


def _table(*left: str, right: Sequence[str] = ()) -> Table:
    table = Table(*left, box=None, header_style="dim", pad_edge=False)
    for title in right:
        table.add_column(title, justify="right")
    return table
