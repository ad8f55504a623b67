"""The stability loop."""

from typing import Annotated

import typer

from harness.cli import experiments
from harness.cli.experiments import DatasetName, GeneratorName, NewName, SaveAs, SignalsFile
from harness.cli.options import Json, NoCache, Reason, RequirePass

commands = typer.Typer()
group = typer.Typer()
commands.add_typer(group, name="stability")


@group.callback(invoke_without_command=True)
def stability(
    context: typer.Context,
    quick: Annotated[bool, typer.Option("--quick", help="One signal, five iterations.")] = False,
    design: Annotated[str | None, typer.Option(help="A pinned design of this study.")] = None,
    dataset: DatasetName = None,
    signal: Annotated[list[str] | None, typer.Option(help="A text of your own; repeat for more.")] = None,
    depth: Annotated[int | None, typer.Option(help="How many iterations.")] = None,
    seeds: Annotated[int | None, typer.Option(help="How many times each loop runs.")] = None,
    generator: GeneratorName = None,
    oracle: Annotated[str | None, typer.Option(help="The NLI model that scores.")] = None,
    save_as: SaveAs = None,
    require_pass: RequirePass = False,
    as_json: Json = False,
    no_cache: NoCache = False,
) -> None:
    """Does a commitment survive being rewritten again and again?"""
    if context.invoked_subcommand:
        return
    from harness.conservation.study import STUDY
    from harness.runs.variations import DEFAULT, changes_of

    usual = "quick" if quick else DEFAULT
    changes = changes_of(depth=depth, seeds=seeds, generator=generator, oracle=oracle)
    if save_as:
        experiments.write_child(STUDY, save_as, design or usual, changes)
        return
    own = [each.model_dump() for each in experiments.own_texts(signal, dataset)]
    done = experiments.carry_out(
        STUDY, design or usual, dataset or usual, changes=changes, own=own, cache=not no_cache
    )

    from harness.reports import stability_tables as tables

    parts = done.summary.breakdowns
    if not as_json:
        experiments.print_table("stability of", tables.parts_table(done.summary, "signal"))
        experiments.print_table("all signals", tables.conditions_table(done.summary, done.protocol))
        print("", *tables.findings(done.summary, done.protocol), sep="\n")
    conditions = {
        c: figures | {"broke_first": parts["broke_first"][c]} for c, figures in parts["condition"].items()
    }
    shown = {
        "conditions": conditions,
        "signals": parts["signal"],
        "published": done.protocol.terms["published"],
    }
    experiments.conclude(done, shown, as_json=as_json, require_pass=require_pass)


@group.command()
def freeze(file: SignalsFile, name: NewName, reason: Reason) -> None:
    """Validate signals, write them in canonical form and pin them."""
    from harness.conservation.study import STUDY
    from harness.generation.signals import canonical, read_signals
    from harness.reports.wording import counted
    from harness.runs.datasets import freeze_dataset
    from harness.runs.workspace import Workspace

    signals = read_signals(file)
    pin = freeze_dataset(Workspace.find(), STUDY, name, canonical(signals), reason=reason)
    print(f"Froze {counted(len(signals), 'signal')}.\n{pin.sha256}  {pin.path}")
    print(f"Next: harness stability --dataset {name}")
