"""A pinned design of a generating study with a few settings changed: off the record, or as a new design."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from harness.errors import InputError
from harness.models.generators.settings import generator_ref
from harness.models.refs import model_ref
from harness.notices import show_notices
from harness.runs.designs import DesignFile, design_names, load_design, write_design
from harness.runs.inputs import protocol_key
from harness.runs.scoring import visible
from harness.runs.workspace import Workspace
from harness.stats.gates import Protocol
from harness.study import Design, Row, Study, Summary
from harness.trust.records import explain

DEFAULT = "default"


def changes_of(**given: Any) -> dict[str, Any]:
    """Settings as a design holds them, from what a user typed. None is no change."""
    named = {"generator": generator_ref, "oracle": model_ref, "judge": model_ref}
    return {
        key: named[key](value).model_dump(mode="json") if key in named else value
        for key, value in given.items()
        if value is not None
    }


def varied(workspace: Workspace, study: Study, name: str, changes: Mapping[str, Any]) -> Design:
    """The design's pins are checked as ever. Its document no longer describes it, so no run may record it."""
    design = load_design(workspace, study, name)
    settings = design.resolved.settings | dict(changes)
    try:
        study.files(settings, workspace.root)
    except ValidationError as error:
        raise InputError(f"That is not a valid setting: {explain(error)}") from None
    return replace(design, resolved=design.resolved.model_copy(update={"settings": settings}))


def pinned_protocol(workspace: Workspace, study: Study) -> Protocol:
    return Protocol.from_bytes(workspace.pins.read(protocol_key(study)), source="The protocol")


def anywhere(study: Study, name: str | None, changes: Mapping[str, Any]) -> tuple[Workspace, Design]:
    """The nearest workspace's design, or else the one that ships.

    A workspace may be a stranger's, so its default design never starts a program or calls a server unasked.
    """
    show_notices()
    nearest, wanted = Workspace.nearest(), name or DEFAULT
    workspace = nearest if nearest and wanted in design_names(nearest, study) else Workspace.bundled()
    design = varied(workspace, study, wanted, changes)
    outside = "generator" not in changes and design.resolved.settings["generator"]["backend"] != "local"
    if name is None and (outside or "verifier/checker" in design.files):
        raise InputError(
            f"In {workspace.root}, the default design runs a program or calls a server. "
            f"If you trust it, name the design: {wanted}"
        )
    return workspace, design


def off_the_record(
    study: Study, design: Design, protocol: Protocol, cases: Sequence[Row], *, cache: bool
) -> Summary:
    judge = study.judge(design, protocol, cache=cache)
    answers = judge(visible(study, cases))
    pairs = zip(cases, answers, strict=True)
    outcomes = [study.outcome(c, a, blind=False) | {"id": c["id"], "group": c.get("group")} for c, a in pairs]
    return study.summarise(outcomes, protocol)


def save_as(
    workspace: Workspace, study: Study, name: str, *, parent: str, changes: Mapping[str, Any]
) -> Path:
    before = load_design(workspace, study, parent).resolved.settings
    changed = {key: value for key, value in changes.items() if before.get(key) != value}
    if len(changed) != 1:
        found = ", ".join(changed) or "none"
        raise InputError(
            f"A design changes exactly one setting of its parent; this one would change {found}."
        )
    varied(workspace, study, parent, changed)
    hypothesis = f"The findings of {parent} hold with another {next(iter(changed))} setting."
    return write_design(
        workspace, study, name, DesignFile(parent=parent, hypothesis=hypothesis, settings=changed)
    )
