"""One run of one design on one dataset: the steps that a notebook narrates."""

import json
import logging
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import UTC, datetime
from itertools import islice, tee
from pathlib import Path
from typing import TYPE_CHECKING

from harness.errors import RunError
from harness.notices import progress_bar, show_notices
from harness.runs.comparison import compare
from harness.runs.drift import standing
from harness.runs.executors import execute
from harness.runs.inputs import checked_inputs
from harness.runs.provenance import current_code
from harness.runs.record import Comparison, Record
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

BATCH = 64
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
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            self.outcomes = list(self._judged())
            self._record = self._summarised(started, time.monotonic() - clock)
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

    def answers(self) -> list[Row]:
        """Each case with the design's full answer. A blind set has none."""
        file = self.folder / ANSWERS
        return [json.loads(line) for line in file.read_bytes().splitlines()] if file.exists() else []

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
        study, dataset = self.inputs.study, self.inputs.dataset
        for caveat in study.caveats(dataset.cases_to_score(), self.inputs.protocol):
            log.warning(caveat)
        cases = dataset.cases_to_score()
        ours, theirs = tee(iter(lambda: list(islice(cases, BATCH)), []))
        # The one place where cases reach a design: it gets new rows with the visible columns alone.
        questions = ([{key: case[key] for key in study.visible if key in case} for case in b] for b in theirs)
        title = f"{self.inputs.design.resolved.name} on {dataset.name}"
        groups: dict[str, int] = {}
        with ExitStack() as stack:
            progress = stack.enter_context(progress_bar(title, len(dataset), unit="case"))
            details = None if dataset.blind else stack.enter_context((self.folder / ANSWERS).open("wb"))
            for batch, answers in zip(ours, execute(self.inputs, questions, cache=self._cache), strict=True):
                for case, answer in zip(batch, answers, strict=True):
                    outcome = study.outcome(case, answer, blind=dataset.blind)
                    if "group" in case:  # A group's name may quote its text; a number serves as well.
                        outcome["group"] = groups.setdefault(case["group"], len(groups))
                    if details:
                        outcome["id"] = case["id"]
                        details.write(json_line({"case": case, "answer": answer}))
                    yield outcome
                progress.update(len(batch))

    def _summarised(self, started: str, seconds: float) -> Record:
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
            against_parent=self._against_parent(),
            models=tuple(inputs.study.models(inputs.design)),
            code=current_code(),
            cache=self._cache,
        )

    def _against_parent(self) -> Comparison | None:
        wanted = (self.inputs.design.resolved.parent_sha256, self.inputs.dataset.sha256)
        runs = [
            run for run in self.workspace.runs() if (run.design_sha256, run.entry.dataset_sha256) == wanted
        ]
        return compare(self.inputs.study, runs[-1], self.outcomes) if runs else None
