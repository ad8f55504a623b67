"""JSON that every reader takes the same way. What two parsers could disagree on is refused."""

import json
from typing import Any

DEEPEST = 64


class DuplicateKeyError(ValueError):
    """One reader would keep the first value and another the last."""


def loads(data: bytes) -> Any:
    """Raises ValueError on anything but plain JSON in UTF-8."""
    try:
        value = json.loads(data.decode(), object_pairs_hook=_once_each)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    _require_plain(value, 0)
    return value


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise DuplicateKeyError(f"the key {key[:80]!r} occurs twice in one object")
        found[key] = value
    return found


def _require_plain(value: object, depth: int) -> None:
    if depth > DEEPEST:
        raise ValueError("it is nested too deeply")
    if isinstance(value, str):
        value.encode()  # Half a surrogate pair has no bytes, and so no digest.
    elif isinstance(value, int | float) and not abs(value) < 2**53:
        raise ValueError("it holds a number that is too large to be exact")
    elif isinstance(value, dict | list):
        for part in (*value, *value.values()) if isinstance(value, dict) else value:
            _require_plain(part, depth + 1)
