"""The records of a table, in whichever format it was saved. No cell is reinterpreted."""

import csv
import io
import logging
import re
import warnings
import zipfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from harness.data.files import MAX_BYTES, read_bytes, read_text, within_limit
from harness.data.json_records import json_records
from harness.errors import InputError

log = logging.getLogger("harness")

MAX_ROWS = 500_000
HEADER_WITHIN = 20  # Rows.
DELIMITERS = ",;\t|"

Record = tuple[str, dict[str, Any]]  # Its place, such as "row 7", and its cells by column.
Grid = Sequence[Sequence[str]]


def folded(name: str) -> str:
    """A column's name or a label, whatever its case and spacing."""
    return " ".join(name.replace("_", " ").casefold().split())


def read_records(
    path: Path, wanted: Collection[str], *, sheet: str | None = None, encoding: str | None = None
) -> list[Record]:
    """Every record that is not blank. The header of a grid is the first row with all of `wanted`."""
    suffix = path.suffix.lower()
    if suffix in (".json", ".jsonl", ".ndjson"):
        records = json_records(path, read_text(path, encoding=encoding))
    elif suffix in (".csv", ".tsv", ".txt"):
        records = _grid_records(path, _delimited(path, read_text(path, encoding=encoding), wanted), wanted)
    elif suffix in (".xlsx", ".xlsm"):
        records = _grid_records(path, _sheet(path, wanted, sheet), wanted)
    elif suffix == ".parquet":
        records = _parquet_records(path)
    else:
        raise InputError(
            f"{path} is not a table that can be read: use csv, tsv, xlsx, json, jsonl or parquet."
        )
    return [record for record in _capped(records, path) if not all(map(is_blank, record[1].values()))]


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def no_such_columns(path: Path, missing: Iterable[str], found: Iterable[str]) -> InputError:
    return InputError(
        f"{path} has no column {' or '.join(map(repr, missing))}. It has: "
        f"{', '.join(repr(name[:40]) for name in islice(found, 30)) or 'none'}.\n"
        "Say which is which: --column reference=NAME --column rewrite=NAME --column label=NAME"
    )


def _capped(rows: Iterable[Any], path: Path) -> list[Any]:
    kept = list(islice(rows, MAX_ROWS + HEADER_WITHIN + 1))
    if len(kept) > MAX_ROWS + HEADER_WITHIN:
        raise InputError(f"{path} has more than {MAX_ROWS:,} rows, which is the limit. Split it.")
    return kept


def _header(grid: Grid, wanted: Collection[str]) -> int | None:
    names = set(map(folded, wanted))
    return next((n for n, row in enumerate(grid[:HEADER_WITHIN]) if names <= set(map(folded, row))), None)


def _grid_records(path: Path, grid: Grid, wanted: Collection[str]) -> Iterator[Record]:
    top = _header(grid, wanted)
    if top is None:
        filled = ([cell for cell in row if cell.strip()] for row in grid[:HEADER_WITHIN])
        if not (found := max(filled, key=len, default=[])):
            raise InputError(f"{path} has no header in its first {HEADER_WITHIN} rows: they are empty.")
        raise no_such_columns(path, [n for n in wanted if folded(n) not in map(folded, found)], found)
    if above := [str(n) for n, row in enumerate(grid[:top], 1) if not all(map(is_blank, row))]:
        log.warning("%s: the header is row %d; skipped row %s above it.", path, top + 1, ", ".join(above))
    header = [name.strip() for name in grid[top]]
    while not header[-1]:
        header.pop()
    # A repeated name must not hide the earlier column; `reading` refuses it where it matters.
    names: dict[str, None] = {}
    for number, name in enumerate(header, 1):
        names[f"{name} " if name in names else name or f"column {number}"] = None
        if len(names) < number:
            raise InputError(f"{path} has several columns named {name!r}. Rename them.")
    for number, row in enumerate(grid[top + 1 :], top + 2):
        if not all(map(is_blank, row[len(header) :])):
            raise InputError(
                f"{path}, row {number}: there are cells beyond the header's {len(header)} columns. "
                "Name the column, or put quotes around a text that holds the separator."
            )
        if [folded(cell) for cell in row[: len(header)]] == [folded(name) for name in header]:
            log.warning("%s: skipped row %d, which repeats the header.", path, number)
        else:
            yield (
                f"row {number}",
                {name: cell or None for name, cell in zip_longest(names, row[: len(names)])},
            )


