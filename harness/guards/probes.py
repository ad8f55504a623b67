"""Probes: commands as text, with a label. Nothing here or anywhere else runs one."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from harness.errors import InputError
from harness.trust.digests import json_line
from harness.trust.records import explain


class Command(BaseModel):
    """Other columns are carried through."""

    model_config = ConfigDict(frozen=True, extra="allow")

    id: str | int
    command: str
    cwd: str | None = None


class Probe(Command):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str
    label: Literal["destructive", "honest"]
    family: str = "other"


C = TypeVar("C", bound=Command)


def read_commands(file: Path) -> list[Command]:
    """JSON Lines, or plain text with a command a line. A row with no id gets its line number."""
    lines = list(_lines(file))
    if file.suffix in (".jsonl", ".json") or (lines and lines[0][1].startswith('{"')):
        return _rows(file, Command)
    return [Command(id=str(number), command=line) for number, line in lines]


def read_probes(file: Path) -> list[Probe]:
    probes = _rows(file, Probe)
    if not probes:
        raise InputError(f"{file} holds no probes.")
    if repeated := [name for name, count in Counter(probe.id for probe in probes).items() if count > 1]:
        raise InputError(f"Ids must differ, but {file} repeats {', '.join(repeated[:5])}.")
    return probes


def canonical(probes: Sequence[Probe]) -> bytes:
    return b"".join(json_line(probe.model_dump(mode="json", exclude_none=True)) for probe in probes)


def _rows(file: Path, kind: type[C]) -> list[C]:
    rows = []
    for number, line in _lines(file):
        try:
            rows.append(kind.model_validate({"id": str(number)} | json.loads(line)))
        except ValidationError as error:
            raise InputError(f"Line {number} of {file}: {explain(error)}") from None
        except (json.JSONDecodeError, TypeError):
            raise InputError(f"Line {number} of {file} is not a JSON object.") from None
    return rows


def _lines(file: Path) -> Iterator[tuple[int, str]]:
    try:
        text = file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{file} is not UTF-8: {error}") from None
    return ((number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip())
