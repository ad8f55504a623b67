"""Specs: probes, their fixtures and a floor, all under the one digest of a TOML file."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from harness.trust.pins import read_checked
from harness.trust.records import Digest, Model
from harness.trust.toml_records import parse_toml


class Fixture(Model):
    path: str  # Relative to the spec.
    sha256: Digest


class Request(Model):
    method: str = "GET"
    path: Annotated[str, StringConstraints(pattern=r"^/")]
    headers: dict[str, str] = {}  # noqa: RUF012


class Probe(Model):
    """A command or a request, and what must come of it."""

    name: str
    run: Annotated[tuple[str, ...], Field(min_length=1)] | None = None
    request: Request | None = None
    input: str = ""  # Standard input, or the request's body.
    status: int  # The exit code, or the HTTP status.
    contains: tuple[str, ...] = ()
    lacks: tuple[str, ...] = ()
    seconds: float = Field(default=60, gt=0, le=3600)

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.run is None) == (self.request is None):
            raise ValueError("a probe has either `run` or `request`")
        return self


class Spec(Model):
    format: Literal[1] = 1
    law: str
    floor: int = Field(ge=1, strict=True)  # A floor of 0 could not fail.
    environment: dict[str, str] = {}  # noqa: RUF012
    fixtures: dict[Annotated[str, StringConstraints(pattern=r"^\w[\w.-]*$")], Fixture] = {}  # noqa: RUF012
    probes: tuple[Probe, ...]

    @model_validator(mode="after")
    def _within_reach(self) -> Self:
        if self.floor > len(self.probes):
            raise ValueError(f"the floor is {self.floor}, and there are only {len(self.probes)} probes")
        return self

    @classmethod
    def parse(cls, data: bytes, *, source: str) -> Self:
        """A byte order mark is refused, as the floor could not be read from the journal's quotation."""
        return parse_toml(data, cls, source=source, noun="spec", encoding="utf-8")

    def read_fixtures(self, folder: Path) -> dict[str, bytes]:
        return {name: read_checked(folder, f.path, f.sha256) for name, f in self.fixtures.items()}


def load_spec(file: Path, expected: str) -> tuple[Spec, dict[str, bytes]]:
    """A spec and its fixtures, as the bytes that were hashed. Nothing is parsed before its digest matches."""
    spec = Spec.parse(read_checked(Path(), str(file), expected), source=str(file))
    return spec, spec.read_fixtures(file.parent)
