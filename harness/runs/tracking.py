"""MLflow as a view of the record. Everything logged here is read from finished runs, so it can be rebuilt."""

import json
import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any

from harness.errors import UnavailableError
from harness.runs.store import StoredRun
from harness.runs.tracking_store import Tracker, open_tracker
from harness.runs.workspace import Workspace

if TYPE_CHECKING:
    from harness.runs.training import Card

RUN_TAG = "harness.run_id"
TRAINING = "training"

log = logging.getLogger("harness")


def track(workspace: Workspace, runs: Sequence[StoredRun] = (), *, cards: Sequence["Card"] = ()) -> None:
    """Log runs that have just finished. They are on record whether or not MLflow answers."""
    try:
        sync(workspace, runs, cards=cards)
    except UnavailableError as error:
        log.warning(f"{error} The run is on record; `harness sync` will log it.")


def sync(workspace: Workspace, runs: Sequence[StoredRun], *, cards: Sequence["Card"] = ()) -> dict[str, str]:
    """Log each run and training that MLflow lacks. Returns the id of each experiment that they belong to."""
    with open_tracker(workspace) as tracker:
        names = {run.entry.study for run in runs} | ({TRAINING} if cards else set())
        experiments = {name: tracker.experiment(name) for name in sorted(names)}
        logged = _logged(tracker, list(experiments.values()))
        for run in runs:
            if run.id not in logged:
                experiment = experiments[run.entry.study]
                if run.record.ladder_id and run.record.ladder_id not in logged:
                    logged[run.record.ladder_id] = _log_ladder(tracker, experiment, run)
                _log_run(tracker, experiment, run, parent=logged.get(run.record.ladder_id or ""))
        for card in cards:
            if card.sha256 not in logged:
                _log_training(tracker, experiments[TRAINING], card)
        return experiments


def _logged(tracker: Tracker, experiments: list[str]) -> dict[str, str]:
    """MLflow's id for each of ours that it holds whole. What a crash left half logged is deleted."""
    from mlflow.entities import ViewType

    logged, token = {}, None
    while experiments:
        page = tracker.client.search_runs(experiments, run_view_type=ViewType.ALL, page_token=token)
        for run in page:
            if RUN_TAG in run.data.tags and run.info.status == "FINISHED":
                logged[run.data.tags[RUN_TAG]] = run.info.run_id
            elif RUN_TAG in run.data.tags and run.info.lifecycle_stage == "active":
                tracker.client.delete_run(run.info.run_id)
        if not (token := page.token):
            break
    return logged


def _log_ladder(tracker: Tracker, experiment: str, first: StoredRun) -> str:
    record = first.record
    start = _milliseconds(record.started)
    tags = {RUN_TAG: record.ladder_id, "dataset": record.dataset}
    run = tracker.client.create_run(experiment, start, tags, run_name=f"ladder on {record.dataset}")
    tracker.client.set_terminated(run.info.run_id, end_time=start)
    return str(run.info.run_id)


def _log_run(tracker: Tracker, experiment: str, run: StoredRun, *, parent: str | None) -> None:
    from mlflow.entities import Dataset, DatasetInput, InputTag, Metric, Param

    client, record = tracker.client, run.record
    start = _milliseconds(record.started)
    end = start + round(record.seconds * 1000)
    tags = _tags(run) | ({"mlflow.parentRunId": parent} if parent else {})
    target = client.create_run(
        experiment, start, tags, run_name=f"{record.design} on {record.dataset}"
    ).info.run_id
    chosen = {"design": record.design, "dataset": record.dataset, "parent": run.design.parent or "none"}
    client.log_batch(
        target,
        metrics=[Metric(_key(name), value, end, 0) for name, value in _metrics(run) if value is not None],
        params=[
            Param(_key(name), value) for name, value in _flattened(chosen | {"setting": run.design.settings})
        ],
    )
    # MLflow's digest holds 36 characters, so the whole one goes in a tag.
    source = json.dumps({"tags": {"sha256": record.dataset_sha256}})
    dataset = Dataset(record.dataset, record.dataset_sha256[:32], "code", source)
    marks = [InputTag("sha256", record.dataset_sha256), InputTag("mlflow.data.context", "evaluation")]
    client.log_inputs(target, [DatasetInput(dataset, marks)])
    client.log_artifacts(target, str(run.folder))
    if rows := run.outcomes():
        columns = sorted(
            {key for row in rows for key, value in row.items() if not isinstance(value, list | dict)}
        )
        client.log_table(target, {key: [row.get(key) for row in rows] for key in columns}, "cases.json")
    client.set_terminated(target, end_time=end)


def _log_training(tracker: Tracker, experiment: str, card: "Card") -> None:
    from mlflow.entities import Metric, Param

    end = _milliseconds(card.finished)
    tags = {RUN_TAG: card.sha256, "mlflow.source.git.commit": card.code.commit or "none"}
    target = tracker.client.create_run(
        experiment, end - round(card.seconds * 1000), tags, card.name
    ).info.run_id
    tracker.client.log_batch(
        target,
        metrics=[Metric("loss", loss, end, step) for step, loss in enumerate(card.losses)],
        params=[Param(_key(name), value) for name, value in _flattened(card.recipe.model_dump())],
    )
    tracker.client.set_terminated(target, end_time=end)


def _tags(run: StoredRun) -> dict[str, str]:
    record = run.record
    tags = {
        RUN_TAG: run.id,
        "mlflow.note.content": run.design.hypothesis,
        "mlflow.source.name": "harness",
        "change": run.design.change or "none",
        "sha256.design": record.config_sha256,
        "sha256.dataset": record.dataset_sha256,
        "sha256.protocol": record.protocol_sha256,
        "blind": str(record.blind and not record.spent).lower(),
        "code.version": record.code.version,
        "code.dirty": str(record.code.dirty).lower(),
    }
    if record.code.commit:
        tags["mlflow.source.git.commit"] = record.code.commit
    verdicts = record.gates | {"all": record.passed}
    if run.protocol.published_bar:
        verdicts["published_bar"] = run.protocol.meets_bar(record.gates)
    tags |= {f"gate.{name}": "pass" if passed else "fail" for name, passed in verdicts.items()}
    for model in record.models:
        tags |= {
            f"model.{model.use}.{field}": getattr(model, field) for field in ("name", "revision", "licence")
        }
    return tags


def _metrics(run: StoredRun) -> Iterator[tuple[str, float | None]]:
    """The whole set's figures. Breakdowns would bury them in the UI, and are in the record."""
    yield from run.record.metrics.items()
    for name in run.record.gates:  # The UI charts names with a slash first, in a section of their own.
        yield f"gated/{name}", run.record.metrics.get(name)
    if comparison := run.record.against_parent:
        for name, test in comparison.tests.items():
            for field in ("fixed", "broke", "p_value"):
                yield f"versus_parent.{name}.{field}", getattr(test, field)


def _flattened(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value if isinstance(value, str) else json.dumps(value)


def _key(name: str) -> str:
    return re.sub(r"[^\w ./-]", "_", name)[:250]


def _milliseconds(moment: str) -> int:
    return round(datetime.fromisoformat(moment).timestamp() * 1000)
