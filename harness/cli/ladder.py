"""Running designs and publishing their results."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from harness.cli.options import Json, NoCache, RequirePass

if TYPE_CHECKING:
    from harness.runs.store import StoredRun

commands = typer.Typer()


@commands.command()
def ladder(
    design: Annotated[str, typer.Option(help="A design, several with commas between them, or `all`.")],
    dataset: Annotated[str, typer.Option(help="A frozen dataset.")] = "holdout",
    require_pass: RequirePass = False,
    as_json: Json = False,
    no_cache: NoCache = False,
) -> None:
    """Score a verifier design on a frozen dataset."""
    run_study("meaning", design, dataset, require_pass=require_pass, as_json=as_json, cache=not no_cache)


def run_study(
    name: str,
    design: str,
    dataset: str,
    *,
    require_pass: bool,
    as_json: bool,
    cache: bool,
    print_details: Callable[[Sequence["StoredRun"]], None] | None = None,
) -> None:
    from harness.errors import InputError
    from harness.runs.datasets import dataset_pin
    from harness.runs.designs import design_names
    from harness.runs.launcher import launch
    from harness.runs.studies import study_named
    from harness.runs.workspace import Workspace

    workspace, study = Workspace.find(), study_named(name)
    designs = design_names(workspace, study) if design == "all" else design.split(",")
    if design == "all" and (pin := dataset_pin(workspace, study, dataset)).blind and not pin.spent:
        raise InputError(
            f"Each design scored on {dataset} is an exposure of that blind set. Name the designs."
        )
    runs = list(launch(workspace, study, designs, dataset, cache=cache))

    from harness.cli.results import print_json, print_runs

    if as_json:
        print_json(runs)
    else:
        if print_details:
            print_details(runs)
        print_runs(study, runs)
    if require_pass and not all(run.record.passed for run in runs):
        raise typer.Exit(1)


@commands.command()
def publish(
    runs: Annotated[list[str], typer.Argument(metavar="RUN...", help="Run ids, or `latest`.")],
) -> None:
    """Copy the records of runs, without case text, into experiments/published/."""
    from harness.errors import RefusedError
    from harness.runs.drift import standing
    from harness.runs.workspace import Workspace

    workspace = Workspace.find()
    for run in map(workspace.run, runs):
        # Published alone, a run that drifted would stand in a fresh clone.
        if (found := standing(workspace, run)).state == "drift":
            raise RefusedError(found.detail)
        print(f"Published {workspace.published.copy(run).folder.relative_to(workspace.root).as_posix()}")
