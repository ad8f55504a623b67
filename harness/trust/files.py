"""Writes that a crash cannot tear, and locks that a crash releases."""

import os
from contextlib import AbstractContextManager
from pathlib import Path


def write_atomically(path: Path, data: bytes) -> None:
    """A reader sees the old bytes or the new ones, and the new ones are on disk on return."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    with partial.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def locked(path: Path) -> AbstractContextManager[object]:
    """Keep other processes from changing `path`. A thread may take the lock that it already holds."""
    from filelock import FileLock

    path.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(path.with_name(f".{path.name}.lock"), is_singleton=True)
