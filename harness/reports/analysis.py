"""One run's errors, for the error-analysis notebook."""

from collections import Counter

import pandas as pd
from IPython.display import HTML

from harness.data.vocabulary import DIMENSIONS
from harness.errors import InputError
from harness.meaning.study import STUDY
from harness.reports.cases import RESULTS, by_check, marked, quotable_cases, varied, why_unquoted
from harness.reports.formats import examples_html
from harness.reports.frames import paired_frame
from harness.reports.wording import counted
from harness.runs.workspace import Workspace


class Analysis:
    """The latest run that fits. One whose cases may be shown goes before any whose cases may not."""

    def __init__(
        self, workspace: Workspace, *, design: str | None = None, dataset: str | None = None
    ) -> None:
        workspace.run("latest")  # With no runs, this says what to do.
        ladder = [run for run in workspace.runs() if run.entry.study == STUDY.name]
        runs = [
            r for r in ladder if design in (None, r.id, r.entry.design) and dataset in (None, r.entry.dataset)
        ]
        if not runs:
            known = ", ".join(dict.fromkeys(f"{run.entry.design} on {run.entry.dataset}" for run in ladder))
            raise InputError(f"No run of the ladder fits. These have run: {known or 'none'}")
        self.run = next((run for run in reversed(runs) if not why_unquoted(workspace, run)), runs[-1])
        self._withheld = why_unquoted(workspace, self.run)
        self.cases = marked(quotable_cases(workspace, self.run), self.run)

    def __str__(self) -> str:
        record = self.run.record
        size = counted(record.metrics["n"], "case")
        about = f"{record.design} on {record.dataset}, {size} (run {record.run_id})."
        return f"{about} No case is shown: {self._withheld}." if self._withheld else about

    def by_dimension(self) -> pd.DataFrame:
        counts = Counter(
            ("kept" if o["label"] == "kept" else o.get("dimension", "broken"), o["verdict"])
            for o in self.run.outcomes()
        )
        verdicts = ["accept", "abstain", "reject"]
        rows = {
            name: [counts[name, verdict] for verdict in verdicts] for name in (*DIMENSIONS, "broken", "kept")
        }
        return pd.DataFrame.from_dict(
            {n: row for n, row in rows.items() if any(row)}, "index", columns=verdicts
        )

    def by_check(self) -> pd.DataFrame:
        results = [result for (_, verdict), result in RESULTS.items() if verdict != "accept"]
        return pd.DataFrame.from_dict(by_check(self.cases, results), "index", columns=results)

    def against_parent(self) -> pd.DataFrame:
        return paired_frame(self.run.record)

    def show(self, result: str, *, dimension: str | None = None, limit: int = 8) -> HTML:
        for name, known in ((result, tuple(RESULTS.values())), (dimension or DIMENSIONS[0], DIMENSIONS)):
            if name not in known:
                raise InputError(f"{name!r} is not one of: {'; '.join(known)}")
        cases = [c for c in self.cases if c.result == result and dimension in (None, *c.dimensions)]
        shown = varied(cases, limit)
        count = (
            "No case may be shown." if self._withheld else f"{len(shown)} of {counted(len(cases), 'case')}."
        )
        return HTML(f"<p>{count}</p>{examples_html(shown)}")
