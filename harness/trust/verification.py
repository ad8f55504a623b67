"""Verifying a seal: bytes in, two verdicts out. Neither verdict is ever drawn from the other.

- `authentic`: the signature holds under the key that the caller supplies, and the seal is fresh.
- `checks_passed`: the proof resolved, there is a check and a gate, and every one of them passed.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, TypeVar

from pydantic import ValidationError

from harness.trust import dsse, strict_json
from harness.trust.floor import Binding, Grade, lower, shown_as
from harness.trust.ledger import OUTCOMES, PROTOCOL, RECORD
from harness.trust.proof import Fault, Figures, LedgerLine, Measure, Report, misreported, unbound
from harness.trust.records import explain
from harness.trust.seal import (
    EVIDENCE,
    LARGEST,
    LEDGER_LINE,
    PAYLOAD_TYPE,
    PREDICATE_TYPE,
    STATEMENT_TYPE,
    Foreign,
    Seal,
    Statement,
)

FRESH_DAYS = 90
CLOCK_SKEW = timedelta(minutes=5)
LIMIT_OF_A_SEAL = "A seal asserts what ran, never that nothing is missing."

F = TypeVar("F", bound=Foreign)


@dataclass(frozen=True)
class Opened:
    """A seal that parses. Nothing in it is verified yet."""

    seal: Seal
    payload: bytes
    statement: Statement
    sealed_at: datetime
    evidence: dict[str, bytes]
    report: Report
    line: LedgerLine
    outcomes: list[Any]


@dataclass(frozen=True)
class ShownCheck:
    name: str
    status: str
    binding: Binding
    grade: Grade
    shown_as: str


@dataclass(frozen=True)
class Verdict:
    authenticity: list[Fault]
    proof: list[Fault]
    results: list[Fault] = field(default_factory=list)  # Checks and gates that did not pass.
    checks: list[ShownCheck] = field(default_factory=list)
    measured: Figures | None = None
    opened: Opened | None = None
    rerun: bool = False  # Whether the design was executed again.

    @property
    def authentic(self) -> bool:
        return not self.authenticity

    @property
    def checks_passed(self) -> bool:
        return not self.proof and not self.results

    @property
    def faults(self) -> list[Fault]:
        return list(dict.fromkeys([*self.authenticity, *self.proof, *self.results]))


class UnreadableError(Exception):
    def __init__(self, code: str, detail: str) -> None:
        self.fault = Fault(code, detail)


def verify(
    data: bytes,
    public: bytes,
    *,
    at: datetime,
    measure: Measure,
    fresh_days: int = FRESH_DAYS,
    rerun: Callable[[Opened], list[Fault]] | None = None,
) -> Verdict:
    try:
        opened = open_seal(data)
    except UnreadableError as error:
        return Verdict([error.fault], [error.fault])
    report, checks = opened.report, opened.statement.predicate.checks
    authenticity = list(_inauthentic(opened, public, at, fresh_days))
    proof = list(unbound(opened.statement, report, opened.line, opened.evidence))
    measured = None
    try:
        measured = measure(report.study, opened.outcomes, opened.evidence[PROTOCOL])
        proof += misreported(report, measured)
    except ValueError as error:
        proof.append(Fault("unmeasured", f"The figures cannot be computed again: {error}"))
    # No claim of the sealer's, such as a low grade or a blind set, excuses a rerun that was asked for.
    executed = bool(rerun and not proof)
    if rerun and executed:
        proof += rerun(opened)
    # Nobody outside can execute a blind set, whatever grade the sealer claims.
    best: Grade = "B" if report.blind and not report.spent else "A"
    if proof or any(fault.code == "signature" for fault in authenticity):
        best = "C"
    shown = [
        ShownCheck(c.name, c.status, c.binding, (grade := lower(c.grade, best)), shown_as(c.binding, grade))
        for c in checks
    ]
    return Verdict(authenticity, proof, list(_unpassed(shown, measured)), shown, measured, opened, executed)


def open_seal(data: bytes) -> Opened:
    if len(data) > LARGEST:
        raise UnreadableError("oversized", f"The file is over {LARGEST // 2**20} MiB, the limit for a seal.")
    seal = _record(data, Seal, "The file")
    if seal.envelope.payload_type != PAYLOAD_TYPE:
        raise UnreadableError("payload_type", f"The envelope's payload type is not {PAYLOAD_TYPE}.")
    if seal.evidence.keys() != set(EVIDENCE):
        raise UnreadableError("malformed", f"The evidence must be exactly: {', '.join(EVIDENCE)}")
    evidence = {name: text.encode() for name, text in seal.evidence.items()}
    try:
        payload = dsse.decode(seal.envelope.payload)
        statement = _record(payload, Statement, "The statement")
        sealed_at = datetime.fromisoformat(statement.predicate.sealed_at)
    except ValueError as error:
        raise UnreadableError("malformed", f"The statement cannot be read: {error}") from None
    if (statement.kind, statement.predicate_type) != (STATEMENT_TYPE, PREDICATE_TYPE):
        raise UnreadableError("payload_type", f"The payload is not an in-toto Statement of {PREDICATE_TYPE}.")
    _json(evidence[PROTOCOL], "The protocol")
    return Opened(
        seal,
        payload,
        statement,
        sealed_at,
        evidence,
        _record(evidence[RECORD], Report, "The report"),
        _record(evidence[LEDGER_LINE], LedgerLine, "The ledger's line"),
        [_json(line, "An outcome") for line in evidence[OUTCOMES].split(b"\n") if line],
    )


def _inauthentic(opened: Opened, public: bytes, at: datetime, fresh_days: int) -> Iterator[Fault]:
    signatures, date = opened.seal.envelope.signatures, opened.statement.predicate.sealed_at
    if not any(dsse.holds(public, signature.sig, PAYLOAD_TYPE, opened.payload) for signature in signatures):
        yield Fault("signature", "No signature holds under the key that you supplied.")
    if opened.sealed_at - at > CLOCK_SKEW:
        yield Fault("future", f"The seal is dated {date}, which is after {at:%Y-%m-%d}.")
    elif at - opened.sealed_at > timedelta(days=fresh_days):
        yield Fault("expired", f"The seal is dated {date}, more than {fresh_days} days before {at:%Y-%m-%d}.")


def _unpassed(checks: list[ShownCheck], measured: Figures | None) -> Iterator[Fault]:
    if not checks or (measured and not measured.gates):
        yield Fault("no_checks", "The seal holds no check or no gate, and that is not a pass.")
    for check in checks:
        if check.status != "passed":
            yield Fault("not_passed", f"The check {check.name!r} is sealed as {check.status}.")
    for gate, passed in measured.gates.items() if measured else ():
        if not passed:
            yield Fault("gate_failed", f"The gate on {gate} fails.")


def _json(data: bytes, what: str) -> Any:
    try:
        return strict_json.loads(data)
    except strict_json.DuplicateKeyError as error:
        raise UnreadableError("duplicate_key", f"{what} is ambiguous: {error}.") from None
    except ValueError as error:
        raise UnreadableError("malformed", f"{what} is not plain JSON in UTF-8: {error}") from None


def _record(data: bytes, kind: type[F], what: str) -> F:
    try:
        return kind.model_validate(_json(data, what))
    except ValidationError as error:
        raise UnreadableError("malformed", f"{what} is not in a seal's form: {explain(error)}") from None
