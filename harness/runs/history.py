"""A chain can be rewritten whole, digests and all. Only an older copy shows that, and git keeps one."""

import shutil
import subprocess
from pathlib import Path

from harness.errors import InputError, RefusedError, UnavailableError


def commits_since(root: Path, ref: str) -> list[str]:
    """The commit of `ref`, then those after it on this branch."""
    if not shutil.which("git"):
        raise UnavailableError("--since needs git, which is not on PATH.")
    start = _git(root, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}").decode().strip()
    later = _git(root, "rev-list", "--first-parent", "--reverse", f"{start}..HEAD", "--", "*.jsonl")
    return [start, *later.decode().split()]


def require_only_appended(root: Path, path: str, commits: list[str]) -> str | None:
    """Every committed version of the file must be the start of the present one. None if there is none."""
    present = (root / path).read_bytes().splitlines() if (root / path).exists() else []
    kept = 0
    seen: dict[str, str] = {}
    for commit in commits:
        listed = _git(root, "ls-tree", commit, "--", path).decode().split()  # Mode, type, id and path.
        if not listed or (blob := listed[2]) in seen:
            continue
        seen[blob] = commit
        lines = _git(root, "cat-file", "blob", blob).splitlines()
        for number, (then, now) in enumerate(zip(lines, present, strict=False), 1):
            if then != now:
                raise RefusedError(f"{path} was rewritten: line {number} is not as in commit {commit[:12]}.")
        if len(lines) > len(present):
            raise RefusedError(
                f"{path} was truncated: it has {len(present)} lines, commit {commit[:12]} has {len(lines)}."
            )
        kept = max(kept, len(lines))
    if not seen:
        return None
    earliest = next(iter(seen.values()))
    late = "" if earliest == commits[0] else f"; nothing vouches for it before commit {earliest[:12]}"
    return f"{kept} committed lines kept, {len(present) - kept} added{late}"


def _git(root: Path, *arguments: str) -> bytes:
    done = subprocess.run(["git", *arguments], cwd=root, capture_output=True, check=False)
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip()
        raise InputError(
            f"--since needs a commit of the git repository that holds the workspace. git: {said}"
        )
    return done.stdout
