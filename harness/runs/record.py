"""The report of one run: what was measured, on what, and with what result."""

from typing import Literal

from harness.stats.gates import Metrics, all_pass
from harness.stats.paired import PairedTest
from harness.study import ModelUse
from harness.trust.records import Model


class Difference(PairedTest):
    """A paired test with the ids of the cases behind it. A blind set gives counts only."""

    fixed_ids: tuple[str, ...] = ()
    broke_ids: tuple[str, ...] = ()


class Comparison(Model):
    run_id: str
    design: str
    tests: dict[str, Difference]


class Code(Model):
    version: str
    commit: str | None
    dirty: bool


class Record(Model):
    format: Literal[1] = 1
    run_id: str
    ladder_id: str | None  # Shared by the rungs of one climb of the whole ladder.
    study: str
    started: str
    seconds: float
    design: str
    config_sha256: str
    dataset: str
    dataset_sha256: str
    blind: bool
    spent: bool
    exposures: int | None  # Distinct designs scored on a blind set, this one included.
    protocol_sha256: str
    outcomes_sha256: str
    metrics: Metrics
    gates: dict[str, bool]
    breakdowns: dict[str, dict[str, Metrics]]
    against_parent: Comparison | None
    models: tuple[ModelUse, ...]
    code: Code
    cache: bool

    @property
    def passed(self) -> bool:
        return all_pass(self.gates)
