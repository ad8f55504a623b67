"""A result as a user gets it: with its texts, its design, and wording that is safe to print."""

import unicodedata
from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from harness.data.vocabulary import Relation
from harness.meaning.records import Finding, Result, Span, merged

Side = Literal["reference", "rewrite"]
SIDES: tuple[Side, ...] = ("reference", "rewrite")
SHOWN_WHOLE = 1200  # Characters. Of a longer text, only the surroundings of the marks are shown.
AROUND = 100


def printable(text: str) -> str:
    """One line, with control, direction and invisible characters spelled out."""
    unsafe = ("Cc", "Cf", "Cs", "Zl", "Zp")
    spaced = (" " if character in "\n\t" else character for character in text)
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) in unsafe else c for c in spaced)


class Checked(Result):
    """True only if the verdict is `accept`. `str` gives the report that the command prints."""

    format: Literal[1] = 1
    design: str
    design_sha256: str
    relation: Relation
    reference: str = Field(exclude=True, repr=False)
    rewrite: str = Field(exclude=True, repr=False)

    def __bool__(self) -> bool:
        return self.verdict == "accept"

    def __str__(self) -> str:
        return "".join(words for words, _ in self.report())

    def describe(self, finding: Finding) -> str:
        places = [
            f"{side} line {text.count(chr(10), 0, spans[0].start) + 1}"
            for side in SIDES
            if "\n" in (text := getattr(self, side)).strip() and (spans := getattr(finding, f"{side}_spans"))
        ]
        where = f" ({', '.join(places)})" if places else ""
        return printable(f"{finding.dimension or finding.check.split('.')[-1]}: {finding.reason}{where}")

    def report(self, *, every: bool = False) -> Iterator[tuple[str, str]]:
        """Stretches of text, each with its kind: a verdict, a finding's status, `label` or nothing."""
        yield self.verdict, self.verdict
        yield f"  (design {self.design}, {self.relation})", "label"
        for side in SIDES:
            for number, passage in enumerate(self._passages(side)):
                yield f"\n  {'' if number else side:10} ", "label"
                yield from passage
        grounds = self.grounds
        others = [f for f in self.findings if f not in grounds]
        of_contract = [f for f in others if f.check in ("contract.unlocked", "contract.unproved")]
        for finding in (*grounds, *(others if every else of_contract)):
            yield f"\n  {self.describe(finding)}", finding.status

    def _marks(self, side: Side) -> list[list[int]]:
        spans: list[Span] = [span for finding in self.grounds for span in getattr(finding, f"{side}_spans")]
        return merged([[span.start, span.end] for span in spans if span.text])

    def _passages(self, side: Side) -> Iterator[list[tuple[str, str]]]:
        text, marks = getattr(self, side).rstrip(), self._marks(side)
        windows = [[0, len(text)]]
        if len(text) > SHOWN_WHOLE:
            windows = merged([[max(0, a - AROUND), b + AROUND] for a, b in marks]) or [[0, 2 * AROUND]]
        for done, last in windows:
            passage = [("... " if done else "", "label")]
            for start, end in (mark for mark in marks if done <= mark[0] < last):
                passage += [
                    (printable(text[done:start]), ""),
                    (f"[[{printable(text[start:end])}]]", self.verdict),
                ]
                done = end
            yield [*passage, (printable(text[done:last]), ""), (" ..." if last < len(text) else "", "label")]
