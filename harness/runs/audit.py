"""Checking a whole workspace: files against pins, pins against the journal, runs against the ledgers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

from harness.errors import InputError, RefusedError
from harness.runs.drift import standing
from harness.runs.history import commits_since, require_only_appended
from harness.runs.store import Store, StoredRun
from harness.runs.workspace import Workspace
from harness.study import ResolvedDesign
from harness.trust import ledger
from harness.trust.limits import SPECS
from harness.trust.pins import JOURNAL, read_checked


@dataclass(frozen=True)
class Checked:
    """Only `refused` is a failure. Drift is on record as it should be, and waits for a ruling."""

    name: str
    status: Literal["ok", "not fetched", "not in git", "unpinned", "drift", "superseded", "refused"]
    detail: str = ""


def audit(workspace: Workspace, *, since: str | None = None) -> Iterator[Checked]:
    stores = {
        s.ledger.relative_to(workspace.root).as_posix(): s for s in (workspace.published, workspace.local)
    }
    if since is not None:
        commits = commits_since(workspace.root, since)
        for path in (JOURNAL, *stores):
            yield _attempt(path, partial(_check_history, workspace, path, commits))
    for key in workspace.pins.pins:
        if workspace.pins.not_fetched(key):
            yield Checked(key, "not fetched")
        else:
            yield _attempt(key, partial(_check_pin, workspace, key))
    ledgers = [_attempt(path, partial(_check_store, store)) for path, store in stores.items()]
    yield from ledgers
    if all(checked.status == "ok" for checked in ledgers):
        runs, published = workspace.runs(), {run.id: run for run in workspace.published.runs()}
        for run in runs:
            if published.get(run.id, run).entry.files != run.entry.files:
                yield Checked(run.id, "refused", f"The published {run.id} is not the local run of that id.")
            elif missing := unpinned(workspace, run):
                # Git ignores local runs, so they outlive a change of branch that takes their pins away.
                yield Checked(run.id, "refused" if run.id in published else "unpinned", missing)
            elif (found := standing(workspace, run, runs)).state != "stands":
                yield Checked(run.id, found.state, found.detail)


def unpinned(workspace: Workspace, run: StoredRun) -> str | None:
    """What a run rests on that no ruling here ever pinned, such as a protocol with gates of its own."""
    entry = run.entry
    for kind, digest in (
        ("design", run.design_sha256),
        ("dataset", entry.dataset_sha256),
        ("protocol", entry.files[ledger.PROTOCOL]),
    ):
        if not workspace.pins.has_held(f"{entry.study}/{kind}", digest):
            return f"Run {run.id} rests on the {kind} {digest}, which no ruling in {JOURNAL} has pinned."
    return None


def _attempt(name: str, check: Callable[[], str | None]) -> Checked:
    try:
        detail = check()
    except RefusedError as error:
        return Checked(name, "refused", str(error))
    return Checked(name, "not in git") if detail is None else Checked(name, "ok", detail)


def _check_history(workspace: Workspace, path: str, commits: list[str]) -> str | None:
    detail = require_only_appended(workspace.root, path, commits)
    if detail is None and path == JOURNAL:
        raise InputError(
            f"--since has nothing to compare with: neither that commit nor a later one holds {JOURNAL}. "
            "Commit the workspace first."
        )
    return detail


def _check_pin(workspace: Workspace, key: str) -> str:
    data, pin = workspace.pins.read(key), workspace.pins.pins[key]
    if "/design/" in key:
        for path, digest in ResolvedDesign.from_bytes(data, source=key).sources.items():
            read_checked(workspace.root, path, digest)
    elif key.startswith(SPECS):
        from harness.trust.specs import Spec

        Spec.parse(data, source=pin.path).read_fixtures((workspace.root / pin.path).parent)
    return pin.sha256


def _check_store(store: Store) -> str:
    runs = store.runs()
    for run in runs:
        for name in ledger.EVIDENCE:
            if name not in run.entry.files:
                raise RefusedError(f"The ledger's line for {run.id} has no digest of {name}.")
            run.read(name)
        _require_agreement(run)
    return f"{len(runs)} runs"


def _require_agreement(run: StoredRun) -> None:
    """The runner and the ledger's writer each hashed the evidence, and must have seen the same bytes."""
    record, entry = run.record, run.entry
    for what, reported, entered in (
        ("id", record.run_id, entry.run_id),
        ("study", record.study, entry.study),
        ("design's name", record.design, entry.design),
        ("dataset's name", record.dataset, entry.dataset),
        ("dataset", record.dataset_sha256, entry.dataset_sha256),
        ("design", record.config_sha256, entry.files[ledger.DESIGN]),
        ("protocol", record.protocol_sha256, entry.files[ledger.PROTOCOL]),
        ("outcomes", record.outcomes_sha256, entry.files[ledger.OUTCOMES]),
    ):
        if reported != entered:
            raise RefusedError(
                f"The record of {run.id} and the ledger disagree on its {what}.\n"
                f"  record {reported}\n  ledger {entered}"
            )
