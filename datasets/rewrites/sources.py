"""Reading the source files. README.md describes their format."""

import re
from collections.abc import Iterator
from pathlib import Path

from harness.data.cases import Case, group_of
from harness.trust.digests import sha256

Marks = list[list[int]]

_TWIN = re.compile(r"\{([^{}]*?)=>([^{}]*)\}")


def read_folder(folder: Path) -> list[Case]:
    """A pair that occurs twice is kept once."""
    cases = {case.id: case for file in sorted(folder.glob("*.txt")) for case in _read_file(file)}
    return list(cases.values())


def _read_file(file: Path) -> Iterator[Case]:
    reference, relation = "", "equivalent"
    for line in filter(None, map(str.strip, file.read_text(encoding="utf-8").splitlines())):
        kind, text = line.split(" ", 1)
        if kind in "RS":
            reference, relation = text, "equivalent" if kind == "R" else "supported"
            continue
        dimension, words, rewrite = ("", "", text) if kind == "K" else map(str.strip, text.split("|"))
        shared = {
            "reference": reference,
            "relation": relation,
            "group": group_of(reference),
            "domain": file.stem,
        }
        if kind in "KT":
            kept = _tidy(_TWIN.sub(r"\1", rewrite))
            yield Case(id=_id(reference, kept), rewrite=kept, label="kept", **shared)
        if kind in "BT":
            broken, marks = _unmarked(_tidy(_TWIN.sub(lambda twin: twin[2] and f"[{twin[2]}]", rewrite)))
            shared |= {
                "dimension": dimension,
                "reference_marks": _find(words, reference),
                "rewrite_marks": marks,
            }
            yield Case(id=_id(reference, broken), rewrite=broken, label="broken", **shared)


def _id(reference: str, rewrite: str) -> str:
    return sha256(f"{reference}\n{rewrite}".encode())[:12]


def _tidy(text: str) -> str:
    return re.sub(r" (?=[.,](?: |$))", "", " ".join(text.split()))


def _unmarked(text: str) -> tuple[str, Marks]:
    plain, marks = "", []
    for place, piece in enumerate(re.split(r"[\[\]]", text)):
        if place % 2:
            marks.append([len(plain), len(plain) + len(piece)])
        plain += piece
    return plain, marks


def _find(words: str, reference: str) -> Marks:
    marks = []
    for phrase in [] if words == "-" else (re.escape(part.strip()) for part in words.split("~")):
        found = re.search(rf"(?<!\w){phrase}(?!\w)", reference, re.I) or re.search(phrase, reference, re.I)
        if not found:
            raise ValueError(f"{words!r} is not in {reference!r}")
        marks.append(list(found.span()))
    return marks
