"""A seal: an in-toto Statement in a DSSE envelope, in one file with the evidence that it refers to."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import ConfigDict, Field, StringConstraints

from harness.trust import dsse, ledger
from harness.trust.floor import Binding, Grade
from harness.trust.records import Digest, Model

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

PAYLOAD_TYPE = "application/vnd.in-toto+json"
STATEMENT_TYPE = "https://in-toto.io/Statement/v1"
PREDICATE_TYPE = "urn:meaning-harness:seal:v1"
LEDGER_LINE = "ledger.jsonl"
EVIDENCE = (*ledger.EVIDENCE, LEDGER_LINE)
LARGEST = 64 * 2**20


class Foreign(Model):
    """Read from a stranger's file. Nothing is coerced, and unknown fields are ignored, as in-toto asks."""

    model_config = ConfigDict(extra="ignore", strict=True)


class Check(Foreign):
    name: str  # For people. The proof never reads it.
    status: Literal["passed", "failed", "skipped", "errored"]
    binding: Binding
    grade: Grade
    config_ref: Digest
    report_ref: Digest
    dataset_ref: Digest
    protocol_ref: Digest


class Predicate(Foreign):
    sealed_at: Annotated[str, StringConstraints(pattern=r"^[0-9]{4}(-[0-9]{2}){2}T[0-9]{2}(:[0-9]{2}){2}Z$")]
    ledger_ref: Digest
    approval: str  # How the workspace's rulings were approved, on the sealer's word.
    checks: list[Check] = Field(max_length=100)


class Digests(Foreign):
    sha256: Digest


class Subject(Foreign):
    name: str
    digest: Digests


class Statement(Foreign):
    kind: str = Field(alias="_type")
    subject: list[Subject] = Field(min_length=1, max_length=1)
    predicate_type: str = Field(alias="predicateType")
    predicate: Predicate


class Signature(Foreign):
    sig: str


class Envelope(Foreign):
    payload_type: str = Field(alias="payloadType")
    payload: str
    signatures: list[Signature] = Field(max_length=16)


class Seal(Foreign):
    format: Literal[1]
    envelope: Envelope
    evidence: dict[str, str]  # The text of each file, whose UTF-8 bytes are what was hashed.

    def to_bytes(self) -> bytes:
        return self.model_dump_json(by_alias=True, indent=2).encode() + b"\n"


def statement(subject: Subject, predicate: Predicate) -> dict[str, Any]:
    return {
        "_type": STATEMENT_TYPE,
        "subject": [subject.model_dump()],
        "predicateType": PREDICATE_TYPE,
        "predicate": predicate.model_dump(),
    }


def signed(
    payload: bytes, evidence: Mapping[str, bytes], key: "Ed25519PrivateKey", *, kind: str = PAYLOAD_TYPE
) -> Seal:
    signatures = [Signature(sig=dsse.sign(key, kind, payload))]
    envelope = Envelope(payloadType=kind, payload=dsse.encode(payload), signatures=signatures)
    return Seal(format=1, envelope=envelope, evidence={name: evidence[name].decode() for name in EVIDENCE})
