"""How a design names a generator. No setting ever holds a key."""

import shlex
import tomllib
from functools import cache
from importlib.resources import files
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import Field, ValidationError, field_validator

from harness.errors import InputError
from harness.models.refs import ModelRef, model_ref
from harness.trust.records import Model, explain


class Local(Model):
    backend: Literal["local"] = "local"
    model: ModelRef
    precision: Literal["auto", "fp32", "bf16", "int8"] = "auto"


class Remote(Model):
    """How hard to try. None of this changes what is generated."""

    timeout: float = Field(default=120, gt=0)  # Seconds, for one try.
    tries: int = Field(default=4, ge=1, le=10)
    pause: float = Field(default=1, ge=0)  # Seconds before the second try; it doubles after that.
    parallel: int = Field(default=4, ge=1, le=64)


class Endpoint(Remote):
    backend: Literal["endpoint"] = "endpoint"
    url: str  # Up to, but without, /chat/completions.
    model: str = Field(min_length=1)
    key_variable: str = Field(default="HARNESS_API_KEY", pattern=r"^[A-Z][A-Z0-9_]*$")
    body: dict[str, Any] = {}  # noqa: RUF012  Further fields of each request.

    @field_validator("url")
    @classmethod
    def _holds_no_secret(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("the address must start with http:// or https:// and name a host")
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise ValueError("the address is recorded, so it may hold no user, password or query")
        return url.rstrip("/")


class Command(Remote):
    backend: Literal["command"] = "command"
    arguments: tuple[str, ...] = Field(min_length=1)


GeneratorRef = Annotated[Local | Endpoint | Command, Field(discriminator="backend")]


@cache
def presets() -> dict[str, list[str]]:
    return tomllib.loads(files("harness.models.generators").joinpath("presets.toml").read_text("utf-8"))


def generator_ref(name: str) -> GeneratorRef:
    """`URL#MODEL`, `command:PROGRAM ARGUMENTS`, `PRESET[:MODEL]`, or a local model's hub name or folder."""
    kind, _, rest = name.partition(":")
    try:
        if kind in ("http", "https"):
            url, _, model = name.partition("#")
            if not model:
                raise InputError("Name the endpoint's model after a #, as in http://127.0.0.1:8000/v1#MODEL")
            return Endpoint(url=url, model=model)
        if kind == "command":
            return Command(arguments=tuple(shlex.split(rest)))
        if kind in presets():
            return Command(arguments=(*presets()[kind], *([f"--model={rest}"] if rest else [])))
    except ValueError as error:
        reason = explain(error) if isinstance(error, ValidationError) else error
        raise InputError(f"That is not a valid generator: {reason}") from None
    try:
        return Local(model=model_ref(name))
    except InputError as error:
        others = ", ".join([*presets(), "URL#MODEL", "command:PROGRAM"])
        raise InputError(f"{error} Other generators: {others}.") from None


def identity(generator: GeneratorRef) -> dict[str, Any]:
    """The settings on which a generation depends."""
    return generator.model_dump(mode="json", exclude={*Remote.model_fields, "key_variable"})


def provenance(generator: GeneratorRef) -> dict[str, str]:
    """Name, revision and licence. What stands behind an endpoint or a command cannot be pinned."""
    if isinstance(generator, Local):
        return generator.model.model_dump()
    name = generator.model if isinstance(generator, Endpoint) else generator.arguments[0]
    return {"name": name, "revision": "unpinned", "licence": "unknown"}
