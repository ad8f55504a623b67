"""Drift: a pinned design gives other verdicts on the same pinned data than the ledger holds.

It is computed from the ledger, so there is no flag to edit out. The first run's verdicts stand until a
ruling pins those of a later one. Superseded runs stay in the ledger.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from harness.errors import InputError
from harness.runs.store import StoredRun
from harness.runs.workspace import Workspace
from harness.study import Row
from harness.trust.digests import json_line, sha256
from harness.trust.ledger import OUTCOMES
from harness.trust.records import Model
from harness.trust.rulings import Pin


class Result(Model):
    """The verdicts that a ruling lets stand for one design on one dataset."""

    format: Literal[1] = 1
    config_sha256: str
    dataset_sha256: str
    run_id: str
    verdicts_sha256: str
    old_verdicts_sha256: str
    supersedes: tuple[str, ...]


@dataclass(frozen=True)
class Standing:
    state: Literal["stands", "drift", "superseded"]
    detail: str = ""


def verdicts_sha256(outcomes: Iterable[Row]) -> str:
    """Scores may wobble in their last digits. Only verdicts count."""
    return sha256(json_line([outcome["verdict"] for outcome in outcomes]))


def standing(workspace: Workspace, run: StoredRun, runs: Iterable[StoredRun] | None = None) -> Standing:
    """Whoever asks about many runs can pass `workspace.runs()`, to have the ledgers read once."""
    ruled = _ruled(workspace, run)
    if ruled and run.id in ruled.supersedes:
        return Standing("superseded", f"Run {run.id} was superseded by a ruling in favour of {ruled.run_id}.")
    if ruled:
        holder, held = ruled.run_id, ruled.verdicts_sha256
    else:
        alike = _alike(run, workspace.runs() if runs is None else runs)
        if all(other.entry.files[OUTCOMES] == run.entry.files[OUTCOMES] for other in alike):
            return Standing("stands")
        first = _first(workspace, run)
        holder, held = first.id, verdicts_sha256(first.outcomes())
    if verdicts_sha256(run.outcomes()) == held:
        return Standing("stands")
    return Standing(
        "drift",
        f"Drift: run {run.id} of {run.entry.design} on {run.entry.dataset} gave other verdicts than run "
        f"{holder}, with the same design and data. It cannot be sealed unless a ruling lets it stand:\n"
        f'  harness supersede {run.id} --reason "..."',
    )


def supersede(workspace: Workspace, run: StoredRun, *, reason: str) -> tuple[Pin, Result]:
    """Rule that this run's verdicts stand, in place of those of every run so far that disagrees."""
    if standing(workspace, run).state == "stands":
        raise InputError(f"The verdicts of {run.id} stand already. Name the run that drifted from them.")
    verdicts = {other.id: verdicts_sha256(other.outcomes()) for other in _alike(run, workspace.runs())}
    ruled = _ruled(workspace, run)
    # Runs that an earlier ruling superseded may be in someone else's local store.
    elsewhere = set(ruled.supersedes) - verdicts.keys() if ruled else set()
    result = Result(
        config_sha256=run.design_sha256,
        dataset_sha256=run.entry.dataset_sha256,
        run_id=run.id,
        verdicts_sha256=verdicts[run.id],
        old_verdicts_sha256=ruled.verdicts_sha256 if ruled else verdicts[_first(workspace, run).id],
        supersedes=tuple(sorted(elsewhere | {n for n, held in verdicts.items() if held != verdicts[run.id]})),
    )
    path = f"frozen/results/{_pair(run)}.json"
    return workspace.pins.freeze(f"result/{_pair(run)}", path, result.to_bytes(), reason=reason), result


def _first(workspace: Workspace, run: StoredRun) -> StoredRun:
    """By the order of the ledgers, since an id is only some clock's word.

    The first published run comes before local ones, unless it is itself a later line of the local ledger.
    """
    published, local = (_alike(run, store.runs()) for store in (workspace.published, workspace.local))
    if published and all(other.id != published[0].id for other in local):
        return published[0]
    return local[0]


def _alike(run: StoredRun, runs: Iterable[StoredRun]) -> list[StoredRun]:
    return [other for other in runs if _pair(other) == _pair(run)]


def _pair(run: StoredRun) -> str:
    return f"{run.design_sha256[:16]}-{run.entry.dataset_sha256[:16]}"


def _ruled(workspace: Workspace, run: StoredRun) -> Result | None:
    key = f"result/{_pair(run)}"
    return Result.from_bytes(workspace.pins.read(key), source=key) if key in workspace.pins.pins else None
