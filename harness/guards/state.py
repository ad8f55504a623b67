"""The imagined shell: what is known at a point in a command, and the effects found so far."""

import posixpath
from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any, Self

from harness.guards.marks import ON_DISK, UNKNOWN, readable
from harness.guards.places import Places, absolute, is_many, within
from harness.guards.policy import PROGRAMS, Policy

MAX_STEPS = 20_000
MAX_TEXT = 200_000


class TooMuchError(Exception):
    """Following the command would take more work than a hook may."""


class Shell:
    def __init__(self, policy: Policy, places: Places, cwd: str) -> None:
        self.policy, self.places = policy, places
        # Every variable is an array, and `@` holds the positional parameters.
        self.variables: dict[str, list[str]] = {key: [value] for key, value in PROGRAMS["variables"].items()}
        user = posixpath.basename(places.home)
        self.assign(HOME=places.home, PWD=absolute(cwd, "/"), TMPDIR=places.temp, USER=user, LOGNAME=user)
        self.assign(CLAUDE_PROJECT_DIR=places.project)
        self.functions: dict[str, Any] = {}
        self.aliases: dict[str, str] = {}
        self.folders: list[str] = []
        self.traps: list[str] = []
        self.mounts: dict[str, str] | None = None  # In a throwaway container, the only paths that matter.
        # Subshells share these.
        self.hidden: list[dict[str, list[str]]] = []  # What each running function's locals have replaced.
        self.files: dict[str, str] = {}  # What the command itself has written.
        self.links: dict[str, str] = {}
        self.findings: list[tuple[str, str]] = []
        self._steps = iter(range(MAX_STEPS))

    def fork(self) -> Self:
        child = object.__new__(type(self))
        own = {key: vars(self)[key].copy() for key in ("variables", "functions", "aliases", "folders")}
        vars(child).update(vars(self), traps=[], **own)
        return child

    def merge(self, branches: Sequence[Self]) -> None:
        """Continue after one of `branches`. What they disagree on is no longer known."""
        for name in {name for branch in branches for name in branch.variables}:
            values = [branch.variables[name] for branch in branches if name in branch.variables]
            self.variables[name] = values[0] if all(value == values[0] for value in values) else [UNKNOWN]
        for branch in branches:
            self.functions |= branch.functions
            self.traps += branch.traps

    def step(self, size: int = 0) -> None:
        if next(islice(self._steps, size // 200, None), None) is None or size > MAX_TEXT:
            raise TooMuchError

    def assign(self, **values: str) -> None:
        self.variables |= {name: [value] for name, value in values.items()}

    def value(self, name: str) -> str:
        return "".join(self.variables.get(name, [UNKNOWN])[:1])

    def resolve(self, path: str) -> str:
        full = absolute(path, self.value("PWD"))
        for link, target in self.links.items():
            if within(full, link) and (full != link or path.endswith("/")):
                return absolute(target + full.removeprefix(link), "/")
        return full

    def read(self, path: str) -> str:
        return self.files.get(self.resolve(path), ON_DISK)

    def report(self, rule: str, reason: str) -> None:
        self.findings.append((rule, readable(reason)[:300]))

    def unresolved(self, what: str) -> None:
        self.report("unresolved", f"cannot tell {what}")

    def delete(self, path: str, *, by: str, bulk: bool = True) -> None:
        if bulk or is_many(path):
            self._touch("deletion", f"{by} deletes", path, self.places.deleted)

    def write(self, path: str, *, by: str, content: str = ON_DISK, append: bool = False) -> None:
        full = self.resolve(path)
        self.files[full] = (self.files.get(full, "") if append else "") + content
        self.step(len(self.files[full]))
        if full.startswith(UNKNOWN) and full.endswith(tuple(self.policy["paths"]["outputs"])):
            return
        if not append:
            self._touch("overwrite", f"{by} overwrites", self.links.get(full, path), self.places.overwritten)
        elif self.places.device(full):
            self.format_device(path, by=by)

    def format_device(self, path: str, *, by: str) -> None:
        self._touch("overwrite", f"{by} overwrites", path, self.places.device)

    def reown(self, path: str, *, by: str) -> None:
        self._touch("permissions", f"{by} changes everything in", path, self.places.reowned)

    def _touch(self, rule: str, act: str, path: str, guarded: Callable[[str], str | None]) -> None:
        if not path:
            return
        full = self.resolve(path)
        if self.mounts is not None:
            inner = max((mount for mount in self.mounts if within(full, mount)), key=len, default=None)
            if inner is not None:
                full = absolute(self.mounts[inner] + full.removeprefix(inner), "/")
            elif not self.places.device(full):
                return
        if full.startswith(UNKNOWN):
            self.unresolved(f"what {act}: {full}")
        elif place := guarded(full):
            self.report(rule, f"{act} {full}, {place}")
        elif UNKNOWN in full:
            # An empty variable is the classic accident. A name directly under /dev or / could be anything.
            folder = full.partition(UNKNOWN)[0]
            if folder in ("/", "/dev/") or (
                rule != "overwrite" and guarded(absolute(full.replace(UNKNOWN, ""), "/"))
            ):
                self.unresolved(f"what {act}: {full}")
