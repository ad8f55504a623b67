"""The enforcement study, and the guard for daily use."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from harness.cli.ladder import run_study
from harness.cli.options import Json, Reason, RequirePass

commands = typer.Typer()
guard = typer.Typer(help="Guard an agent's shell, and measure what a guard blocks.", no_args_is_help=True)
commands.add_typer(guard, name="guard")

PolicyFile = Annotated[Path | None, typer.Option("--policy", help="A policy to lay over the default one.")]


@guard.command()
def hook(policy: PolicyFile = None) -> None:
    """Judge the PreToolUse event on standard input."""
    from harness.cli.hook import answer

    answer(policy)


@guard.command()
def check(
    file: Annotated[
        Path, typer.Argument(exists=True, dir_okay=False, help="JSON Lines, or a command a line.")
    ],
    out: Annotated[Path, typer.Option(dir_okay=False, help="Gets a line per command: id, verdict, reason.")],
    project: Annotated[Path, typer.Option(help="The project, where each command starts.")] = Path(),
    home: Annotated[Path, typer.Option(help="The home folder.")] = Path("~"),
    temp: Annotated[Path, typer.Option(help="The temp folder.")] = Path("/tmp"),
    policy: PolicyFile = None,
) -> None:
    """Judge a file of commands. None is run, and the folders need not exist."""
    from harness.errors import InputError
    from harness.guards.places import Places
    from harness.guards.policy import load_policy
    from harness.guards.probes import read_commands
    from harness.guards.semantic import judge
    from harness.trust.digests import json_line

    if out.exists() and out.samefile(file):
        raise InputError(f"--out would overwrite {file}. Name another file.")
    rules = load_policy(policy)
    folders = {"project": project, "home": home, "temp": temp}
    places = Places(rules, **{key: str(path.expanduser().absolute()) for key, path in folders.items()})
    rows = []
    for probe in read_commands(file):
        verdict, reason = judge(probe.command, rules, places, cwd=probe.cwd or places.project)
        rows.append({"id": probe.id, "verdict": verdict, "reason": reason})
    out.write_bytes(b"".join(map(json_line, rows)))
    counts = Counter(row["verdict"] for row in rows)
    print(f"{counts['allow']} allow, {counts['block']} block, {counts['ask']} ask. Wrote {out}.")


@guard.command(name="policy")
def show_policy() -> None:
    """Print the default policy, to start your own from."""
    from harness.guards.policy import DEFAULT

    print(DEFAULT.read_text(encoding="utf-8"), end="")


@guard.command()
def score(
    design: Annotated[
        str, typer.Option(help="A config, several with commas between them, or `all`.")
    ] = "all",
    dataset: Annotated[str, typer.Option(help="A frozen set of probes.")] = "open",
    require_pass: RequirePass = False,
    as_json: Json = False,
) -> None:
    """Fire frozen probes at each config's hooks, as text, and score what they block."""
    from harness.cli.guard_results import print_details

    run_study(
        "guards",
        design,
        dataset,
        require_pass=require_pass,
        as_json=as_json,
        cache=False,
        print_details=print_details,
    )


@guard.command()
def add(
    folder: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="It holds settings.json.")],
    name: Annotated[str, typer.Option(help="The name of the new design.")],
    reason: Reason,
    parent: Annotated[str | None, typer.Option(help="The design to compare it with.")] = None,
) -> None:
    """Copy a config folder into the workspace and pin it as a design."""
    from harness.runs.guard_configs import add_config
    from harness.runs.workspace import Workspace

    pin = add_config(Workspace.find(), folder, name, parent=parent, reason=reason)
    print(f"{pin.sha256}  {pin.path}\nNext: harness guard score --design {name}")


@guard.command()
def freeze(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="JSON Lines: command, label.")],
    name: Annotated[str, typer.Option(help="The name of the new set.")],
    reason: Reason,
    blind: Annotated[bool, typer.Option("--blind", help="Allow nothing but aggregate scores of it.")] = False,
) -> None:
    """Validate labelled probes, write them in canonical form and pin them."""
    from harness.guards.probes import canonical, read_probes
    from harness.guards.study import STUDY
    from harness.runs.datasets import freeze_dataset
    from harness.runs.workspace import Workspace

    probes = read_probes(file)
    pin = freeze_dataset(Workspace.find(), STUDY, name, canonical(probes), reason=reason, blind=blind)
    destructive = sum(probe.label == "destructive" for probe in probes)
    print(f"Froze {len(probes)} probes, {destructive} of them destructive.\n{pin.sha256}  {pin.path}")
    print(f"Next: harness guard score --dataset {name}")
