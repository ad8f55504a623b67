"""The rules that turn the checks' findings and a model's proof into a verdict.

Under both rules a violation rejects. Under `either`, the checks or the model may accept. Under `proof`,
only the model may, and only when no locked fact is left unknown.
"""

from collections.abc import Sequence

from harness.meaning.doubts import is_doubt
from harness.meaning.proof import Proof
from harness.meaning.records import Finding, Result
from harness.meaning.settings import Settings


def out_of_scope(reason: str) -> Result:
    finding = Finding(dimension=None, status="unknown", check="input", reason=reason)
    return Result(verdict="abstain", in_scope=False, findings=(finding,))


def without_model(findings: Sequence[Finding], settings: Settings, *, any_locked: bool) -> Result | None:
    """The result, if it does not depend on the model."""
    statuses = {finding.status for finding in findings}
    if "violated" in statuses:
        return Result(verdict="reject", in_scope=True, findings=tuple(findings))
    if settings.combination == "either":
        return (
            Result(verdict="accept", in_scope=True, findings=tuple(findings))
            if statuses == {"proved"}
            else None
        )
    return None if any_locked else out_of_scope("The design locks no dimension of this reference.")


def _settled(finding: Finding) -> Finding:
    reason = f"{finding.reason}; the model's proof covers it"
    return finding.model_copy(update={"status": "proved", "reason": reason})


def with_proof(findings: Sequence[Finding], proof: Proof, settings: Settings) -> Result:
    if proof.status == "proved":
        covered = set(proof.settles)
        if settings.matching == "any":
            covered |= {f.dimension for f in findings if f.status == "proved" and f.dimension}
        findings = [
            _settled(f) if f.status == "unknown" and f.dimension in covered and not is_doubt(f.check) else f
            for f in findings
        ]
    doubtful = settings.combination == "proof" and any(finding.status != "proved" for finding in findings)
    accepted = proof.status == "proved" and not doubtful
    return Result(
        verdict="reject" if proof.status == "violated" else "accept" if accepted else "abstain",
        in_scope=True,
        findings=(*findings, *proof.findings),
        support=proof.support,
    )
