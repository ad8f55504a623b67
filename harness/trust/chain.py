"""Append-only, hash-chained JSON Lines: the form of the ledger and of the journal of rulings.

Invariants:
- A line's `previous` is the SHA-256 of the line before it, newline included; the first line's is null.
- A file is replaced whole, so no crash leaves part of a line.
- Nothing is appended to a chain that does not verify.
"""

from pathlib import Path
from typing import Literal, TypeVar

from harness.errors import RefusedError
from harness.trust.digests import json_line, sha256
from harness.trust.files import locked, write_atomically
from harness.trust.records import Model


class Link(Model):
    format: Literal[1] = 1
    previous: str | None = None


L = TypeVar("L", bound=Link)


def parse(data: bytes, kind: type[L], *, source: str) -> list[L]:
    links, previous = [], None
    for number, line in enumerate(data.splitlines(keepends=True), 1):
        link = kind.from_bytes(line, source=f"Line {number} of {source}")
        if not line.endswith(b"\n"):
            raise RefusedError(f"Line {number} of {source} is cut short.")
        if link.previous != previous:
            raise RefusedError(
                f"The chain in {source} breaks at line {number}: it follows {link.previous}, but the line "
                f"before it has the digest {previous}. A line was changed or removed."
            )
        links.append(link)
        previous = sha256(line)
    return links


def read(path: Path, kind: type[L]) -> list[L]:
    return parse(_bytes(path), kind, source=path.name)


def append(path: Path, link: L) -> L:
    """Add `link` to the chain and return it as it was written."""
    with locked(path):
        data = _bytes(path)
        parse(data, type(link), source=path.name)
        previous = sha256(data.splitlines(keepends=True)[-1]) if data else None
        link = link.model_copy(update={"previous": previous})
        write_atomically(path, data + json_line(link.model_dump(mode="json", exclude_none=True)))
    return link


def _bytes(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""
