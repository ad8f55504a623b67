"""Append-only, hash-chained JSON Lines: the form of the ledger and of the journal of rulings.

Invariants:
- A line's `previous` is the SHA-256 of the line before it, newline included; the first line's is null.
- No line vouches for the last one, so a `.head` file beside the chain does. It is written second: a crash
  may leave it behind the chain, never ahead.
- A file is replaced whole, so no crash leaves part of a line.
- Nothing is appended to a chain that does not verify.
"""

from pathlib import Path
from typing import Literal, TypeVar

from pydantic import PositiveInt

from harness.errors import RefusedError
from harness.trust.digests import json_line, sha256
from harness.trust.files import locked, write_atomically
from harness.trust.records import Model


class Link(Model):
    format: Literal[1] = 1
    previous: str | None = None


class Head(Model):
    format: Literal[1] = 1
    lines: PositiveInt
    last_sha256: str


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


def head_of(path: Path) -> Path:
    return path.with_suffix(".head")


def read(path: Path, kind: type[L]) -> list[L]:
    return [link for link, _ in read_lines(path, kind)]


def read_lines(path: Path, kind: type[L]) -> list[tuple[L, bytes]]:
    """Each link with the bytes of its line."""
    head_file = head_of(path)
    head = Head.from_bytes(head_file.read_bytes(), source=head_file.name) if head_file.exists() else None
    data = path.read_bytes() if path.exists() else b""
    links, lines = parse(data, kind, source=path.name), data.splitlines(keepends=True)
    if head and head.lines > len(lines):
        raise RefusedError(
            f"{path.name} was cut short: {head_file.name} counts {head.lines} lines, and it has {len(lines)}."
        )
    if head and (found := sha256(lines[head.lines - 1])) != head.last_sha256:
        raise RefusedError(
            f"Line {head.lines} of {path.name} was changed: {head_file.name} holds the digest "
            f"{head.last_sha256}, and the line has {found}."
        )
    return list(zip(links, lines, strict=True))


def tip(path: Path, kind: type[Link]) -> str | None:
    """What the next line's `previous` will be."""
    held = read_lines(path, kind)
    return sha256(held[-1][1]) if held else None


def append(path: Path, link: L) -> L:
    """Add `link` to the chain and return it as it was written."""
    with locked(path):
        lines = [line for _, line in read_lines(path, type(link))]
        link = link.model_copy(update={"previous": sha256(lines[-1]) if lines else None})
        lines.append(json_line(link.model_dump(mode="json", exclude_none=True)))
        write_atomically(path, b"".join(lines))
        head = Head(lines=len(lines), last_sha256=sha256(lines[-1]))
        write_atomically(head_of(path), head.to_bytes())
    return link
