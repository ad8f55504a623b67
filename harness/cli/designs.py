"""Starting a design of one's own."""

from typing import Annotated

import typer

from harness.errors import InputError

commands = typer.Typer()
design = typer.Typer(help="Start a design of your own.", no_args_is_help=True)
commands.add_typer(design, name="design")


@design.command()
def new(
    name: Annotated[str, typer.Argument()],
    parent: Annotated[str, typer.Option(help="A pinned design.")],
    hypothesis: Annotated[str, typer.Option(help="What you expect of the change.")] = "",
    nli: Annotated[str | None, typer.Option(help="Another NLI model: a hub name or a folder.")] = None,
    checker: Annotated[
        str | None, typer.Option(metavar="FILE.py:FUNCTION", help="A plug-in. A missing file is started.")
    ] = None,
    assignment: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Any other setting.")
    ] = None,
) -> None:
    """Write a design that differs from its parent in one setting."""
    from harness.models.refs import model_ref
    from harness.runs.new_designs import new_design, setting
    from harness.runs.workspace import Workspace

    workspace = Workspace.find()
    changes = [
        *map(setting, assignment or ()),
        *((k, v) for k, v in (("nli", nli), ("checker", checker)) if v),
    ]
    if len(changes) > 1:
        raise InputError("A design changes exactly one setting. Make the next change in a child of this one.")
    change = changes[0] if changes else None
    if change and change[0] == "nli" and isinstance(change[1], str):
        change = "nli", model_ref(change[1]).model_dump()
    for path in new_design(workspace, name, parent=parent, hypothesis=hypothesis, change=change):
        print(f"Wrote {path.relative_to(workspace.root).as_posix()}")
    print(f'Edit, then:\n  harness pin {name} --reason "..."\n  harness ladder --design {parent},{name}')
