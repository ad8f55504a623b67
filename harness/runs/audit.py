"""Checking a whole workspace: files against pins, pins against the journal, runs against the ledgers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

from harness.errors import RefusedError
from harness.runs.store import Store
from harness.runs.workspace import Workspace
from harness.study import ResolvedDesign
from harness.trust.pins import read_checked


@dataclass(frozen=True)
class Checked:
    name: str
    status: Literal["ok", "not fetched", "refused"]
    detail: str = ""


def audit(workspace: Workspace) -> Iterator[Checked]:
    for key, pin in workspace.pins.pins.items():
        if pin.outside and not (workspace.root / pin.path).exists():
            yield Checked(key, "not fetched")
        else:
            yield _attempt(key, partial(_check_pin, workspace, key))
    for store in (workspace.published, workspace.local):
        if store.ledger.exists():
            yield _attempt(store.ledger.relative_to(workspace.root).as_posix(), partial(_check_store, store))


def _attempt(name: str, check: Callable[[], str]) -> Checked:
    try:
        return Checked(name, "ok", check())
    except RefusedError as error:
        return Checked(name, "refused", str(error))


def _check_pin(workspace: Workspace, key: str) -> str:
    data = workspace.pins.read(key)
    if "/design/" in key:
        for path, digest in ResolvedDesign.from_bytes(data, source=key).sources.items():
            read_checked(workspace.root, path, digest)
    return workspace.pins.pins[key].sha256


def _check_store(store: Store) -> str:
    runs = store.runs()
    for run in runs:
        for name in run.entry.files:
            run.read(name)
    return f"{len(runs)} runs"
