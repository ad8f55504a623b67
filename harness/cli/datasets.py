"""Freezing, fetching and revealing data."""

from pathlib import Path
from typing import Annotated

import typer

from harness.cli.layout import Columns, Encoding, GivenRelation, Labels, Sheet, assignments
from harness.cli.options import Reason, StudyName
from harness.data.vocabulary import Relation

commands = typer.Typer()

NewName = Annotated[str, typer.Option(help="The name of the new dataset.")]


@commands.command()
def freeze(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A table of labelled pairs.")],
    name: NewName,
    reason: Reason,
    blind: Annotated[bool, typer.Option("--blind", help="Allow nothing but aggregate scores of it.")] = False,
    training: Annotated[bool, typer.Option("--training", help="Allow training on it.")] = False,
    only: Annotated[Relation | None, typer.Option(help="Freeze the cases of this relation alone.")] = None,
    relation: GivenRelation = None,
    column: Columns = None,
    label: Labels = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> None:
    """Validate labelled cases, write them in canonical form and pin them."""
    from harness.data.cases import canonical
    from harness.data.reading import Layout, read_cases
    from harness.errors import InputError
    from harness.runs.datasets import freeze_dataset
    from harness.runs.studies import study_named
    from harness.runs.workspace import Workspace

    layout = Layout(
        columns=assignments("--column", column),
        labels=assignments("--label", label),
        relation=relation,
        sheet=sheet,
        encoding=encoding,
        id_prefix=name,
    )
    workspace, every = Workspace.find(), read_cases(file, layout)
    cases = [case for case in every if only in (None, case.relation)]
    if len({case.relation for case in cases}) > 1:
        raise InputError(
            f"{file} holds both relations, and they are never pooled. Freeze one at a time: "
            "--only equivalent, then --only supported under another name."
        )
    pin = freeze_dataset(
        workspace,
        study_named("meaning"),
        name,
        canonical(cases),
        reason=reason,
        blind=blind,
        training=training,
    )
    broken = sum(case.label == "broken" for case in cases)
    if len(cases) < len(every):
        print(f"Left out {len(every) - len(cases)} cases of the other relation.")
    print(f"Froze {len(cases)} cases, {broken} of them broken.\n{pin.sha256}  {pin.path}")
    print(f"Next: harness {'train' if training else 'ladder --design C2'} --dataset {name}")


@commands.command()
def join(
    parts: Annotated[list[str], typer.Argument(help="Frozen datasets.")], name: NewName, reason: Reason
) -> None:
    """Pin the union of frozen datasets under a name of its own."""
    from harness.runs.datasets import freeze_union
    from harness.runs.studies import study_named
    from harness.runs.workspace import Workspace

    pin = freeze_union(Workspace.find(), study_named("meaning"), name, parts, reason=reason)
    print(f"{pin.sha256}  {pin.path}")


@commands.command()
def fetch(
    name: Annotated[str, typer.Argument(help="hans, paws or summedits.")],
    file: Annotated[
        Path | None,
        typer.Argument(exists=True, help="The makers' file, or folder for summedits. Default: download it."),
    ] = None,
) -> None:
    """Rebuild the pinned sample of HANS, PAWS or SummEdits from its makers' files."""
    from harness.runs import outside
    from harness.runs.workspace import Workspace

    for pin in outside.fetch(Workspace.find(), name, file):
        print(f"{pin.sha256}  {pin.path}")
    print(f"Next: harness ladder --design C2 --dataset {name}")


@commands.command()
def reveal(
    name: Annotated[str, typer.Argument(help="A blind dataset.")],
    reason: Reason,
    out: Annotated[Path, typer.Option(dir_okay=False, help="A new file for its cases.")],
    study: StudyName = "meaning",
) -> None:
    """Write out a blind set's cases. A ruling marks it spent for good."""
    from harness.errors import InputError
    from harness.runs import datasets
    from harness.runs.studies import study_named
    from harness.runs.workspace import Workspace

    if out.exists() or not out.parent.is_dir():
        raise InputError(f"{out} must be a new file in a folder that exists.")
    out.write_bytes(datasets.reveal(Workspace.find(), study_named(study), name, reason=reason))
    print(f"Wrote {out}. {name} is now spent, and every later run on it says so.")
