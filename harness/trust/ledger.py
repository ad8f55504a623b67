"""The ledger: one chained line for each finished run. A run that it does not list is not finished."""

from collections.abc import Mapping

from harness.trust.chain import Link
from harness.trust.digests import sha256

RECORD = "record.json"
OUTCOMES = "outcomes.jsonl"
DESIGN = "design.json"
PROTOCOL = "protocol.json"
EVIDENCE = (RECORD, OUTCOMES, DESIGN, PROTOCOL)


class Entry(Link):
    run_id: str
    study: str
    design: str
    dataset: str
    dataset_sha256: str
    files: dict[str, str]  # The digest of each file of evidence, as the ledger's writer read it.


def digests(evidence: Mapping[str, bytes]) -> dict[str, str]:
    return {name: sha256(evidence[name]) for name in EVIDENCE}
