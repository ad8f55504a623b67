"""Records in JSON: one a line, in a list, or in the one list of a wrapping object."""

import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

from harness.errors import InputError

_VALUE = re.compile(r"[^\s\ufeff]")


class Figure(float):
    """A JSON number that remembers its spelling, so that 1.10 does not become "1.1"."""

    spelling: str

    @classmethod
    def read(cls, spelling: str) -> Self | None:
        figure = cls(spelling)
        figure.spelling = spelling
        return figure if math.isfinite(figure) else None

    def __str__(self) -> str:
        return self.spelling


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    cells: dict[str, Any] = {}
    for key, value in pairs:
        if cells.setdefault(key, value) != value:
            raise ValueError(f"{key!r} is given twice, with different values")
    return cells


def _values(path: Path, text: str) -> Iterator[tuple[str, Any]]:
    decoder = json.JSONDecoder(object_pairs_hook=_object, parse_float=Figure.read, parse_constant=Figure.read)
    line, counted, end = 1, 0, 0
    while found := _VALUE.search(text, end):
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        try:
            value, end = decoder.raw_decode(text, found.start())
        except json.JSONDecodeError as error:
            raise InputError(f"{path}, line {error.lineno}: this is not JSON ({error.msg}).") from None
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}, line {line}: {error}.") from None
        yield f"line {line}", value


def _unwrapped(value: Any) -> Any:
    """The list in {"cases": [...]}. A list of objects that hold no two texts is some record's own column."""
    if not isinstance(value, dict):
        return value
    lists = [cell for cell in value.values() if isinstance(cell, list) and cell and isinstance(cell[0], dict)]
    if len(lists) == 1 and sum(isinstance(cell, str) for cell in lists[0][0].values()) > 1:
        return lists[0]
    return value


def json_records(path: Path, text: str) -> Iterator[tuple[str, dict[str, Any]]]:
    for place, value in _values(path, text):
        whole = _unwrapped(value) if path.suffix.lower() == ".json" else value
        listed = isinstance(whole, list)
        for number, record in enumerate(whole if listed else [whole], 1):
            where = f"item {number}" if listed else place
            if not isinstance(record, dict):
                raise InputError(f'{path}, {where}: expected an object such as {{"reference": ...}}.')
            yield where, record
