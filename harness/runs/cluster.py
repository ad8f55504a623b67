"""Judging batches on a Ray cluster.

Invariants:
- A worker gets the design's bytes and the visible columns. It needs no workspace, and never sees a label.
- It hashes the design, its files and its own copy of this package before it judges.
- Ray runs a lost batch again. Answers are taken once each, in order, and only the driver records them.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path

import ray

from harness.errors import HarnessError, RefusedError, RunError, UnavailableError
from harness.runs.inputs import Inputs
from harness.runs.studies import study_named
from harness.stats.gates import Protocol
from harness.study import Design, Judge, ResolvedDesign, Row
from harness.trust.digests import sha256

RETRIES = 5


@dataclass(frozen=True)
class Job:
    study: str
    design_sha256: str
    code_sha256: str
    document: bytes
    protocol: bytes
    cache: bool
    files: dict[str, bytes] = field(hash=False)


@cache
def code_digest() -> str:
    package = Path(__file__).parents[1]
    return sha256(b"".join(file.read_bytes() for file in sorted(package.rglob("*.py"))))


def job_of(inputs: Inputs, *, cache: bool) -> Job:
    document, protocol = inputs.design.document, inputs.protocol_document
    files = dict(inputs.design.files)
    return Job(inputs.study.name, sha256(document), code_digest(), document, protocol, cache, files)


@lru_cache(maxsize=1)
def _judge_of(job: Job) -> Judge:
    """Once for each worker, so its models load once."""
    resolved = ResolvedDesign.from_bytes(job.document, source="The design")
    digests = {
        "the design": (job.design_sha256, sha256(job.document)),
        "the harness package": (job.code_sha256, code_digest()),
    } | {path: (resolved.sources[path], sha256(job.files[key])) for key, path in resolved.files.items()}
    for name, (expected, found) in digests.items():
        if found != expected:
            raise RefusedError(f"A worker's copy of {name} differs.\n  driver {expected}\n  worker {found}")
    protocol = Protocol.from_bytes(job.protocol, source="The protocol")
    return study_named(job.study).judge(Design(job.document, resolved, job.files), protocol, cache=job.cache)


def judge_batch(job: Job, batch: list[Row]) -> list[Row]:
    return _judge_of(job)(batch)


def execute_on_cluster(
    address: str, inputs: Inputs, batches: Iterable[list[Row]], *, cache: bool
) -> Iterator[list[Row]]:
    if not ray.is_initialized():
        try:
            ray.init(address, log_to_driver=False, logging_level="ERROR")
        except (ConnectionError, ValueError) as error:
            raise UnavailableError(f"No Ray cluster answers at RAY_ADDRESS={address}: {error}") from None
    resources = ray.cluster_resources()
    task = ray.remote(num_gpus=int("GPU" in resources), max_calls=0, max_retries=RETRIES)(judge_batch)
    job = ray.put(job_of(inputs, cache=cache))
    in_flight = 2 * int(resources.get("GPU") or resources.get("CPU") or 1)  # Bounded, so memory stays flat.
    pending: deque[ray.ObjectRef] = deque()
    try:
        for batch in batches:
            pending.append(task.remote(job, batch))
            if len(pending) > in_flight:
                yield ray.get(pending.popleft())
        while pending:
            yield ray.get(pending.popleft())
    except ray.exceptions.RayError as error:
        cause = getattr(error, "cause", None)
        raise (
            cause if isinstance(cause, HarnessError) else RunError(f"The cluster failed: {error}")
        ) from None
    finally:
        for unwanted in pending:
            ray.cancel(unwanted)
