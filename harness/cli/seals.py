"""Sealing a run, and verifying a seal."""

import json
from datetime import UTC, date, datetime, time
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from harness.cli.options import Json, RunName
from harness.cli.plain import plain
from harness.cli.rulings import PrivateKey
from harness.errors import InputError

if TYPE_CHECKING:
    from harness.trust.verification import Verdict

commands = typer.Typer()


@commands.command()
def seal(
    run: RunName,
    key: PrivateKey,
    out: Annotated[Path, typer.Option(dir_okay=False, help="The seal. Its exports are written beside it.")],
    page: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Also write a page that verifies it offline.")
    ] = None,
) -> None:
    """Sign a run, with the evidence that a stranger needs to check it."""
    from harness.runs.sealing import seal_run
    from harness.runs.workspace import Workspace
    from harness.trust import dsse, ledger
    from harness.trust.digests import json_document
    from harness.trust.files import write_atomically
    from harness.trust.keys import PUBLIC, public_of, read_private

    workspace, private = Workspace.find(), read_private(key)
    stored = workspace.run(run)
    sealed = seal_run(workspace, stored, private)
    envelope = sealed.envelope.model_dump(by_alias=True)
    files = [
        (out, sealed.to_bytes()),
        (out.with_name(f"{out.stem}.dsse.json"), json_document(envelope)),
        (
            out.with_name(f"{out.stem}.bundle.json"),
            json_document(dsse.cosign_bundle(envelope, public_of(private))),
        ),
        (out.with_name(f"{out.stem}.subject.json"), sealed.evidence[ledger.DESIGN].encode()),
    ]
    if page:
        from harness.reports.seal_page import render

        files.append((page, render(sealed, private).encode()))
    if len({path.resolve() for path, _ in files} - {key.resolve()}) < len(files):
        raise InputError("The seal, the page and the key must be different files.")
    if keys := [path for path, _ in files if path.suffix == ".pem"]:
        raise InputError(f"{keys[0]} is named like a key, and a key is never overwritten.")
    for path, data in files:
        write_atomically(path, data)
        print(f"Wrote {path}")
    print(f"Run {stored.id} is sealed as {'passed' if stored.record.passed else 'FAILED'}.")
    print(f"Next: harness verify {out} --key {key.with_name(PUBLIC)}")


@commands.command()
def verify(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A seal.")],
    key: Annotated[Path, typer.Option(exists=True, dir_okay=False, help="The public key that you trust.")],
    at: Annotated[
        str | None, typer.Option(metavar="DATE", help="Judge freshness as of then, not now: 2027-01-31.")
    ] = None,
    max_age: Annotated[int, typer.Option(min=0, max=36500, help="Days that a seal stays fresh.")] = 90,
    rerun: Annotated[
        bool, typer.Option("--rerun", help="Execute the design again. Needs the workspace that pins it.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Say whether a seal is authentic, and whether its checks passed. Exit 0 needs both."""
    from harness.runs.sealing import measure
    from harness.runs.workspace import Workspace
    from harness.trust import verification
    from harness.trust.keys import read_public
    from harness.trust.seal import LARGEST

    moment, public, again = _moment(at), read_public(key), None
    if rerun:
        from harness.runs import replay

        again = partial(replay.rerun, Workspace.find())
    with file.open("rb") as opened:
        data = opened.read(LARGEST + 1)
    verdict = verification.verify(data, public, at=moment, measure=measure, fresh_days=max_age, rerun=again)
    summary = _summary(verdict) | {"note": verification.LIMIT_OF_A_SEAL}
    if as_json:
        print(json.dumps(summary))
    else:
        print("\n".join(map(plain, _lines(summary))))
    if not (verdict.authentic and verdict.checks_passed):
        raise typer.Exit(1)


def _moment(text: str | None) -> datetime:
    """A day means its end, in UTC, so that a seal is valid as of the day on which it was made."""
    if text is None:
        return datetime.now(UTC)
    try:
        moment = datetime.fromisoformat(text)
        if len(text) <= len("2027-01-31"):
            moment = datetime.combine(date.fromisoformat(text), time(23, 59, 59))
    except ValueError:
        raise InputError(
            f"--at takes a date such as 2027-01-31 or 2027-01-31T12:00:00Z, not {text!r}."
        ) from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _summary(verdict: "Verdict") -> dict[str, Any]:
    summary: dict[str, Any] = {
        "authentic": verdict.authentic,
        "checks_passed": verdict.checks_passed,
        "proof_resolved": not verdict.proof,
        "rerun": verdict.rerun,
        "faults": [vars(fault) for fault in verdict.faults],
        "checks": [vars(check) for check in verdict.checks],
    }
    if opened := verdict.opened:
        summary |= opened.report.model_dump(exclude={"metrics", "breakdowns", "gates"})
        summary |= opened.statement.predicate.model_dump(include={"sealed_at", "approval"})
    return summary | (verdict.measured.model_dump(exclude={"breakdowns"}) if verdict.measured else {})


def _lines(summary: dict[str, Any]) -> list[str]:
    lines = [f"{name}: {json.dumps(summary[name])}" for name in ("authentic", "checks_passed")]
    lines += [f"  {fault['code']}: {fault['detail']}" for fault in summary["faults"]]
    if "run_id" in summary:
        lines += [
            "",
            f"Run {summary['run_id']}, sealed {summary['sealed_at']}. The names are the sealer's.",
            f"  design    {summary['config_sha256']}  {summary['design']}",
            f"  dataset   {summary['dataset_sha256']}  {summary['dataset']}",
            f"  protocol  {summary['protocol_sha256']}  {summary['study']}",
            f"The proof {'resolved' if summary['proof_resolved'] else 'did NOT resolve'}.",
        ]
        for gate, passed in summary.get("gates", {}).items():
            value = summary["metrics"].get(gate)
            figure = "undefined" if value is None else f"{value:.4g}"
            lines.append(f"  {'pass' if passed else 'FAIL'}  {gate} = {figure}")
        lines += [
            f"[{check['shown_as']}] {check['name']}: {check['status']} "
            f"(binds as {check['binding']}, evidence grade {check['grade']})"
            for check in summary["checks"]
        ]
        lines.append(f"The design was {'' if summary['rerun'] else 'not '}executed again.")
        lines.append(f"On the sealer's word: {summary['approval']}")
    return [*lines, "", summary["note"]]
