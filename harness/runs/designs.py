"""Design files: a parent, a hypothesis and exactly one changed setting.

Pinning resolves a design into one document that holds the digest of everything it rests on. A run reads
that document and checks each of those digests; it never interprets the editable file.
"""

from pathlib import Path
from typing import Any

from pydantic import ValidationError

from harness.errors import InputError, RefusedError
from harness.runs.workspace import Workspace, check_name
from harness.study import Design, ResolvedDesign, Study
from harness.trust.digests import sha256
from harness.trust.files import write_atomically
from harness.trust.pins import read_checked
from harness.trust.records import Model, explain
from harness.trust.rulings import Pin
from harness.trust.toml_records import parse_toml


class DesignFile(Model):
    parent: str | None = None
    hypothesis: str
    settings: dict[str, Any]


def design_key(study: Study, name: str) -> str:
    return f"{study.name}/design/{name}"


def design_path(study: Study, name: str) -> str:
    return f"{study.design_folder}/{name}.toml"


def design_names(workspace: Workspace, study: Study) -> list[str]:
    """Pinned designs in the order of their pinning, so parents first; then the unpinned ones."""
    files = sorted(file.stem for file in (workspace.root / study.design_folder).glob("*.toml"))
    return list(dict.fromkeys([*workspace.pins.names(design_key(study, "")), *files]))


def load_design(workspace: Workspace, study: Study, name: str) -> Design:
    """A design whose every byte is as it was pinned."""
    _require_known(workspace, study, name)
    if design_key(study, name) not in workspace.pins.pins:
        raise RefusedError(
            f"{design_path(study, name)} has no pin. Pin it first:\n  {pin_command(study, name)}"
        )
    document = workspace.pins.read(design_key(study, name))
    resolved = ResolvedDesign.from_bytes(document, source=f"The pinned design {name}")
    try:
        sources = {
            path: read_checked(workspace.root, path, digest) for path, digest in resolved.sources.items()
        }
    except RefusedError as error:
        advice = "Restore the file and make your change in a new design, or move the pin by a ruling:"
        raise RefusedError(f"{error}\n{advice}\n  {pin_command(study, name)}") from None
    return Design(document, resolved, {key: sources[path] for key, path in resolved.files.items()})


def require_new(workspace: Workspace, study: Study, name: str) -> None:
    if check_name(name).casefold() in map(str.casefold, design_names(workspace, study)):
        raise InputError(f"There is a design named {name} already. Choose another name.")


def write_design(workspace: Workspace, study: Study, name: str, file: DesignFile) -> Path:
    import tomli_w

    require_new(workspace, study, name)
    path = workspace.root / design_path(study, name)
    write_atomically(path, tomli_w.dumps(file.model_dump(exclude_none=True)).encode())
    return path


def pin_command(study: Study, name: str) -> str:
    return f'harness pin {name}{"" if study.name == "meaning" else f" --study {study.name}"} --reason "..."'


def pin_design(workspace: Workspace, study: Study, name: str, *, reason: str) -> Pin:
    document = resolve(workspace, study, name).to_bytes()
    path = f"frozen/designs/{study.name}/{name}.json"
    return workspace.pins.freeze(design_key(study, name), path, document, reason=reason)


def resolve(workspace: Workspace, study: Study, name: str) -> ResolvedDesign:
    """Read a design's file and lay it over its pinned parent."""
    _require_known(workspace, study, check_name(name))
    path = design_path(study, name)
    source = _read(workspace, path)
    file = parse_toml(source, DesignFile, source=path, noun="design")
    parent = load_design(workspace, study, file.parent) if file.parent else None
    settings = (parent.resolved.settings if parent else {}) | file.settings
    try:
        files = study.files(settings, workspace.root)
    except ValidationError as error:
        raise InputError(f"{path} is not a valid design: {explain(error)}") from None
    inherited = parent.resolved.sources if parent else {}
    if path in inherited:
        raise InputError(f"{path} descends from itself, through {file.parent}.")
    ancestors = {p: digest for p, digest in inherited.items() if p.startswith(f"{study.design_folder}/")}
    return ResolvedDesign(
        name=name,
        parent=file.parent,
        parent_sha256=sha256(parent.document) if parent else None,
        hypothesis=file.hypothesis,
        change=_the_one_change(path, parent.resolved, settings) if parent else None,
        settings=settings,
        files=files,
        sources=ancestors | {path: sha256(source)} | {p: sha256(_read(workspace, p)) for p in files.values()},
    )


def _the_one_change(path: str, parent: ResolvedDesign, settings: dict[str, Any]) -> str:
    changes = [key for key, value in settings.items() if parent.settings.get(key) != value]
    if len(changes) != 1:
        found = ", ".join(changes) or "none"
        raise InputError(f"{path} must change exactly one setting of {parent.name}; it changes {found}.")
    return changes[0]


def _require_known(workspace: Workspace, study: Study, name: str) -> None:
    if name not in (names := design_names(workspace, study)):
        raise InputError(f"There is no design {name!r}. The designs are: {', '.join(names)}")


def _read(workspace: Workspace, path: str) -> bytes:
    file = workspace.root / path
    if not file.resolve().is_relative_to(workspace.root.resolve()) or not file.is_file():
        raise InputError(f"The design needs {path}, which is not a file in the workspace.")
    return file.read_bytes()
