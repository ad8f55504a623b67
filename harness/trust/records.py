"""The base of every record that crosses a file boundary."""

from datetime import UTC, datetime
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError

from harness.errors import RefusedError
from harness.trust.digests import json_document

Digest = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]


class Model(BaseModel):
    """Immutable, with no unknown fields. Validators are built on first use, to keep start-up short."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @classmethod
    def from_bytes(cls, data: bytes, *, source: str) -> Self:
        try:
            return cls.model_validate_json(data)
        except ValidationError as error:
            raise RefusedError(f"{source} is damaged or from a newer release: {explain(error)}") from None

    def to_bytes(self) -> bytes:
        return json_document(self.model_dump(mode="json"))


def explain(error: ValidationError) -> str:
    """The first few faults of a validation error, on one line."""
    faults = [(".".join(map(str, fault["loc"])), fault["msg"]) for fault in error.errors()[:3]]
    return "; ".join(f"{place}: {message}" if place else message for place, message in faults)


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
