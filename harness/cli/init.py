"""Making a workspace."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

commands = typer.Typer()


@commands.command()
def init(folder: Annotated[Path, typer.Argument(metavar="DIR", file_okay=False)]) -> None:
    """Make a workspace with the shipped notebooks, designs, frozen data and published runs."""
    from harness.runs.scaffold import scaffold

    for name, lines in scaffold(folder).items():
        print(f"{folder / name} was there already, and is unchanged. Add to it:", file=sys.stderr)
        print(*(f"  {line}" for line in lines), sep="\n", file=sys.stderr)
    print(f"Made a workspace in {folder}. Next:")
    print(f"  cd {shlex.quote(str(folder))}\n  harness ladder --design C2 --dataset smoke\n  harness report")
