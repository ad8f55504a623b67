"""Digests and the canonical bytes that they are taken of. Every digest is plain SHA-256 of a file."""

import hashlib
import json


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def json_line(value: object) -> bytes:
    """One line of JSON Lines, the same bytes on every platform."""
    text = json.dumps(value, sort_keys=True, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return (text + "\n").encode()


def json_document(value: object) -> bytes:
    """A readable JSON file, the same bytes on every platform."""
    return (json.dumps(value, sort_keys=True, ensure_ascii=False, allow_nan=False, indent=2) + "\n").encode()
