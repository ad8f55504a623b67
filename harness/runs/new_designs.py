"""The files of a new design of the verifier."""

import json
import tomllib
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import ValidationError

from harness.errors import InputError
from harness.meaning.settings import Settings
from harness.meaning.study import STUDY
from harness.runs.designs import design_path, load_design, require_new
from harness.runs.workspace import Workspace
from harness.trust.records import explain

PLUGIN = '''\
"""A checker for the ladder. Pinning covers this file's bytes, and nothing that it imports or reads."""


def {function}(reference: str, rewrite: str, relation: str) -> str | dict:
    """Return "accept", "reject" or "abstain", or a dict with that as "verdict" and a "reason"."""
    if reference.split() == rewrite.split():
        return "accept"
    return {{"verdict": "abstain", "reason": "the wording differs"}}
'''


def setting(assignment: str) -> tuple[str, Any]:
    """NAME=VALUE, where the value is TOML or a bare word."""
    name, _, value = (part.strip() for part in assignment.partition("="))
    try:
        return name, tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return name, value


def new_design(
    workspace: Workspace, name: str, *, parent: str, hypothesis: str, change: tuple[str, Any] | None
) -> list[Path]:
    """Write the design, and its plug-in's file if there is none. Nothing is pinned or overwritten."""
    require_new(workspace, STUDY, name)
    inherited = load_design(workspace, STUDY, parent).resolved.settings
    settings = _changed(parent, inherited, *change) if change else None
    files = {}
    if settings and settings.checker:
        file, _, function = settings.checker.partition(":")
        if not (workspace.root / file).exists():
            files[workspace.root / file] = PLUGIN.format(function=function)
    head = tomli_w.dumps({"parent": parent, "hypothesis": hypothesis})
    if change:
        body = tomli_w.dumps({"settings": {change[0]: change[1]}})
    else:
        body = "\n".join(
            ["[settings]", f"# Uncomment and change exactly one. These are the values of {parent}.", ""]
        )
        values = Settings.model_validate(inherited).model_dump(mode="json", exclude={"nli", "parser"})
        body += "".join(
            f"# {key} = {_inline('' if value is None else value)}\n" for key, value in values.items()
        )
    files[workspace.root / design_path(STUDY, name)] = f"{head}\n{body}"
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
    return list(files)


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {_inline(inner)}" for key, inner in value.items()) + "}"
    return json.dumps(value)


def _changed(parent: str, inherited: dict[str, Any], name: str, value: Any) -> Settings:
    if name not in Settings.model_fields:
        raise InputError(
            f"There is no setting {name!r}. The settings are: {', '.join(Settings.model_fields)}"
        )
    try:
        before, after = Settings.model_validate(inherited), Settings.model_validate(inherited | {name: value})
    except ValidationError as error:
        raise InputError(f"That is not a valid setting: {explain(error)}") from None
    if after == before:
        raise InputError(f"{parent} has that {name} already, and a design must change one setting.")
    if before.checker and name != "checker":
        raise InputError(f"A plug-in gives the verdicts of {parent}, so {name} would change nothing.")
    if before.adapter and name == "nli":
        raise InputError(f"The adapter of {parent} was trained for its own model. Choose a parent with none.")
    return after
