"""Cases with the spans that decided them. The text comes from the frozen dataset, as records hold none."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from harness.meaning.records import merged
from harness.runs.datasets import Union, dataset_key, load_dataset
from harness.runs.store import StoredRun
from harness.runs.studies import study_named
from harness.runs.workspace import Workspace
from harness.study import Row, Study

SIDES = ("reference", "rewrite")
# What each label and verdict amount to, the worst first.
RESULTS = {
    ("broken", "accept"): "false accept",
    ("kept", "reject"): "false reject",
    ("kept", "abstain"): "kept, abstained",
    ("broken", "abstain"): "broken, abstained",
    ("broken", "reject"): "break caught",
    ("kept", "accept"): "kept, accepted",
}


@dataclass(frozen=True)
class Marked:
    """A case of the meaning study, and what one design made of it."""

    case: Row
    outcome: Row

    @property
    def result(self) -> str:
        return RESULTS[self.outcome["label"], self.outcome["verdict"]]

    @property
    def checks(self) -> list[str]:
        return list(dict.fromkeys(ground["check"] for ground in self.outcome["grounds"]))

    @property
    def dimensions(self) -> list[str]:
        """The dimension that was broken, or for a kept case those in which the design saw trouble."""
        named = [self.case] if self.case["label"] == "broken" else self.outcome["grounds"]
        return sorted({row["dimension"] for row in named if row.get("dimension")})

    @property
    def heading(self) -> str:
        return " · ".join(filter(None, [self.case["id"], self.result, ", ".join(self.dimensions)]))

    @property
    def note(self) -> str:
        change = f"The break: {str(self.case['change']).rstrip('.')}." if self.is_described else ""
        return " ".join(filter(None, [change, f"Marked by {', '.join(self.checks)}." if self.checks else ""]))

    @property
    def is_described(self) -> bool:
        return self.case["label"] == "broken" and bool(self.case.get("change"))

    def cuts(self, side: str) -> list[int]:
        """The offsets at which marking starts and stops in turn. Spans that overlap are joined."""
        spans = merged(span for ground in self.outcome["grounds"] for span in ground[side])
        return [offset for span in spans for offset in span]

    def sides(self) -> dict[str, list[str]]:
        """Each text in pieces, of which every second one is marked."""
        return {
            side: [self.case[side][a:b] for a, b in pairwise([0, *self.cuts(side), None])] for side in SIDES
        }


def why_unquoted(workspace: Workspace, run: StoredRun) -> str | None:
    """Why the cases of a run may not be shown, if there is a reason."""
    study, name = study_named(run.entry.study), run.entry.dataset
    pin = workspace.pins.pins.get(dataset_key(study, name))
    if not pin or pin.sha256 != run.entry.dataset_sha256:
        return f"{name} is not pinned here as it was for this run"
    return _withheld(workspace, study, name)


def _withheld(workspace: Workspace, study: Study, name: str) -> str | None:
    key = dataset_key(study, name)
    pin = workspace.pins.pins[key]
    if pin.blind or pin.outside:
        return f"{name} is {'blind' if pin.blind else 'outside data'}"
    parts = Union.from_bytes(workspace.pins.read(key), source=key).order if pin.path.endswith(".json") else ()
    return next(filter(None, (_withheld(workspace, study, part) for part in parts)), None)


def quotable_cases(workspace: Workspace, run: StoredRun) -> dict[str, Row]:
    """The cases of a run by id. There are none for a blind set, spent or not, or for other people's data."""
    if why_unquoted(workspace, run):
        return {}
    dataset = load_dataset(workspace, study_named(run.entry.study), run.entry.dataset)
    return {case["id"]: case for case in dataset.cases()}


def marked(cases: Mapping[str, Row], run: StoredRun) -> list[Marked]:
    return [Marked(cases[outcome["id"]], outcome) for outcome in run.outcomes()] if cases else []


def varied(cases: Iterable[Marked], limit: int) -> list[Marked]:
    """The first case of each dimension, then the second of each, and so on: a rule, and not a choice."""
    seen: dict[tuple[str, ...], int] = {}
    turns = []
    for case in cases:
        kind = tuple(case.dimensions)
        seen[kind] = seen.get(kind, 0) + 1
        turns.append((seen[kind], case))
    return [case for _, case in sorted(turns, key=lambda turn: turn[0])[:limit]]


def by_check(cases: Sequence[Marked], results: Sequence[str]) -> dict[str, list[int]]:
    """How many cases of each result every check had a part in, the busiest check first."""
    counts: dict[str, list[int]] = {}
    for case in cases:
        if case.result in results:
            for check in case.checks:
                counts.setdefault(check, [0] * len(results))[results.index(case.result)] += 1
    return dict(sorted(counts.items(), key=lambda item: (-sum(item[1]), item[0])))
