"""The runs that a report rests on: the latest of each design on each dataset, by digest."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from harness.errors import InputError
from harness.meaning.study import STUDY as MEANING
from harness.reports.origins import Origin, read_origins
from harness.runs.datasets import dataset_key
from harness.runs.drift import standing
from harness.runs.store import StoredRun
from harness.runs.studies import study_named
from harness.runs.workspace import Workspace
from harness.stats.gates import Protocol
from harness.study import Study

Use = Literal["blind", "open", "spent", "fitted"]
_WEIGHT: tuple[Use, ...] = ("blind", "open", "spent", "fitted")  # From the strongest evidence down.


@dataclass(frozen=True)
class Sheet:
    """One dataset's runs, by design digest, parents first. Nothing is ever summed across sheets."""

    study: Study
    name: str  # With its study before it, as in guards/open, unless that is the meaning study.
    sha256: str
    origin: Origin
    use: Use
    runs: dict[str, StoredRun]

    @property
    def latest(self) -> StoredRun:
        return max(self.runs.values(), key=lambda run: run.id)

    @property
    def size(self) -> int:
        return int(self.latest.record.metrics["n"] or 0)

    @property
    def stem(self) -> str:
        return self.name.rpartition("/")[2]

    @property
    def title(self) -> str:
        return self.name if self.use == "open" or self.use in self.name else f"{self.name} ({self.use})"


class Evidence:
    """`datasets` keeps only the runs on those. Superseded runs are listed, and never reported."""

    def __init__(self, workspace: Workspace, *, datasets: Sequence[str] = ()) -> None:
        workspace.run("latest")  # With no runs, this says what to do.
        self.workspace, self.origins, self.only = workspace, read_origins(workspace), tuple(datasets)
        self.recorded = workspace.runs()
        known = sorted({run.entry.dataset for run in self.recorded})
        if unknown := [name for name in datasets if name not in known]:
            raise InputError(f"No run is on {unknown[0]!r}. There are runs on: {', '.join(known)}")
        self.standings = {run.id: standing(workspace, run, self.recorded).state for run in self.recorded}
        self._designs = _labels((r.entry.study, r.entry.design, r.design_sha256) for r in self.recorded)
        sets = _labels((r.entry.study, r.entry.dataset, r.entry.dataset_sha256) for r in self.recorded)
        latest: dict[tuple[str, str], dict[str, StoredRun]] = defaultdict(dict)
        for run in self.recorded:
            if self.standings[run.id] != "superseded" and run.entry.dataset in (datasets or known):
                latest[run.entry.study, run.entry.dataset_sha256][run.design_sha256] = run
        if not latest:
            raise InputError("Rulings have superseded every such run here. Run one again: harness ladder")
        self._pinned = {r.pin.sha256: place for place, r in enumerate(workspace.pins.rulings)}
        sheets = [self._sheet(sets[key], runs.values()) for key, runs in latest.items()]
        self.sheets = sorted(sheets, key=lambda s: (_WEIGHT.index(s.use), -len(s.runs), -s.size, s.name))

    @property
    def runs(self) -> list[StoredRun]:
        return [run for sheet in self.sheets for run in sheet.runs.values()]

    @property
    def studies(self) -> list[Study]:
        names = sorted({sheet.study.name for sheet in self.sheets}, key=lambda n: (n != MEANING.name, n))
        return [study_named(name) for name in names]

    def sheets_of(self, study: Study) -> list[Sheet]:
        return [sheet for sheet in self.sheets if sheet.study.name == study.name]

    def protocol(self, study: Study) -> Protocol:
        """That of the study's latest reported run."""
        return max((sheet.latest for sheet in self.sheets_of(study)), key=lambda run: run.id).protocol

    def designs(self, study: Study) -> dict[str, StoredRun]:
        """A run of each design, by the design's digest, parents first."""
        return self._in_order(run for sheet in self.sheets_of(study) for run in sheet.runs.values())

    def label(self, run: StoredRun) -> str:
        return self._designs[run.entry.study, run.design_sha256]

    def drifted(self, run: StoredRun) -> bool:
        return self.standings[run.id] == "drift"

    def flagged(self, run: StoredRun) -> str:
        """The label under which a run's figures stand."""
        return f"{self.label(run)} (drift)" if self.drifted(run) else self.label(run)

    def _in_order(self, runs: Iterable[StoredRun]) -> dict[str, StoredRun]:
        ordered = sorted(runs, key=lambda run: (self._pinned.get(run.design_sha256, -1), run.id))
        return {run.design_sha256: run for run in ordered}

    def _sheet(self, name: str, runs: Iterable[StoredRun]) -> Sheet:
        ordered = self._in_order(runs)
        records = [run.record for run in ordered.values()]
        first, study = records[0], study_named(records[0].study)
        origin = self.origins.of(study.name, first.dataset)
        pin = self.workspace.pins.pins.get(dataset_key(study, first.dataset))
        use: Use = "open"
        if origin.fitted or (pin and pin.training):
            use = "fitted"
        elif first.blind:
            use = "spent" if any(record.spent for record in records) else "blind"
        name = name if study is MEANING else f"{study.name}/{name}"
        return Sheet(study, name, first.dataset_sha256, origin, use, ordered)


def _labels(things: Iterable[tuple[str, str, str]]) -> dict[tuple[str, str], str]:
    """Each study's names by digest. A name that has stood for several digests gets the digest's start."""
    distinct = list(dict.fromkeys(things))
    uses = Counter((study, name) for study, name, _ in distinct)
    return {
        (s, digest): name if uses[s, name] == 1 else f"{name}@{digest[:6]}" for s, name, digest in distinct
    }
