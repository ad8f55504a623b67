"""The generation harness, and a verified rewrite of a user's own text."""

import sys
from typing import Annotated

import typer

from harness.cli import experiments
from harness.cli.checking import DesignName
from harness.cli.experiments import DatasetName, GeneratorName, NewName, SaveAs, SignalsFile
from harness.cli.options import Json, NoCache, Reason, RequirePass
from harness.cli.plain import plain

commands = typer.Typer()
group = typer.Typer()
commands.add_typer(group, name="generate")


@group.callback(invoke_without_command=True)
def generate(
    context: typer.Context,
    design: Annotated[str, typer.Option(help="A pinned design of this study.")] = "default",
    dataset: DatasetName = None,
    reference: Annotated[list[str] | None, typer.Option(help="A text of your own; repeat for more.")] = None,
    samples: Annotated[int | None, typer.Option(help="Renderings of each reference and condition.")] = None,
    generator: GeneratorName = None,
    judge: Annotated[str | None, typer.Option(help="The NLI model that judges.")] = None,
    save_as: SaveAs = None,
    require_pass: RequirePass = False,
    as_json: Json = False,
    no_cache: NoCache = False,
) -> None:
    """Render references many times, cross-check the renderings, and audit the checkers."""
    if context.invoked_subcommand:
        return
    from harness.generation.study import STUDY, cases_of
    from harness.runs.variations import DEFAULT, changes_of

    changes = changes_of(samples=samples, generator=generator, judge=judge)
    if save_as:
        experiments.write_child(STUDY, save_as, design, changes)
        return
    own = cases_of(experiments.own_texts(reference, dataset))
    done = experiments.carry_out(
        STUDY, design, dataset or DEFAULT, changes=changes, own=own, cache=not no_cache
    )

    from harness.reports import generation_tables as tables

    if not as_json:
        experiments.print_table("renderings", tables.conditions_table(done.summary))
        experiments.print_table("checker", tables.audit_table(done.summary))
        experiments.print_table("checkers", tables.agreement_table(done.summary))
    parts = done.summary.breakdowns
    shown = {"conditions": parts["condition"], "checkers": parts["checker"], "agreement": parts["agreement"]}
    experiments.conclude(done, shown, as_json=as_json, require_pass=require_pass)


@group.command()
def freeze(
    file: SignalsFile,
    name: NewName,
    reason: Reason,
    audit: Annotated[
        str | None, typer.Option(help="A labelled dataset on which to audit the checkers.")
    ] = None,
) -> None:
    """Validate references, write them in canonical form and pin them."""
    from harness.generation.signals import read_signals
    from harness.reports.wording import counted
    from harness.runs.generation import freeze_references
    from harness.runs.workspace import Workspace

    signals = read_signals(file)
    pin = freeze_references(Workspace.find(), name, signals, audit=audit, reason=reason)
    print(f"Froze {counted(len(signals), 'reference')}.\n{pin.sha256}  {pin.path}")
    print(f"Next: harness generate --dataset {name}")


@commands.command()
def rewrite(
    text: Annotated[str, typer.Argument(help="The text to reword.")],
    design: DesignName = None,
    renderer: Annotated[str | None, typer.Option(help="A pinned design of the generation harness.")] = None,
    generator: GeneratorName = None,
    retries: Annotated[int | None, typer.Option(help="How often to try again with the findings.")] = None,
    seed: Annotated[int, typer.Option(help="Another seed gives another rewrite.")] = 0,
    as_json: Json = False,
    no_cache: NoCache = False,
) -> None:
    """Print a rewrite that the verifier accepted. Exits 1 if none was found."""
    from harness.runs import generation

    found = generation.rewrite(
        text,
        design=design,
        renderer=renderer,
        generator=generator,
        retries=retries,
        seed=seed,
        cache=not no_cache,
    )
    if as_json:
        print(found.model_dump_json())
    elif found.rewrite:
        print(*map(plain, found.rewrite.splitlines()), sep="\n")
    else:
        print(f"No rewrite was found that {found.design} accepts. The attempts:", file=sys.stderr)
        for attempt in found.attempts:
            print(f"  {plain(attempt.text)}\n    {plain('; '.join(attempt.objections))}", file=sys.stderr)
    if not found.rewrite:
        raise typer.Exit(1)
