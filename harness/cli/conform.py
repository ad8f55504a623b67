"""Holding a target to a pinned spec."""

import json
import re
from pathlib import Path
from typing import Annotated

import typer

from harness.cli.options import Json
from harness.cli.plain import plain
from harness.errors import InputError

commands = typer.Typer()


@commands.command()
def conform(
    target: Annotated[str, typer.Argument(help="A folder, a file or an http(s) URL.")],
    spec: Annotated[
        Path, typer.Option(exists=True, dir_okay=False, help="Its commands run with your rights.")
    ],
    expect_digest: Annotated[str, typer.Option(metavar="SHA256", help="The digest that the spec must have.")],
    as_json: Json = False,
) -> None:
    """Run a spec's probes, and hold the number that pass to its floor."""
    from harness.trust.probes import fire
    from harness.trust.specs import load_spec

    digest = expect_digest.lower().removeprefix("sha256:")
    if not re.fullmatch(r"[0-9a-f]{64}", digest):
        raise InputError("--expect-digest takes a whole SHA-256: 64 hex digits, as sha256sum prints them.")
    (pinned, fixtures), probes = load_spec(spec, digest), []
    for fired in fire(pinned, fixtures, target):
        probes.append(fired)
        if not as_json:
            print(plain(f"{fired.status:9}{fired.name}{f': {fired.detail}' if fired.detail else ''}"))
    passed = sum(fired.status == "passed" for fired in probes)
    conforms = passed >= pinned.floor
    if as_json:
        figures = {"passed": passed, "total": len(probes), "floor": pinned.floor, "conforms": conforms}
        standing = {"advisory": True, "signed": False, "spec_sha256": digest}
        print(json.dumps(figures | standing | {"probes": [vars(fired) for fired in probes]}))
    else:
        verdict = "met" if conforms else "NOT met"
        print(f"\n{plain(pinned.law)}")
        print(f"{passed} of {len(probes)} passed: the floor of {pinned.floor} is {verdict}.")
        print("This result is advisory and unsigned.")
    if not conforms:
        raise typer.Exit(1)
