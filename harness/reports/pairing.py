"""Paired tests between recorded runs: of each design against its parent, and of any two that a user names."""

from dataclasses import dataclass

from harness.errors import InputError
from harness.reports.evidence import Sheet
from harness.runs.comparison import compare
from harness.runs.record import Difference
from harness.runs.store import StoredRun
from harness.runs.workspace import Workspace


@dataclass(frozen=True)
class Step:
    """A design against its parent on one dataset. `adjusted` holds Holm's p-value for each test."""

    sheet: Sheet
    parent: StoredRun
    child: StoredRun
    tests: dict[str, Difference]
    adjusted: dict[str, float]

    def shows(self, test: str) -> bool:
        """Whether the test shows a difference, at the protocol's confidence."""
        return self.adjusted[test] <= 1 - self.child.protocol.confidence


def steps(sheet: Sheet) -> list[Step]:
    """Holm's family is every test of every design against its parent on this dataset."""
    from statsmodels.stats.multitest import multipletests

    pairs = [(sheet.runs.get(run.design.parent_sha256 or ""), run) for run in sheet.runs.values()]
    tested = [(parent, child, _tests(sheet, parent, child)) for parent, child in pairs if parent]
    raw = [test.p_value for *_, tests in tested for test in tests.values()]
    adjusted = iter(multipletests(raw, method="holm")[1] if raw else ())
    return [
        Step(sheet, parent, child, tests, {name: float(next(adjusted)) for name in tests})
        for parent, child, tests in tested
    ]


def _tests(sheet: Sheet, parent: StoredRun, child: StoredRun) -> dict[str, Difference]:
    """The child's record holds the tests already, unless its parent ran after it."""
    found = child.record.against_parent
    if not found or found.run_id != parent.id:
        found = compare(sheet.study, parent, child.outcomes())
    order = list(sheet.study.headline)
    return dict(sorted(found.tests.items(), key=lambda t: (order.index(t[0]) if t[0] in order else -1, t[0])))


def pairs_named(
    workspace: Workspace, first: str, second: str, *, dataset: str | None = None
) -> list[tuple[StoredRun, StoredRun]]:
    """A pair for each dataset that both have run on. A design's name stands for its latest run there."""
    runs = workspace.runs()
    before, after = (_runs_named(workspace, runs, name) for name in (first, second))
    pairs = [(run, after[key]) for key, run in before.items() if key in after]
    if not (pairs := [pair for pair in pairs if dataset in (None, pair[0].entry.dataset)]):
        on = [", ".join(sorted(run.entry.dataset for run in side.values())) for side in (before, after)]
        raise InputError(
            f"{first} and {second} have no runs on the same cases{f' of {dataset}' if dataset else ''}, so "
            f"they cannot be paired. {first} has run on {on[0]}; {second} on {on[1]}."
        )
    return pairs


def _runs_named(workspace: Workspace, runs: list[StoredRun], name: str) -> dict[tuple[str, str], StoredRun]:
    named = [run for run in runs if name in (run.id, run.entry.design)]
    if not named and runs and name != "latest":
        designs = ", ".join(dict.fromkeys(run.entry.design for run in runs))
        raise InputError(
            f"{name!r} is neither a run's id nor a design that has run. These have run: {designs}"
        )
    return {(run.entry.study, run.entry.dataset_sha256): run for run in named or [workspace.run(name)]}