def _delimited(path: Path, text: str, wanted: Collection[str]) -> Grid:
    """The separator is the one under which the header appears."""
    csv.field_size_limit(MAX_BYTES)
    lines = text.split("\n", HEADER_WITHIN)[:HEADER_WITHIN]
    tops = {
        mark: [next(csv.reader([line], delimiter=mark, skipinitialspace=True)) for line in lines]
        for mark in DELIMITERS
    }
    headed = [(top, mark) for mark, grid in tops.items() if (top := _header(grid, wanted)) is not None]
    if not headed:
        return max(tops.values(), key=lambda grid: sum(map(len, grid[:2])))
    top, mark = min(headed)
    # Programs write tab-separated text without quoting, so there a quote may be part of the text.
    quoted = mark != "\t" or not re.search(r'(?m)(?:^|\t)"(?:[^"\t\n]|"")*+"[^\t\n]', text)
    reader = csv.reader(
        io.StringIO(text),
        delimiter=mark,
        strict=True,
        skipinitialspace=f"{mark} " in lines[top],
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
    )

    def rows() -> Iterator[list[str]]:
        start = 1
        try:
            for row in reader:
                yield row
                start = reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"{path}, line {start}: the quotes do not match ({error}). "
                "Put quotes around the whole text, and double those inside it."
            ) from None

    return _capped(rows(), path)


def _shown(cell: Any) -> str:
    """A spreadsheet cell as its owner sees it: 7 in the format 000 is "007"."""
    value = cell.value
    if value is None or cell.data_type == "e":  # An error such as #N/A is no text.
        return ""
    if isinstance(value, str):
        from openpyxl.utils.escape import unescape

        return re.sub(r"\r+\n?", "\n", unescape(value))
    if cell.data_type == "n" and (form := re.fullmatch(r"(0+)(?:\.(0+))?(%?)", cell.number_format)):
        places = len(form[2] or "")
        width = len(form[1]) + places + bool(places)
        return f"{value * (100 if form[3] else 1):0{width}.{places}f}{form[3]}"
    return str(value).removesuffix(" 00:00:00")


def _sheet(path: Path, wanted: Collection[str], name: str | None) -> Grid:
    import openpyxl

    data, grids = io.BytesIO(read_bytes(path)), {}
    try:
        within_limit(sum(part.file_size for part in zipfile.ZipFile(data).infolist()), path)
        with warnings.catch_warnings(action="ignore"):  # They concern styles and extensions.
            for sheet in openpyxl.load_workbook(data, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # Some programs record too few rows.
                grids[sheet.title] = _capped((list(map(_shown, row)) for row in sheet.iter_rows()), path)
    except InputError:
        raise
    except Exception as error:  # A damaged workbook raises whatever its zip or XML reader does.
        raise InputError(f"{path} is not a readable workbook ({error}). Save it again as xlsx.") from None
    if name is not None:
        if name not in grids:
            raise InputError(f"{path} has no sheet {name!r}. Its sheets are: {', '.join(map(repr, grids))}")
        return grids[name]
    headed = [title for title, grid in grids.items() if _header(grid, wanted) is not None]
    if len(headed) > 1:
        raise InputError(f"{path} has pairs in {', '.join(map(repr, headed))}. Choose one: --sheet NAME")
    if headed and len(grids) > 1:
        log.warning("%s: reading the sheet %r, the only one with these columns.", path, headed[0])
    return grids[headed[0]] if headed else max(grids.values(), key=len, default=[])


def _parquet_records(path: Path) -> Iterator[Record]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    data, size, number = pa.BufferReader(read_bytes(path)), 0, 0
    try:
        for batch in pq.ParquetFile(data).iter_batches(batch_size=64):
            size += batch.nbytes
            within_limit(size, path)
            for row in batch.to_pylist():
                number += 1
                yield f"row {number}", {key: None if cell != cell else cell for key, cell in row.items()}
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(f"{path} is not a readable Parquet file ({error}).") from None
