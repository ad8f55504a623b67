"""A config: a folder with hook settings, and the hooks in it that a shell command would meet."""

import re
from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, PositiveFloat, ValidationError

from harness.errors import InputError
from harness.trust.records import explain

SETTINGS = ("settings.json", "settings.local.json", ".claude/settings.json", ".claude/settings.local.json")
MAX_FILES = 200


class Hook(BaseModel):
    type: Literal["command"]  # Other kinds would call a model or a server.
    command: str
    timeout: PositiveFloat | None = None


class _Matched(BaseModel):
    matcher: str = ""
    hooks: list[Hook]


class _Events(BaseModel):
    PreToolUse: list[_Matched] = []


class _Settings(BaseModel):
    hooks: _Events = _Events()
    disableAllHooks: bool = False


def config_files(folder: Path) -> list[str]:
    found = (file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    files = list(islice((f for f in found if not {"__pycache__", ".git"} & set(f.parts)), MAX_FILES + 1))
    if len(files) > MAX_FILES:
        raise InputError(
            f"{folder} has over {MAX_FILES} files. Give a folder with only the settings and hooks."
        )
    return sorted(file.as_posix() for file in files)


def hooks_of(files: Mapping[str, bytes]) -> list[Hook]:
    if not (names := [name for name in SETTINGS if name in files]):
        raise InputError(f"A config folder needs one of: {', '.join(SETTINGS)}")
    try:
        settings = [_Settings.model_validate_json(files[name]) for name in names]
        groups = [group for each in settings for group in each.hooks.PreToolUse]
        matching = [g for g in groups if g.matcher in ("", "*") or re.fullmatch(g.matcher, "Bash")]
    except ValidationError as error:
        raise InputError(f"The hook settings are not valid: {explain(error)}") from None
    except re.error as error:
        raise InputError(f"The matcher {error.pattern!r} is not a regular expression: {error}") from None
    if any(each.disableAllHooks for each in settings):
        return []
    return [hook for group in matching for hook in group.hooks]
