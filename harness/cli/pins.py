"""Making and checking pins."""

from pathlib import Path
from typing import Annotated

import typer

from harness.cli.options import Reason, RunName, StudyName
from harness.errors import RefusedError

commands = typer.Typer()
pins = typer.Typer(help="Check the workspace against its pins, or pin its rules.", no_args_is_help=True)
commands.add_typer(pins, name="pins")


@commands.command()
def pin(design: Annotated[str, typer.Argument()], reason: Reason, study: StudyName = "meaning") -> None:
    """Pin a design, with all that it inherits and depends on."""
    from harness.runs.designs import pin_design
    from harness.runs.studies import study_named
    from harness.runs.workspace import Workspace

    pinned = pin_design(Workspace.find(), study_named(study), design, reason=reason)
    print(f"{pinned.sha256}  {pinned.path}")


@commands.command()
def supersede(run: RunName, reason: Reason) -> None:
    """Rule that a run which drifted replaces the earlier result. That result stays in the ledger."""
    from harness.runs import drift
    from harness.runs.workspace import Workspace

    workspace = Workspace.find()
    pinned, result = drift.supersede(workspace, workspace.run(run), reason=reason)
    print(f"{result.run_id} now stands. Superseded: {', '.join(result.supersedes) or 'no run that is here'}")
    print(f"{pinned.sha256}  {pinned.path}")


@pins.command("set")
def set_rules(
    key: Annotated[str, typer.Argument(help="STUDY/protocol or spec/NAME.")],
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="The new version.")],
    reason: Reason,
) -> None:
    """Pin a protocol or a spec. Gates and floors only tighten."""
    from harness.runs import governance
    from harness.runs.workspace import Workspace

    pinned = governance.set_rules(Workspace.find(), key, file, reason=reason)
    print(f"{pinned.sha256}  {pinned.path}")


@pins.command()
def verify(
    since: Annotated[
        str | None,
        typer.Option(
            metavar="GIT_REF", help="Also check that journal and ledgers have only grown since then."
        ),
    ] = None,
) -> None:
    """Check every pinned file, the journal of rulings and the ledgers."""
    from harness.runs.audit import audit
    from harness.runs.workspace import Workspace
    from harness.trust.rulings import approval_sentence

    workspace, refused = Workspace.find(), []
    try:
        for checked in audit(workspace, since=since):
            detail = "" if checked.status == "refused" else checked.detail
            print(f"{checked.status:12}{checked.name:39} {detail}".rstrip())
            if checked.status == "refused":
                refused.append(checked.detail)
        print(approval_sentence(workspace.pins.rulings))
    except RefusedError as error:
        refused.append(str(error))
    if refused:
        raise RefusedError("\n".join(dict.fromkeys(refused)))
