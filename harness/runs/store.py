"""A folder of finished runs with the ledger that lists them. Local and published runs have this one form."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from harness.runs.record import Record
from harness.stats.gates import Protocol
from harness.study import ResolvedDesign, Row
from harness.trust import chain, ledger
from harness.trust.files import locked, write_atomically
from harness.trust.pins import read_checked


@dataclass(frozen=True)
class StoredRun:
    """A finished run. Each file is checked against the ledger as it is read."""

    folder: Path
    entry: ledger.Entry

    @property
    def id(self) -> str:
        return self.entry.run_id

    @property
    def design_sha256(self) -> str:
        return self.entry.files[ledger.DESIGN]

    def read(self, name: str) -> bytes:
        return read_checked(self.folder.parent, f"{self.id}/{name}", self.entry.files[name])

    @cached_property
    def record(self) -> Record:
        return Record.from_bytes(self.read(ledger.RECORD), source=f"The record of {self.id}")

    @cached_property
    def design(self) -> ResolvedDesign:
        return ResolvedDesign.from_bytes(self.read(ledger.DESIGN), source=f"The design of {self.id}")

    @cached_property
    def protocol(self) -> Protocol:
        return Protocol.from_bytes(self.read(ledger.PROTOCOL), source=f"The protocol of {self.id}")

    def outcomes(self) -> list[Row]:
        return [json.loads(line) for line in self.read(ledger.OUTCOMES).splitlines()]


@dataclass(frozen=True)
class Store:
    folder: Path

    @property
    def ledger(self) -> Path:
        return self.folder / "ledger.jsonl"

    def runs(self) -> list[StoredRun]:
        return [StoredRun(self.folder / e.run_id, e) for e in chain.read(self.ledger, ledger.Entry)]

    def unfinished(self, run_id: str) -> Path:
        """Where a run is written until it is admitted."""
        return self.folder / ".unfinished" / run_id

    def admit(self, run_id: str) -> StoredRun:
        """Move a complete folder into the store. The ledger's line, written last, makes it a run."""
        folder = self.unfinished(run_id).rename(self.folder / run_id)
        return self._enter(folder)

    def copy(self, run: StoredRun) -> StoredRun:
        """Take in the evidence of a run from another store. It holds no case's text."""
        with locked(self.ledger):
            for held in self.runs():
                if held.id == run.id:
                    return held
            for name in ledger.EVIDENCE:
                write_atomically(self.folder / run.id / name, run.read(name))
            return self._enter(self.folder / run.id)

    def _enter(self, folder: Path) -> StoredRun:
        evidence = {name: (folder / name).read_bytes() for name in ledger.EVIDENCE}
        record = Record.from_bytes(evidence[ledger.RECORD], source=f"The record of {folder.name}")
        entry = ledger.Entry(
            run_id=record.run_id,
            study=record.study,
            design=record.design,
            dataset=record.dataset,
            dataset_sha256=record.dataset_sha256,
            files=ledger.digests(evidence),
        )
        return StoredRun(folder, chain.append(self.ledger, entry))
