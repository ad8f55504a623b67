"""A new workspace, copied from the one that ships with the package."""

import filecmp
import os
import shutil
from pathlib import Path, PurePosixPath

from harness.errors import InputError
from harness.runs.workspace import Workspace
from harness.trust.files import write_atomically
from harness.trust.pins import JOURNAL, PINS

_SHIPPED = ("notebooks", "frozen", "experiments")
# What a checkout gathers in use. It is neither copied nor, in the new workspace, committed.
_LOCAL_FOLDERS = ("frozen/outside", "experiments/runs", "experiments/mlflow", "experiments/checkpoints")
_LOCAL_NAMES = (".*.lock", ".*.partial", ".ipynb_checkpoints", "__pycache__", "private.pem")
_GIT_FILES = {
    ".gitignore": [*_LOCAL_NAMES, *(f"/{folder}/" for folder in _LOCAL_FOLDERS)],
    ".gitattributes": ["# Digests are of bytes, so no checkout may change line endings.", "* -text"],
}


def shipped_files(source: Workspace) -> list[str]:
    """Relative paths. Those that mark a workspace come last, so that an interrupted copy can be repeated."""
    files = (file for folder in _SHIPPED for file in (source.root / folder).rglob("*") if file.is_file())
    names = [file.relative_to(source.root).as_posix() for file in files]
    return sorted(filter(_is_shipped, names), key=lambda name: (name == PINS, name == JOURNAL, name))


def scaffold(root: Path) -> dict[str, list[str]]:
    """No file is overwritten. Returns the lines that the folder's own git files lack, by file."""
    source = Workspace.bundled()
    if (root / PINS).exists():
        raise InputError(f"{root} is a workspace already, and was left as it is.")
    names = shipped_files(source)
    if clashes := [name for name in names if _clashes(source.root / name, root, name)]:
        raise InputError(
            f"{root / clashes[0]} is in the way, and nothing is overwritten. Move it, or choose another "
            "folder."
        )
    lacking = {}
    for name, lines in _GIT_FILES.items():
        if not (root / name).exists():
            write_atomically(root / name, "".join(f"{line}\n" for line in lines).encode())
        held = (root / name).read_text(encoding="utf-8", errors="replace").splitlines()
        if missing := [line for line in lines if line not in held and not line.startswith("#")]:
            lacking[name] = missing
    for name in names:
        if not (root / name).exists():
            write_atomically(root / name, (source.root / name).read_bytes())
            if os.access(source.root / name, os.X_OK):  # A guard's hook, for one.
                shutil.copymode(source.root / name, root / name)
    return lacking


def _is_shipped(name: str) -> bool:
    path = PurePosixPath(name)
    local_name = any(part.match(pattern) for part in (path, *path.parents) for pattern in _LOCAL_NAMES)
    return not local_name and not any(map(path.is_relative_to, _LOCAL_FOLDERS))


def _clashes(original: Path, root: Path, name: str) -> bool:
    target = root / name
    if os.path.lexists(target):
        return not (target.is_file() and filecmp.cmp(original, target, shallow=False))
    return any((root / folder).is_file() for folder in PurePosixPath(name).parents)
