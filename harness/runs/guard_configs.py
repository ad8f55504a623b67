"""Taking a user's folder of hook settings into the workspace as a design."""

import shutil
from pathlib import Path

from harness.errors import InputError
from harness.guards.configs import config_files, hooks_of
from harness.guards.study import STUDY
from harness.runs.designs import DesignFile, design_path, load_design, pin_design, require_new, write_design
from harness.runs.workspace import Workspace, check_name
from harness.trust.files import write_atomically
from harness.trust.rulings import Pin


def add_config(workspace: Workspace, folder: Path, name: str, *, parent: str | None, reason: str) -> Pin:
    config = f"{STUDY.design_folder}/{check_name(name)}"
    target, design = workspace.root / config, workspace.root / design_path(STUDY, name)
    if target.exists():
        raise InputError(f"{config} exists already, and a design never changes. Choose another name.")
    require_new(workspace, STUDY, name)
    if parent:
        load_design(workspace, STUDY, parent)
    # Hooks name their scripts from the project's root, so a settings folder keeps its own name.
    inside = ".claude/" if folder.resolve().name == ".claude" else ""
    files = {inside + key: (folder / key).read_bytes() for key in config_files(folder)}
    hooks_of(files)
    file = DesignFile(parent=parent or None, hypothesis=reason, settings={"config": config})
    try:
        for key, data in files.items():
            write_atomically(target / key, data)
        write_design(workspace, STUDY, name, file)
        return pin_design(workspace, STUDY, name, reason=reason)
    except InputError:
        shutil.rmtree(target)
        design.unlink()
        raise
