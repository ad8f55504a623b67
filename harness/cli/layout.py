"""The options that say how a user's table is laid out."""

from typing import Annotated

import typer

from harness.data.vocabulary import Relation
from harness.errors import InputError

Columns = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="FIELD=NAME", help="The file's name for a column; repeat for more."),
]
Labels = Annotated[
    list[str] | None,
    typer.Option("--label", metavar="VALUE=LABEL", help="What a label means, such as 1=kept; repeat."),
]
GivenRelation = Annotated[
    Relation | None, typer.Option(help="For pairs that name none. Default: equivalent.")
]
Sheet = Annotated[str | None, typer.Option(help="The sheet of a workbook.")]
Encoding = Annotated[str | None, typer.Option(help="Of a text file that is not Unicode, such as cp1252.")]


def assignments(option: str, given: list[str] | None) -> dict[str, str]:
    """The NAME=VALUE arguments of a repeated option."""
    table: dict[str, str] = {}
    for argument in given or ():
        name, sign, value = (part.strip() for part in argument.partition("="))
        if not sign or table.setdefault(name, value) != value:
            raise InputError(f"{option} takes NAME=VALUE, once for each name, not {argument!r}.")
    return table
