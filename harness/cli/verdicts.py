"""Checked pairs on the terminal and in files. Users' text stays text in each."""

import csv
import io
import json
from collections.abc import Callable, Mapping
from typing import Any

from rich.console import Console
from rich.text import Text

from harness.meaning.checked import Checked, printable
from harness.reports.escaping import inert_cell

STYLES = {
    "accept": "bold green",
    "reject": "bold red",
    "abstain": "bold yellow",
    "label": "dim",
    "proved": "dim",
}

Results = Mapping[str, Checked]


def show(checked: Checked, *, name: str | None = None, every: bool = False) -> None:
    pieces = ((words, STYLES.get(kind, "")) for words, kind in checked.report(every=every))
    Console(soft_wrap=True).print(Text.assemble(f"{printable(name)}: " if name else "", *pieces))


def _records(results: Results) -> list[dict[str, Any]]:
    return [{"id": name} | checked.model_dump(mode="json") for name, checked in results.items()]


def as_json_lines(results: Results) -> str:
    return "".join(json.dumps(record) + "\n" for record in _records(results))


def as_json(results: Results) -> str:
    return json.dumps(_records(results), indent=2) + "\n"


def as_csv(results: Results) -> str:
    """With a byte order mark, by which Excel knows UTF-8, and quotes that hold under any separator."""
    file = io.StringIO()
    writer = csv.writer(file, quoting=csv.QUOTE_ALL)
    writer.writerow(["id", "verdict", "findings", "reference", "rewrite", "relation", "support", "design"])
    for name, checked in results.items():
        findings = "\n".join(map(checked.describe, checked.grounds))
        support = "" if checked.support is None else f"{checked.support:.4f}"
        texts = (checked.reference, checked.rewrite)
        writer.writerow(
            map(
                inert_cell,
                (name, checked.verdict, findings, *texts, checked.relation, support, checked.design),
            )
        )
    return "\ufeff" + file.getvalue()


FORMATS: dict[str, Callable[[Results], str]] = {".jsonl": as_json_lines, ".json": as_json, ".csv": as_csv}
