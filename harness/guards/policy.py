"""The policy and the table of programs. The hook reads them on every call, so there is no pydantic here."""

import tomllib
from pathlib import Path
from typing import Any

from harness.errors import InputError

Policy = dict[str, Any]

DEFAULT = Path(__file__).with_name("policy.toml")
PROGRAMS = tomllib.loads(Path(__file__).with_name("programs.toml").read_text(encoding="utf-8"))


def listed(name: str, table: str = "lists") -> list[str]:
    return str(PROGRAMS[table].get(name, "")).split()


def load_policy(file: Path | None = None) -> Policy:
    """The default policy, with the keys of `file` laid over it. A misspelt key is refused, not ignored."""
    policy = _read(DEFAULT)
    own = _read(file) if file else {}
    if own.pop("format", 1) != policy.pop("format"):
        raise InputError(f"{file} is a policy from another release: this one reads format 1.")
    for section, values in own.items():
        if section not in policy or not isinstance(values, dict):
            raise InputError(f"{file} has no use for {section!r}. The sections are: {', '.join(policy)}")
        for key, value in values.items():
            if type(value) is not type(policy[section].get(key)):
                raise InputError(
                    f"{section}.{key} in {file} is unknown or of the wrong type. "
                    f"The keys are: {', '.join(policy[section])}"
                )
            if section == "actions" and value not in ("block", "ask", "allow"):
                raise InputError(f"actions.{key} in {file} must be block, ask or allow.")
        policy[section] |= values
    return policy


def _read(file: Path) -> Policy:
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{file} is not TOML in UTF-8: {error}") from None
