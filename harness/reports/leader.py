"""Which design a report leads with. The rule is fixed here, and the report states it."""

from collections.abc import Sequence
from dataclasses import dataclass

from harness.reports.evidence import Sheet
from harness.runs.store import StoredRun

RULE = (
    "The leading design is the one that passes every gate on the most blind sets, then fails on the fewest, "
    "then passes on the most other test sets. Ties, and the case in which none passes, go to the design that "
    "meets the most gates, and then has the lowest false-accept bound, on the first dataset reported."
)
MOST_DESIGNS = 20  # In one figure. Tables are not held to this.


@dataclass(frozen=True)
class Leader:
    """`sheet` is its strongest evidence: the first on which it passes, or else the first that it is on."""

    sheet: Sheet
    run: StoredRun

    @property
    def sha256(self) -> str:
        return self.run.design_sha256


def choose(sheets: Sequence[Sheet]) -> Leader:
    """`sheets` come strongest first. A pass on a set that a design was fitted on counts for nothing."""
    tests = [sheet for sheet in sheets if sheet.use != "fitted"]

    def merit(design: str) -> tuple[float, ...]:
        blind = [s.runs[design].record.passed for s in tests if s.use == "blind" and design in s.runs]
        others = sum(s.runs[design].record.passed for s in tests if s.use != "blind" and design in s.runs)
        place, first = next((n, s.runs[design].record) for n, s in enumerate(sheets) if design in s.runs)
        failures = blind.count(False) if any(blind) else 0
        return (
            sum(blind),
            -failures,
            others,
            -place,
            sum(first.gates.values()),
            -bound(sheets[place].runs[design]),
        )

    design = max(dict.fromkeys(design for sheet in sheets for design in sheet.runs), key=merit)
    passed = [sheet for sheet in tests if design in sheet.runs and sheet.runs[design].record.passed]
    sheet = (passed or [sheet for sheet in sheets if design in sheet.runs])[0]
    return Leader(sheet, sheet.runs[design])


def bound(run: StoredRun) -> float:
    """An undefined bound is the worst."""
    upper = run.record.metrics["false_accept_upper"]
    return 1.0 if upper is None else upper


def drawn(designs: dict[str, StoredRun], leader: Leader) -> list[str]:
    """The designs that figures have room for: the first, the leader and its nearest ancestors, the newest."""
    line, digest = [], leader.sha256
    while digest in designs:
        line.append(digest)
        digest = designs[digest].design.parent_sha256 or ""
    chosen = list(dict.fromkeys([next(iter(designs)), *line, *reversed(designs)]))[:MOST_DESIGNS]
    return [digest for digest in designs if digest in chosen]
