"""What a study gives the runner. With this, it shares the pins, ledger, tracker, seals and reports."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal
from typing import Protocol as Interface

from harness.stats.gates import Metrics, Protocol
from harness.trust.records import Model

Row = dict[str, Any]
Judge = Callable[[Sequence[Row]], list[Row]]


class ResolvedDesign(Model):
    """A design with all that it inherits. The digest of this document is the design's digest."""

    format: Literal[1] = 1
    name: str
    parent: str | None
    parent_sha256: str | None
    hypothesis: str
    change: str | None  # The one setting that differs from the parent's.
    settings: dict[str, Any]
    files: dict[str, str]  # The study's key for each file that the design needs, and its path.
    sources: dict[str, str]  # The digest of those files and of the design files that this one came from.


@dataclass(frozen=True)
class Design:
    """A pinned design: its document and its files, as the bytes that were hashed."""

    document: bytes
    resolved: ResolvedDesign
    files: Mapping[str, bytes]


class ModelUse(Model):
    use: str
    name: str
    revision: str
    licence: str


class Summary(Model):
    metrics: Metrics
    breakdowns: dict[str, dict[str, Metrics]] = {}  # noqa: RUF012  For example ["dimension"]["role"].


class Study(Interface):
    """A study's module imports nothing heavy until `judge` or `summarise` is called."""

    name: str
    notebook: str  # In notebooks/, without the suffix.
    design_folder: str  # Relative to the workspace.
    visible: tuple[str, ...]  # The only columns of a case that reach a design.
    headline: Mapping[str, str]  # The metrics that are always shown, with their readable names.
    brief: tuple[str, ...]  # The few of them that stand in a table of many runs.

    def files(self, settings: Mapping[str, Any], root: Path) -> dict[str, str]:
        """Validate resolved settings, and name the files in the workspace that they depend on."""

    def models(self, design: Design) -> list[ModelUse]:
        """The models behind a design, for the record."""

    def caveats(self, cases: Iterable[Row], protocol: Protocol) -> list[str]:
        """What a user should hear before the run, such as that the set is too small to pass."""

    def judge(self, design: Design, protocol: Protocol, *, cache: bool) -> Judge:
        """A function from a batch of cases, cut down to `visible`, to one answer each."""

    def outcome(self, case: Row, answer: Row, *, blind: bool) -> Row:
        """What the metrics need to know of a case: a `verdict`, and none of the case's text."""

    def summarise(self, outcomes: Sequence[Row], protocol: Protocol) -> Summary:
        """The metrics, from outcomes alone, so that anyone can compute them again."""

    def successes(self, outcome: Row) -> dict[str, bool]:
        """For each paired test that the case takes part in, whether the design got it right."""
