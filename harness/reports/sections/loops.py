"""What the stability and generation studies add to their sections: the results that their notebooks show."""

from collections.abc import Mapping

from harness.reports import generation_figures, generation_tables, stability_figures, stability_tables
from harness.reports.drawing import draw
from harness.reports.paper import Paper, Table
from harness.runs.store import StoredRun


def add_stability(paper: Paper, run: StoredRun, about: str) -> None:
    paper.text(
        f"{paper.coming('Table')} and {paper.coming('Figure')} set the conditions side by side for {about}.",
    )
    for finding in stability_tables.findings(run.record, run.protocol):
        paper.text(finding)
    conditions = stability_tables.conditions_table(run.record, run.protocol)
    paper.table(_table("stability-conditions", f"The conditions, for {about}.", "figure", conditions))
    paper.figure(
        "stability-drift",
        draw(lambda: stability_figures.drift_curves(run.outcomes(), run.design.settings["depth"])),
        f"Drift by iteration, for {about}. Copies stand beside it, as repeating the input is trivially "
        "stable.",
    )


def add_generation(paper: Paper, run: StoredRun, about: str) -> None:
    paper.text(
        f"{paper.coming('Table')} and {paper.coming('Figure')} set the conditions side by side for {about}."
    )
    for name, caption, corner, cells in (
        ("conditions", "The conditions", "figure", generation_tables.conditions_table(run.record)),
        ("checkers", "The audit of the checkers", "checker", generation_tables.audit_table(run.record)),
        ("agreement", "Agreement between checkers", "pair", generation_tables.agreement_table(run.record)),
    ):
        if cells:
            paper.table(_table(f"generation-{name}", f"{caption}, for {about}.", corner, cells))
    paper.figure(
        "generation-conditions",
        draw(lambda: generation_figures.conditions(run.record)),
        f"The conditions, for {about}. A line is an interval.",
    )


def _table(name: str, caption: str, corner: str, cells: Mapping[str, Mapping[str, str]]) -> Table:
    columns = list(next(iter(cells.values())))
    rows = [[label, *(row[column] for column in columns)] for label, row in cells.items()]
    return Table(name, caption, [(corner, "text"), *((column, "number") for column in columns)], rows)


# A study that is not named here still gets its section.
ADDITIONS = {"stability": add_stability, "generation": add_generation}
