"""A text as sentences, each with its place. Only white space, rules and list markers lie between them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from harness.meaning.documents.words import WORDS
from harness.meaning.records import Span

Kind = Literal["prose", "heading", "item"]

_MARKER = re.compile(
    r"\s*(?:(?P<heading>#{1,6})|[-*+•◦▪‣–]|\(?(?P<label>\d{1,3}|[a-z]|[ivx]{2,5})[.)]"
    r"|(?P<clause>\d{1,3}(?:\.\d{1,3})+)\.?(?=\s+[A-Z][a-z ]))\s+(?=\S)"
)
_RULE = re.compile(r"[\s|:]*[-=*_]{3}[-=*_|:\s]*")
_STOP = re.compile(r"(?<![.!?])[.!?]++[\"'”’)\]*_]*+\s+(?=\S)")
_LAST_WORD = re.compile(r"[\w.]*$")
_ENDED = re.compile(r"[.!?:;,][\"'”’)\]*_]*$")
_HEADING_WORDS = 8


@dataclass(frozen=True)
class Sentence:
    """`label` is a list item's number. `parent` is the index of the heading or lead-in above it."""

    span: Span
    paragraph: int
    number: int
    kind: Kind
    label: str | None
    parent: int | None

    @property
    def text(self) -> str:
        return " ".join(self.span.text.split())

    @property
    def place(self) -> str:
        return f"paragraph {self.paragraph}, sentence {self.number}"


@dataclass
class _Block:
    """Lines that are read as one run of text."""

    start: int
    end: int
    paragraph: int
    kind: Kind
    label: str | None


def _is_title(line: str) -> bool:
    words = line.split()
    return len(words) <= _HEADING_WORDS and not _ENDED.search(words[-1]) and words[-1] not in WORDS.empty


def _blocks(text: str) -> list[_Block]:
    blocks: list[_Block] = []
    paragraph, gap = 0, True
    for line in re.finditer(r"([^\r\n]*)(?:\r\n?|\n|$)", text):
        content = line[1].rstrip()
        if not content or _RULE.fullmatch(content):
            gap = True
            continue
        paragraph += gap
        marker, end, first = _MARKER.match(content), line.start() + len(content), content.lstrip()[0]
        last = None if gap else blocks[-1]
        if last and last.kind == "prose" and first.isupper() and _is_title(text[last.start : last.end]):
            last.kind = "heading"
        if marker:
            kind: Kind = "heading" if marker["heading"] else "item"
            label = marker["label"] or marker["clause"]
            blocks.append(_Block(line.start() + marker.end(), end, paragraph, kind, label))
        elif last and last.kind != "heading" and first != "|":
            last.end = end
        else:
            start = end - len(content.lstrip())
            blocks.append(_Block(start, end, paragraph, "item" if first == "|" else "prose", None))
        gap = False
    for block, following in pairwise(blocks):
        alone = block.kind == "prose" and following.paragraph != block.paragraph
        if alone and _is_title(text[block.start : block.end]):
            block.kind = "heading"
    return blocks


def _ends_sentence(text: str, start: int, stop: re.Match[str]) -> bool:
    following = text[stop.end()]
    if following.islower() and not text[start].islower():
        return False
    if not stop[0].startswith(". ") and not stop[0].startswith((".\n", ".\r")):
        return True
    found = _LAST_WORD.search(text, max(start, stop.start() - 20), stop.start())
    word = found[0] if found else ""
    if word.lower() in WORDS.abbreviations or (word.lower() in WORDS.before_numbers and following.isdigit()):
        return False
    # An initial or "U.S." ends a sentence only before a word that cannot continue a name.
    if re.fullmatch(r"[A-Z]|(?:[A-Z]\.)+[A-Z]", word) and text[stop.start() - 2] not in "°0123456789":
        return text[stop.end() : stop.end() + 12].split()[0].lower() in WORDS.empty | WORDS.english
    return True


def _cuts(text: str, block: _Block) -> Iterator[tuple[int, int]]:
    start = block.start
    for stop in _STOP.finditer(text, block.start, block.end):
        if _ends_sentence(text, start, stop):
            yield start, stop.start() + len(stop[0].rstrip())
            start = stop.end()
    yield start, block.end


def split(text: str) -> list[Sentence]:
    sentences: list[Sentence] = []
    heading: int | None = None
    lead_in: int | None = None
    for block in _blocks(text):
        if block.kind != "item":
            lead_in = None
        for start, end in _cuts(text, block):
            number = (
                sentences[-1].number + 1 if sentences and sentences[-1].paragraph == block.paragraph else 1
            )
            parent = None if block.kind == "heading" else heading if lead_in is None else lead_in
            span, label = Span(start=start, end=end, text=text[start:end]), block.label
            sentences.append(
                Sentence(
                    span, block.paragraph, number, block.kind, label if start == block.start else None, parent
                )
            )
        if block.kind == "heading":
            heading = len(sentences) - 1
        elif text[block.end - 1] == ":":
            lead_in = len(sentences) - 1
    return sentences
