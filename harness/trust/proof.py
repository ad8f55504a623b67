"""The proof inside a seal: do the signed digests, the evidence and the reported figures all agree?

It reads no names. The study's tag chooses the arithmetic, and everything else is matched by digest.
`reports/seal_assets/verify.js` is the same proof for a browser; one table of forgeries holds both to it.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from harness.trust.digests import sha256
from harness.trust.ledger import DESIGN, EVIDENCE, OUTCOMES, PROTOCOL, RECORD
from harness.trust.records import Digest
from harness.trust.seal import LEDGER_LINE, Foreign, Statement

_TOLERANCE = 1e-9  # Platforms differ in the last bits of a quantile.


@dataclass(frozen=True)
class Fault:
    code: str
    detail: str


class Figures(Foreign):
    metrics: dict[str, int | float | None]
    breakdowns: dict[str, dict[str, dict[str, int | float | None]]]
    gates: dict[str, bool]


class Report(Figures):
    """What the proof needs of a run's record."""

    run_id: str
    study: str
    design: str
    dataset: str
    blind: bool
    spent: bool
    config_sha256: Digest
    dataset_sha256: Digest
    protocol_sha256: Digest
    outcomes_sha256: Digest


class LedgerLine(Foreign):
    dataset_sha256: Digest
    files: dict[str, Digest]


# The figures that a study gives for some outcomes under a protocol. Raises ValueError if it cannot.
Measure = Callable[[str, list[Any], bytes], Figures]


def unbound(
    statement: Statement, report: Report, line: LedgerLine, evidence: Mapping[str, bytes]
) -> Iterator[Fault]:
    """Each digest that is not what it must be. We hash the evidence too, to tell the odd one out."""
    ours = {name: sha256(data) for name, data in evidence.items()}
    subject, dataset = statement.subject[0].digest.sha256, line.dataset_sha256
    ties = [
        ("subject", "The sealed subject's digest", subject, ours[DESIGN]),
        ("config_sha256", "The report's config_sha256", report.config_sha256, ours[DESIGN]),
        ("dataset", "The report's dataset digest", report.dataset_sha256, dataset),
        ("protocol", "The report's protocol digest", report.protocol_sha256, ours[PROTOCOL]),
        ("outcomes", "The report's digest of the outcomes", report.outcomes_sha256, ours[OUTCOMES]),
        (
            "ledger",
            "The signed digest of the ledger's line",
            statement.predicate.ledger_ref,
            ours[LEDGER_LINE],
        ),
        *(("ledger", f"The ledger's digest of {n}", line.files.get(n, "absent"), ours[n]) for n in EVIDENCE),
    ]
    for check in statement.predicate.checks:
        ties += [
            ("config_ref", "The signed check's config_ref", check.config_ref, ours[DESIGN]),
            ("report", "The signed check's report_ref", check.report_ref, ours[RECORD]),
            ("dataset", "The signed check's dataset_ref", check.dataset_ref, dataset),
            ("protocol", "The signed check's protocol_ref", check.protocol_ref, ours[PROTOCOL]),
        ]
    for code, what, found, expected in ties:
        if found != expected:
            yield Fault(code, f"{what} is {found}, but the evidence gives {expected}.")


def misreported(report: Figures, measured: Figures) -> Iterator[Fault]:
    """Each part of the report that the per-case outcomes do not bear out."""
    for code, part in (("metrics", "metrics"), ("metrics", "breakdowns"), ("gates", "gates")):
        if difference := first_difference(getattr(report, part), getattr(measured, part), part):
            yield Fault(code, difference)


def first_difference(reported: Any, measured: Any, place: str) -> str | None:
    if isinstance(reported, dict) and isinstance(measured, dict):
        for key in sorted(reported.keys() | measured.keys()):
            if found := first_difference(
                reported.get(key, "absent"), measured.get(key, "absent"), f"{place}.{key}"
            ):
                return found
        return None
    if reported == measured or (
        isinstance(reported, int | float)
        and isinstance(measured, int | float)
        and math.isclose(reported, measured, rel_tol=0, abs_tol=_TOLERANCE)
    ):
        return None
    return f"The report gives {place} as {reported}, but the outcomes give {measured}."
