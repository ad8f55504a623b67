"""A workspace: the folder that holds frozen inputs, designs and results."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from harness.errors import InputError
from harness.runs.store import Store, StoredRun
from harness.trust.pins import JOURNAL, PINS, Pins

_PACKAGE = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def nearest(cls, start: Path | None = None) -> Self | None:
        start = (start or Path.cwd()).resolve()
        for folder in (start, *start.parents):
            if (folder / PINS).exists() or (folder / JOURNAL).exists():
                return cls(folder)
        return None

    @classmethod
    def find(cls, start: Path | None = None) -> Self:
        """The workspace in the current folder or above it."""
        if workspace := cls.nearest(start):
            return workspace
        raise InputError(f"There is no workspace ({PINS}) here or above. Make one: harness init DIR")

    @classmethod
    def bundled(cls) -> Self:
        """The workspace that ships with the package: inside a wheel, or the checkout itself."""
        return cls(_PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent)

    @cached_property
    def pins(self) -> Pins:
        return Pins(self.root)

    @property
    def local(self) -> Store:
        return Store(self.root / "experiments" / "runs")

    @property
    def published(self) -> Store:
        return Store(self.root / "experiments" / "published")

    def runs(self) -> list[StoredRun]:
        """Every finished run, oldest first. Of a run in both stores, the local copy, which holds more."""
        runs = {run.id: run for store in (self.published, self.local) for run in store.runs()}
        return sorted(runs.values(), key=lambda run: run.id)

    def run(self, name: str) -> StoredRun:
        """A run by its id, or `latest`."""
        runs = self.runs()
        if not runs:
            raise InputError("No run has finished here yet. Start with: harness ladder --design C2")
        if name == "latest":
            return runs[-1]
        for run in runs:
            if run.id == name:
                return run
        raise InputError(
            f"There is no run {name!r}. The latest are: {', '.join(run.id for run in runs[-5:])}"
        )

    def exposures(self, dataset_sha256: str) -> dict[str, str]:
        """The name of each distinct design that was scored on a dataset, by its digest."""
        runs = [run for run in self.runs() if run.entry.dataset_sha256 == dataset_sha256]
        return {run.design_sha256: run.entry.design for run in runs}


def check_name(name: str) -> str:
    """Names become file names, on every platform."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", name) or name == "all":
        raise InputError(f"{name!r} cannot be a name: use up to 64 letters, digits, - and _, and not 'all'.")
    return name
