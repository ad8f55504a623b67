"""Executing a recorded run again, with no cache, from whichever pins have its digests."""

import shutil

from harness.errors import InputError
from harness.runs.runner import Run, new_id
from harness.runs.sealing import measure
from harness.runs.workspace import Workspace
from harness.study import Row
from harness.trust.ledger import PROTOCOL
from harness.trust.proof import Fault, misreported
from harness.trust.verification import Opened


def replay(workspace: Workspace, study: str, config_sha256: str, dataset_sha256: str) -> list[Row]:
    """The outcomes that the design gives now. Nothing is put on record, so a blind set is refused."""
    design = _pinned(workspace, study, "design", config_sha256)
    dataset = _pinned(workspace, study, "dataset", dataset_sha256)
    run = Run(study, design, dataset, cache=False, workspace=workspace, run_id=f"replay-{new_id()}")
    if run.inputs.dataset.blind and not run.inputs.dataset.spent:
        raise InputError(f"{dataset} is blind here, and is never executed again off the record.")
    try:
        run.score()
    finally:
        shutil.rmtree(run.folder, ignore_errors=True)
    return run.outcomes


def rerun(workspace: Workspace, opened: Opened) -> list[Fault]:
    """The figures are compared as well as the verdicts, since a forger could change labels instead."""
    report = opened.report
    if not workspace.pins.has_held(f"{report.study}/protocol", report.protocol_sha256):
        raise InputError(
            f"This workspace has never pinned the protocol {report.protocol_sha256}, so the seal's gates are "
            "not its gates."
        )
    outcomes = replay(workspace, report.study, report.config_sha256, report.dataset_sha256)
    if len(outcomes) != len(opened.outcomes):
        return [
            Fault("rerun", f"The dataset has {len(outcomes)} cases, and the seal {len(opened.outcomes)}.")
        ]
    pairs = zip(outcomes, opened.outcomes, strict=True)
    if changed := sum(ours["verdict"] != sealed.get("verdict") for ours, sealed in pairs):
        return [Fault("rerun", f"Executed again, {changed} of {len(outcomes)} cases got another verdict.")]
    faults = list(misreported(report, measure(report.study, outcomes, opened.evidence[PROTOCOL])))
    return [Fault("rerun", f"Executed again, the verdicts agree. {fault.detail}") for fault in faults[:1]]


def _pinned(workspace: Workspace, study: str, kind: str, digest: str) -> str:
    prefix = f"{study}/{kind}/"
    for name in workspace.pins.names(prefix):
        if workspace.pins.pins[prefix + name].sha256 == digest:
            return name
    raise InputError(
        f"This workspace pins no {kind} with the digest {digest}. Use the one that made the run."
    )
