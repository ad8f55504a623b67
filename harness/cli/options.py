"""Options that several commands share."""

from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
NoCache = Annotated[bool, typer.Option("--no-cache", help="Neither read nor write the inference cache.")]
Reason = Annotated[str, typer.Option(help="Why, for the journal of rulings.")]
RequirePass = Annotated[bool, typer.Option("--require-pass", help="Exit 1 unless every gate passes.")]
RunName = Annotated[str, typer.Argument(metavar="RUN", help="A run id, or `latest`.")]
StudyName = Annotated[str, typer.Option("--study", help="The study that it belongs to.")]
