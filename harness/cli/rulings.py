"""Keys, and the rulings that they sign."""

from pathlib import Path
from typing import Annotated

import typer

from harness.cli.options import Reason
from harness.cli.plain import plain
from harness.errors import RefusedError

commands = typer.Typer()
keys = typer.Typer(help="The keys that may sign rulings.", no_args_is_help=True)
rulings = typer.Typer(help="Read the journal, and sign the rulings that wait.", no_args_is_help=True)
commands.add_typer(keys, name="keys")
commands.add_typer(rulings, name="rulings")

PrivateKey = Annotated[Path, typer.Option("--key", exists=True, dir_okay=False, help="Your private.pem.")]
Proposal = Annotated[str, typer.Argument(metavar="ID", help="As `harness rulings list` shows it.")]


@commands.command()
def keygen(folder: Annotated[Path, typer.Argument(metavar="DIR", file_okay=False)]) -> None:
    """Write a new Ed25519 pair: private.pem and public.pem."""
    from harness.trust.keys import PRIVATE, PUBLIC, generate

    generate(folder)
    print(f"Wrote {folder / PRIVATE}, which stays with you, and {folder / PUBLIC}, which you hand out.")


@keys.command()
def add(
    name: str,
    public: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="The signer's public.pem.")],
    reason: Reason,
) -> None:
    """List a key. From the second on, every ruling needs two signatures."""
    from harness.runs.governance import add_key
    from harness.runs.workspace import Workspace
    from harness.trust.keys import read_public

    add_key(Workspace.find(), name, read_public(public), reason=reason)
    list_keys()


@keys.command()
def remove(name: str, reason: Reason) -> None:
    """Take a key off the list. What it has signed stays valid."""
    from harness.runs.governance import remove_key
    from harness.runs.workspace import Workspace

    remove_key(Workspace.find(), name, reason=reason)
    list_keys()


@keys.command("list")
def list_keys() -> None:
    """Show the listed keys."""
    from harness.runs.workspace import Workspace

    listed = Workspace.find().pins.docket.keys
    for name, public in listed.keys.items():
        print(f"{public}  {name}")
    print(
        "Every ruling needs two keys." if listed.shared else "Fewer than two keys: rulings are self-approved."
    )


@rulings.command("list")
def list_rulings() -> None:
    """Show the journal, then the proposals that wait."""
    from harness.runs.workspace import Workspace

    pins, damaged = Workspace.find().pins, []
    rows = [(f"{r.date}  {r.proposer}, {r.approver}", r) for r in pins.rulings]
    for name in pins.proposals.ids():
        try:
            ruling, _ = pins.proposals.get(name)
        except RefusedError as error:
            damaged.append(plain(str(error)))
            continue
        state = f"proposed by {ruling.proposer}" if ruling.proposer_signature else "not signed yet"
        rows.append((f"waiting: {name}, {state}", ruling))
    for heading, ruling in rows:
        flags = "".join(f" {flag}" for flag, value in ruling.pin if value is True)
        print(plain(f"{heading}  {ruling.key}{flags}  {ruling.pin.path}"))
        print(plain(f"  {ruling.old_sha256 or 'no pin'} -> {ruling.pin.sha256}"))
        print(plain(f"  {ruling.reason}"))
    if damaged:
        raise RefusedError(
            "\n".join([*damaged, "To drop a proposal, delete its files in frozen/proposals/."])
        )


@rulings.command()
def propose(proposal: Proposal, key: PrivateKey) -> None:
    """Sign a waiting ruling as its author."""
    from harness.runs.workspace import Workspace
    from harness.trust.keys import read_private

    ruling = Workspace.find().pins.propose(proposal, read_private(key))
    print(
        plain(f"{ruling.proposer} proposes {ruling.key}. Hand frozen/proposals/ to another signer, who runs:")
    )
    print(f"  harness rulings approve {proposal} --key PRIVATE")


@rulings.command()
def approve(proposal: Proposal, key: PrivateKey) -> None:
    """Sign someone else's proposal, which makes it a ruling."""
    from harness.runs.workspace import Workspace
    from harness.trust.keys import read_private

    ruling = Workspace.find().pins.approve(proposal, read_private(key))
    print(plain(f"{ruling.approver} approved the ruling of {ruling.proposer} on {ruling.key}."))
    print(plain(f"{ruling.pin.sha256}  {ruling.pin.path}"))
