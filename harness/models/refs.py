"""Name a model by its content: a hub commit, or the digest of a local folder."""

import hashlib
import tomllib
from functools import cache
from importlib.resources import files
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from harness.errors import InputError, UnavailableError
from harness.models.cache import Cache, cached
from harness.models.hub import describe, is_needed


class ModelRef(BaseModel):
    """A hub name with its commit hash, or a folder with the SHA-256 of its model files."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    revision: str = Field(pattern=r"^([0-9a-f]{40}|[0-9a-f]{64})$")
    licence: str

    @property
    def is_local(self) -> bool:
        """Decided by the revision, so that a folder cannot pass for the hub model of the same name."""
        return len(self.revision) == 64


@cache
def known_models() -> dict[str, ModelRef]:
    table = tomllib.loads(files("harness.models").joinpath("known_models.toml").read_text("utf-8"))
    return {name: ModelRef(name=name, **fields) for name, fields in table.items()}


def folder_digest(folder: Path) -> str:
    """SHA-256 over the names and contents of the files that a model is loaded from."""
    paths = sorted(path for path in folder.glob("*") if is_needed(path.name) and path.is_file())
    if not any(path.suffix == ".safetensors" for path in paths):
        raise InputError(f"{folder} holds no .safetensors file; no other format of weights is loaded.")
    listing = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            listing.update(f"{hashlib.file_digest(file, 'sha256').hexdigest()}  {path.name}\n".encode())
    return listing.hexdigest()


def model_ref(name: str) -> ModelRef:
    """Pin a known model, a local folder, or any other hub name, which stays at the commit first seen."""
    if name in known_models():
        return known_models()[name]
    folder = Path(name).expanduser()
    if name and folder.is_dir():
        return ModelRef(name=str(folder.resolve()), revision=folder_digest(folder), licence="unknown")
    try:
        [(revision, licence)] = cached(Cache.default(), "hub", [(name,)], lambda _: [describe(name)])
    except (InputError, UnavailableError) as error:
        raise type(error)(f"{error} Pinned models: {', '.join(known_models())}.") from error
    return ModelRef(name=name, revision=revision, licence=licence)
