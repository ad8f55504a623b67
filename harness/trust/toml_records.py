"""A record from a TOML file that a person wrote."""

import tomllib
from typing import TypeVar

from pydantic import ValidationError

from harness.errors import InputError
from harness.trust.records import Model, explain

M = TypeVar("M", bound=Model)


def parse_toml(data: bytes, kind: type[M], *, source: str, noun: str, encoding: str = "utf-8-sig") -> M:
    """`source` and `noun` say, in an error, which file this is and what it should have been."""
    try:
        return kind.model_validate(tomllib.loads(data.decode(encoding)))
    except ValidationError as error:
        raise InputError(f"{source} is not a valid {noun}: {explain(error)}") from None
    except ValueError as error:
        raise InputError(f"{source} is not TOML in UTF-8: {error}") from None
