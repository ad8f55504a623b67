"""One run of one design on one dataset: the steps that a notebook narrates."""

import json
import logging
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from harness.errors import RunError
from harness.notices import show_notices
from harness.runs.comparison import compare
from harness.runs.drift import standing
from harness.runs.inputs import checked_inputs
from harness.runs.provenance import current_code
from harness.runs.record import Record
from harness.runs.scoring import judged
from harness.runs.store import StoredRun
from harness.runs.studies import study_named
from harness.runs.workspace import Workspace
from harness.study import Row
from harness.trust import ledger
from harness.trust.digests import json_line, sha256
from harness.trust.files import write_atomically
from harness.trust.records import now

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ANSWERS = "answers.jsonl"

log = logging.getLogger("harness")


def new_id() -> str:
    """Ids sort by the time that they were made."""
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"[:-3] + secrets.token_hex(2)


class Run:
    """Making a run checks every pin. `score` measures, and `finish` puts the result on record.

    A launcher passes the `run_id` that it chose, and finishes the run itself once the whole notebook
    has succeeded.
    """

    def __init__(
        self,
        study: str,
        design: str,
        dataset: str,
        *,
        cache: bool = True,
        workspace: Workspace | None = None,
        run_id: str | None = None,
        ladder_id: str | None = None,
    ) -> None:
        show_notices()
        self.workspace = workspace or Workspace.find()
        self.inputs = checked_inputs(self.workspace, study_named(study), design, dataset)
        self.id = run_id or new_id()
        self.folder: Path = self.workspace.local.unfinished(self.id)
        self.outcomes: list[Row] = []
        self._cache, self._ladder_id, self._launched = cache, ladder_id, run_id is not None
        self._record: Record | None = None
        self._stored: StoredRun | None = None

    def score(self) -> Record:
        if self._record:
            return self._record
        inputs, started, clock = self.inputs, now(), time.monotonic()
        if parent := self._parents_run():
            parent.read(ledger.OUTCOMES)  # If it is damaged, say so before the work.
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            self.outcomes = list(self._judged())
            self._record = self._summarised(started, time.monotonic() - clock, parent)
        except BaseException:
            shutil.rmtree(self.folder, ignore_errors=True)
            raise
        write_atomically(self.folder / ledger.DESIGN, inputs.design.document)
        write_atomically(self.folder / ledger.PROTOCOL, inputs.protocol_document)
        write_atomically(self.folder / ledger.RECORD, self._record.to_bytes())
        if inputs.dataset.blind and not self._launched:
            self._admit()  # Seeing the figures is an exposure, whether or not the last cell is run.
        return self._record

    def save_figure(self, name: str, figure: "Figure") -> "Figure":
        (self.folder / "figures").mkdir(exist_ok=True)
        figure.savefig(self.folder / "figures" / f"{name}.png", dpi=130, bbox_inches="tight")
        return figure

    def answers(self) -> Iterator[Row]:
        """Each case with the design's full answer. A blind set has none."""
        if not self.inputs.dataset.blind:
            with (self.folder / ANSWERS).open("rb") as file:
                yield from map(json.loads, file)

    def finish(self) -> str:
        """Enter the run in the ledger and log it to MLflow."""
        from harness.runs.tracking import track

        if self._record is None:
            raise RunError("The run has not been scored, so there is nothing to record.")
        if not self._launched:
            track(self.workspace, [stored := self._admit()])
            if (found := standing(self.workspace, stored)).state == "drift":
                log.warning(found.detail)
        return self.id

    def _admit(self) -> StoredRun:
        self._stored = self._stored or self.workspace.local.admit(self.id)
        self.folder = self._stored.folder
        return self._stored

    def _judged(self) -> Iterator[Row]:
        dataset = self.inputs.dataset
        for caveat in self.inputs.study.caveats(dataset.cases_to_score(), self.inputs.protocol):
            log.warning(caveat)
        if dataset.training or dataset.sha256.encode() in self.inputs.design.document:
            log.warning(f"{dataset.name} serves to train or tune designs, so figures on it may flatter them.")
        with ExitStack() as stack:
            details = None if dataset.blind else stack.enter_context((self.folder / ANSWERS).open("wb"))
            for case, answer, outcome in judged(self.inputs, cache=self._cache):
                if details:
                    details.write(json_line({"case": case, "answer": answer}))
                yield outcome

    def _summarised(self, started: str, seconds: float, parent: StoredRun | None) -> Record:
        inputs, dataset = self.inputs, self.inputs.dataset
        outcomes = b"".join(map(json_line, self.outcomes))
        write_atomically(self.folder / ledger.OUTCOMES, outcomes)
        summary = inputs.study.summarise(self.outcomes, inputs.protocol)
        config = sha256(inputs.design.document)
        return Record(
            run_id=self.id,
            ladder_id=self._ladder_id,
            study=inputs.study.name,
            started=started,
            seconds=round(seconds, 1),
            design=inputs.design.resolved.name,
            config_sha256=config,
            dataset=dataset.name,
            dataset_sha256=dataset.sha256,
            blind=dataset.blind,
            spent=dataset.spent,
            exposures=len({config, *self.workspace.exposures(dataset.sha256)}) if dataset.blind else None,
            protocol_sha256=sha256(inputs.protocol_document),
            outcomes_sha256=sha256(outcomes),
            metrics=summary.metrics,
            gates=inputs.protocol.judge(summary.metrics),
            breakdowns=summary.breakdowns,
            against_parent=compare(inputs.study, parent, self.outcomes) if parent else None,
            models=tuple(inputs.study.models(inputs.design)),
            code=current_code(),
            cache=self._cache,
        )

    def _parents_run(self) -> StoredRun | None:
        """The latest whose verdicts stand."""
        wanted = (self.inputs.design.resolved.parent_sha256, self.inputs.dataset.sha256)
        runs = [
            run for run in self.workspace.runs() if (run.design_sha256, run.entry.dataset_sha256) == wanted
        ]
        return next(
            (run for run in reversed(runs) if standing(self.workspace, run, runs).state == "stands"), None
        )
