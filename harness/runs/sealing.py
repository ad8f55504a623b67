"""Sealing a run of any study, and the study's part in verifying one."""

from datetime import datetime
from typing import TYPE_CHECKING, Any

from harness.errors import HarnessError, InputError, RefusedError
from harness.runs.audit import unpinned
from harness.runs.drift import standing
from harness.runs.store import Store, StoredRun
from harness.runs.studies import study_named
from harness.runs.workspace import Workspace
from harness.stats.gates import Protocol
from harness.trust import chain, ledger
from harness.trust.digests import json_document, sha256
from harness.trust.keys import public_of
from harness.trust.proof import Figures
from harness.trust.records import now
from harness.trust.rulings import approval_sentence
from harness.trust.seal import (
    LARGEST,
    LEDGER_LINE,
    Check,
    Digests,
    Predicate,
    Seal,
    Subject,
    signed,
    statement,
)
from harness.trust.verification import verify

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey


def seal_run(workspace: Workspace, run: StoredRun, key: "Ed25519PrivateKey") -> Seal:
    """A run whose gates failed can be sealed. One whose proof would not resolve cannot."""
    if (found := standing(workspace, run)).state != "stands":
        raise RefusedError(found.detail)
    if missing := unpinned(workspace, run):
        raise RefusedError(missing)
    line = _ledger_line(workspace, run)
    evidence = {name: run.read(name) for name in ledger.EVIDENCE} | {LEDGER_LINE: line}
    record, entered = run.record, run.entry.files
    # Three parties hash the design: we for the subject, the ledger's writer for the check, and the runner.
    subject = Subject(name=record.design, digest=Digests(sha256=sha256(evidence[ledger.DESIGN])))
    check = Check(
        name=f"The gates of the {record.study} study on {record.dataset}",
        status="passed" if record.passed else "failed",
        binding="enforced",
        grade="B" if record.blind and not record.spent else "A",
        config_ref=entered[ledger.DESIGN],
        report_ref=entered[ledger.RECORD],
        dataset_ref=run.entry.dataset_sha256,
        protocol_ref=entered[ledger.PROTOCOL],
    )
    date, approval = now(), approval_sentence(workspace.pins.rulings)
    predicate = Predicate(sealed_at=date, ledger_ref=sha256(line), approval=approval, checks=[check])
    seal = signed(json_document(statement(subject, predicate)), evidence, key)
    if len(data := seal.to_bytes()) > LARGEST:
        raise InputError(f"The seal of {run.id} would be over {LARGEST // 2**20} MiB, the limit for a seal.")
    if faults := verify(data, public_of(key), at=datetime.fromisoformat(date), measure=measure).proof:
        raise RefusedError(
            "\n".join([f"The proof of {run.id} does not resolve.", *(f.detail for f in faults)])
        )
    return seal


def measure(study: str, outcomes: list[Any], document: bytes) -> Figures:
    """The outcomes are a stranger's, so a study may stumble over them in any of these ways."""
    try:
        protocol = Protocol.from_bytes(document, source="The protocol")
        summary = study_named(study).summarise(outcomes, protocol)
    except (HarnessError, LookupError, TypeError, AttributeError, ArithmeticError) as error:
        raise ValueError(f"{type(error).__name__}: {error}") from None
    return Figures(
        metrics=summary.metrics, breakdowns=summary.breakdowns, gates=protocol.judge(summary.metrics)
    )


def _ledger_line(workspace: Workspace, run: StoredRun) -> bytes:
    """The published line where there is one, as that is the ledger which a stranger can read."""
    stores: tuple[Store, ...] = (workspace.published, workspace.local)
    return next(
        line
        for store in stores
        for entry, line in chain.read_lines(store.ledger, ledger.Entry)
        if entry.run_id == run.id
    )
