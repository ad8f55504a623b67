"""The pinned protocol of a study: what its figures mean and which limits they must meet."""

from collections.abc import Mapping
from typing import Any, Literal

from harness.trust.records import Model

Metrics = dict[str, int | float | None]


class Gate(Model):
    metric: str
    bound: Literal["at most", "at least", "under"]
    limit: float

    def passes(self, value: float | None) -> bool:
        """An undefined figure fails."""
        if value is None:
            return False
        if self.bound == "under":
            return value < self.limit
        return value <= self.limit if self.bound == "at most" else value >= self.limit


class Protocol(Model):
    format: Literal[1] = 1
    confidence: float
    definitions: dict[str, str]
    gates: tuple[Gate, ...]
    published_bar: tuple[str, ...] = ()  # The gates that earlier work was held to.
    terms: dict[str, Any] = {}  # noqa: RUF012  Whatever else the study fixes before it runs.

    def judge(self, metrics: Mapping[str, float | None]) -> dict[str, bool]:
        return {gate.metric: gate.passes(metrics.get(gate.metric)) for gate in self.gates}

    def meets_bar(self, gates: Mapping[str, bool]) -> bool:
        """Whether every gate of the published bar passed. One that was not judged did not."""
        return all(gates.get(gate) for gate in self.published_bar)


def all_pass(gates: Mapping[str, bool]) -> bool:
    """No gates is not a pass."""
    return bool(gates) and all(gates.values())
