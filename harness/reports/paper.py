"""A report as a list of blocks. The prose is written once, as plain text; each format lays it out."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from harness.reports.cases import Marked
from harness.reports.drawing import Drawing

Kind = Literal["name", "text", "number", "digest"]
MOST_ROWS = 80  # On the page. A table's own files hold every row.


@dataclass(frozen=True)
class Table:
    """`strong` rows are the leading design's. `missed` cells, as (row, column), fail their gate."""

    name: str
    caption: str
    columns: Sequence[tuple[str, Kind]]
    rows: Sequence[Sequence[str]]
    strong: Sequence[int] = ()
    missed: Sequence[tuple[int, int]] = ()


@dataclass
class Paper:
    title: str
    subtitle: str
    date: str
    blocks: list[dict[str, Any]] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    figures: dict[str, Drawing] = field(default_factory=dict)
    _counts: Counter[str] = field(default_factory=Counter)

    def coming(self, kind: Literal["Table", "Figure"]) -> str:
        """The label of the next table or figure, for the prose that leads up to it."""
        return f"{kind} {self._counts[kind] + 1}"

    def summary(self, headline: str, paragraphs: Iterable[str]) -> None:
        self._add("summary", headline=headline, paragraphs=[text for text in paragraphs if text])

    def section(self, title: str) -> None:
        self._counts["section"] += 1
        self._add("section", title=title, number=self._counts["section"])

    def subsection(self, title: str) -> None:
        self._add("subsection", title=title)

    def text(self, *sentences: str, lead: str = "") -> None:
        """A paragraph of the sentences that are not empty, after a `lead` in bold."""
        if text := " ".join(filter(None, sentences)):
            self._add("text", lead=lead, text=text)

    def table(self, table: Table) -> None:
        self.tables.append(table)
        caption = table.caption
        if len(table.rows) > MOST_ROWS:
            caption += f" The first {MOST_ROWS} of {len(table.rows)} rows; tables/{table.name}.csv has all."
        missed = set(table.missed)
        rows = [
            {
                "strong": r in table.strong,
                "cells": [{"text": text, "missed": (r, c) in missed} for c, text in enumerate(row)],
            }
            for r, row in enumerate(table.rows[:MOST_ROWS])
        ]
        columns = [{"title": title, "kind": kind} for title, kind in table.columns]
        self._add("table", label=self._number("Table"), caption=caption, columns=columns, rows=rows)

    def figure(self, name: str, drawing: Drawing, caption: str) -> None:
        self.figures[name] = drawing
        self._add("figure", label=self._number("Figure"), caption=caption, svg=drawing.svg.decode())

    def examples(self, cases: Iterable[Marked]) -> None:
        for case in cases:
            self._add("example", heading=case.heading, note=case.note, sides=case.sides())

    def browser(self, cases: Mapping[str, Any]) -> None:
        """A table of cases to filter, which only the HTML has."""
        self._add("browser", cases=cases)

    def _number(self, kind: Literal["Table", "Figure"]) -> str:
        label = self.coming(kind)
        self._counts[kind] += 1
        return label

    def _add(self, kind: str, **content: object) -> None:
        self.blocks.append({"kind": kind, **content})
