"""Pairs and labelled cases from a user's file. Whatever is wrong or ambiguous is reported with its row."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, get_args

from pydantic_core import to_jsonable_python

from harness.data.cases import Case
from harness.data.tables import folded, is_blank, no_such_columns, read_records
from harness.data.vocabulary import DIMENSIONS, RELATIONS, Label, Relation
from harness.errors import InputError

log = logging.getLogger("harness")

FIELDS = tuple(Case.model_fields)
TEXTS = ("reference", "rewrite")
LABELS: tuple[Label, ...] = get_args(Label)
FAULTS_SHOWN = 10
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, kw_only=True)
class Layout:
    """What a file does not say for itself."""

    columns: Mapping[str, str] = field(default_factory=dict)  # The file's name for a field; "" for none.
    labels: Mapping[str, str] = field(default_factory=dict)  # What each of the file's labels means.
    relation: Relation | None = None
    sheet: str | None = None
    encoding: str | None = None
    id_prefix: str = "pair"  # For rows with no id, which are numbered.

    def __post_init__(self) -> None:
        if unknown := self.columns.keys() - set(FIELDS):
            raise InputError(f"There is no field {min(unknown)!r}. The fields are: {', '.join(FIELDS)}")
        if unknown := set(self.labels.values()) - set(LABELS):
            raise InputError(f"A label means kept or broken, not {min(unknown)!r}: --label 1=kept")
        if len(self.fields()) < sum(bool(self.column(name)) for name in FIELDS if name in self._needed):
            raise InputError("One column cannot serve as two fields. Name the other one with --column too.")

    @property
    def _needed(self) -> set[str]:
        return {*TEXTS, *self.columns}

    def column(self, name: str) -> str:
        return self.columns.get(name, name)

    def fields(self) -> dict[str, str]:
        """The field that each column feeds, by the column's folded name."""
        named = {folded(self.column(name)): name for name in FIELDS if name in self._needed}
        return {column: name for column, name in named.items() if column}


class Entry(NamedTuple):
    """A pair to check."""

    id: str
    reference: str
    rewrite: str
    relation: Relation


class _Table:
    """A file's rows under our field names, and the faults found in them."""

    def __init__(self, path: Path, layout: Layout, required: Sequence[str]) -> None:
        self.path, self.layout = path, layout
        self.faults: list[str] = []
        self._fields = {name: name for name in FIELDS if name not in layout.columns} | layout.fields()
        wanted = [layout.column(name) for name in FIELDS if name in required or layout.columns.get(name)]
        if "" in wanted:
            raise InputError(f"{', '.join(required)} must each have a column.")
        self._records = read_records(path, wanted, sheet=layout.sheet, encoding=layout.encoding)
        if not self._records:
            raise InputError(f"{path} holds no pairs.")
        found = dict.fromkeys(name for _, cells in self._records for name in cells)
        if missing := [name for name in wanted if folded(name) not in map(folded, found)]:
            raise no_such_columns(path, missing, found)

    def rows(self, used: Sequence[str]) -> Iterator[tuple[str, dict[str, Any]]]:
        """Each row's place and its cells that are not blank. Those of `used` are text."""
        places: dict[str, str] = {}
        for number, (place, cells) in enumerate(self._records, 1):
            row: dict[str, Any] = {}
            for column, cell in cells.items():
                name = self._fields.get(folded(column))
                if name is None:
                    row[f"file_{column}" if column in FIELDS else column] = cell
                elif name in used and not is_blank(cell):
                    if name in row:
                        self.fault(place, f"two columns give the {name}")
                    row[name] = self._text(place, name, cell)
            row.setdefault("id", f"{self.layout.id_prefix}-{number}")
            if places.setdefault(row["id"], place) != place:
                self.fault(place, f"the id {row['id']!r} is also that of {places[row['id']]}")
            relation = self.choice(place, "relation", row.get("relation"), RELATIONS)
            if relation and self.layout.relation not in (None, relation):
                self.fault(place, f"the relation is {relation}, but --relation says {self.layout.relation}")
            yield place, row | {"relation": relation or self.layout.relation or "equivalent"}

    def _text(self, place: str, name: str, cell: Any) -> str:
        text = str(cell)
        if isinstance(cell, list | dict | bytes) or _SURROGATE.search(text):
            self.fault(place, f"the {name} is not text: {text[:40]!a}")
        return text if name in TEXTS else text.strip()

    def choice(self, place: str, name: str, cell: str | None, choices: Sequence[Any]) -> Any:
        if cell is None or folded(cell) in choices:
            return cell and folded(cell)
        advice = f"if the column means something else, pass --column {name}="
        self.fault(place, f"the {name} {cell[:40]!r} is none of {', '.join(choices)}; {advice}")
        return None

    def fault(self, place: str, message: str) -> None:
        self.faults.append(f"{self.path}, {place}: {message}")

    def require_sound(self) -> None:
        if self.faults:
            raise InputError(_listed(self.faults))


def _listed(lines: Sequence[str]) -> str:
    more = [f"... and {len(lines) - FAULTS_SHOWN} more."] if len(lines) > FAULTS_SHOWN else []
    return "\n".join([*lines[:FAULTS_SHOWN], *more])


def read_pairs(path: Path, layout: Layout | None = None) -> list[Entry]:
    """Labels are not read. An empty text is reported and kept, so that its pair gets a verdict."""
    table, entries, notes = _Table(path, layout or Layout(), TEXTS), [], []
    for place, row in table.rows(Entry._fields):
        notes += [f"{path}, {place}: the {name} is empty" for name in TEXTS if name not in row]
        entries.append(Entry(*(row.get(name, "") for name in Entry._fields)))
    table.require_sound()
    if notes:
        log.warning("%s", _listed(notes))
    return entries


def read_cases(path: Path, layout: Layout | None = None) -> list[Case]:
    layout = layout or Layout()
    table, cases, notes = _Table(path, layout, (*TEXTS, "label")), [], []
    meanings: dict[str, str] = {name: name for name in LABELS}
    meanings |= {folded(value): label for value, label in layout.labels.items()}
    first: dict[tuple[Any, ...], tuple[str, str]] = {}
    unmapped: set[str] = set()
    for place, row in table.rows(FIELDS):
        row["dimension"] = table.choice(place, "dimension", row.get("dimension"), DIMENSIONS)
        if empty := [name for name in (*TEXTS, "label") if name not in row]:
            table.fault(place, f"the {' and the '.join(empty)} {'are' if empty[1:] else 'is'} empty")
        elif not (label := meanings.get(folded(row["label"]))):
            if (value := row["label"][:40]) not in unmapped:
                unmapped.add(value)
                advice = f"--label {value + '=kept'!r} or --label {value + '=broken'!r}"
                table.fault(place, f"is the label {value!r} kept or broken? Say which: {advice}")
        else:
            pair = (row["relation"], *(" ".join(row[name].split()) for name in TEXTS))
            earlier, its_label = first.setdefault(pair, (place, label))
            if its_label != label:
                table.fault(place, f"the pair is labelled {label}, but {its_label} in {earlier}")
            elif earlier != place:
                notes.append(f"{path}, {place}: repeats the pair of {earlier}, so it counts twice")
            try:
                cases.append(
                    Case.model_validate(to_jsonable_python(row | {"label": label}, inf_nan_mode="null"))
                )
                cases[-1].model_dump_json()
            except ValueError:
                table.fault(place, "a cell holds something that is neither text, a number nor a date")
    table.require_sound()
    if notes:
        log.warning("%s", _listed(notes))
    return cases
