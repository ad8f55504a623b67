"""Which code made a run."""

import shutil
import subprocess
from importlib.metadata import version
from pathlib import Path

from harness.runs.record import Code

_PACKAGE = Path(__file__).resolve().parent.parent


def current_code() -> Code:
    """An installed package has a version and no commit."""
    commit = _git("rev-parse", "--verify", "HEAD") if (_PACKAGE.parent / ".git").exists() else None
    dirty = bool(commit and _git("status", "--porcelain", "--", "."))
    return Code(version=version("meaning-harness"), commit=commit, dirty=dirty)


def _git(*arguments: str) -> str | None:
    if not shutil.which("git"):
        return None
    command = ["git", "--no-optional-locks", *arguments]
    done = subprocess.run(command, cwd=_PACKAGE, capture_output=True, text=True, check=False)
    return done.stdout.strip() or None
