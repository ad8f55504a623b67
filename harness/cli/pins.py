"""Making and checking pins."""

from typing import Annotated

import typer

from harness.cli.options import Reason, StudyName
from harness.errors import RefusedError

commands = typer.Typer()
pins = typer.Typer(help="Check the workspace against its pins.", no_args_is_help=True)
commands.add_typer(pins, name="pins")


@commands.command()
def pin(design: Annotated[str, typer.Argument()], reason: Reason, study: StudyName = "meaning") -> None:
    """Pin a design, with all that it inherits and depends on."""
    from harness.runs.designs import pin_design
    from harness.runs.studies import study_named
    from harness.runs.workspace import Workspace

    pinned = pin_design(Workspace.find(), study_named(study), design, reason=reason)
    print(f"{pinned.sha256}  {pinned.path}")


@pins.command()
def verify() -> None:
    """Check every pinned file, the journal of rulings and the ledgers."""
    from harness.runs.audit import audit
    from harness.runs.workspace import Workspace

    refused = []
    for checked in audit(Workspace.find()):
        print(
            f"{checked.status:12}{checked.name:40}{checked.detail if checked.status == 'ok' else ''}".rstrip()
        )
        if checked.status == "refused":
            refused.append(checked.detail)
    if refused:
        raise RefusedError("\n".join(dict.fromkeys(refused)))
