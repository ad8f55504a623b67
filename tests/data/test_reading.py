import csv
import io
import json
from contextlib import suppress

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.data.cases import canonical
from harness.data.reading import Layout, read_cases, read_pairs
from harness.errors import InputError

HEADER = ["id", "reference", "rewrite", "label"]
ROWS = [["007", "NA", "1.10", "kept"], ["1.10", 'Say "né", then; go.', "=1+1\nTwo lines.", "broken"]]


def delimited(rows, mark=",", end="\r\n"):
    file = io.StringIO()
    csv.writer(file, delimiter=mark, lineterminator=end).writerows(rows)
    return file.getvalue()


def records(rows):
    return [dict(zip(HEADER, row, strict=True)) for row in rows]


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for r, row in enumerate(rows, 1):
            for c, value in enumerate(row, 1):
                value, form = value if isinstance(value, tuple) else (value, "General")
                cell = sheet.cell(r, c, value)
                cell.number_format, cell.data_type = form, "s" if isinstance(value, str) else "n"
    book.save(file)
    return file.getvalue()


def parquet(rows):
    file = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(records(rows)), file)
    return file.getvalue()


SAVERS = {
    "plain.csv": lambda rows: delimited([HEADER, *rows]).encode(),
    "excel.CSV": lambda rows: delimited(
        [["Pairs, May"], [], [" ID", "Reference ", "REWRITE", "Label", ""], *rows, [""] * 4], ";"
    ).encode("utf-8-sig"),
    "unicode.txt": lambda rows: delimited([HEADER, *rows], "\t").encode("utf-16"),
    "lines.jsonl": lambda rows: "\r\n\r\n".join(
        json.dumps(r, ensure_ascii=False) for r in records(rows)
    ).encode(),
    "list.json": lambda rows: json.dumps(records(rows), indent=2).encode("utf-8-sig"),
    "wrapped.json": lambda rows: json.dumps({"name": "x", "cases": records(rows)}).encode(),
    "book.xlsx": lambda rows: workbook(notes=[["Read me"]], pairs=[["Title"], [], HEADER, [], *rows]),
    "table.parquet": parquet,
}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def save(name, data):
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return folder / name

    return save


def cells(cases):
    return [[getattr(case, name) for name in HEADER] for case in cases]


@pytest.mark.parametrize("name", SAVERS)
def test_every_format_gives_the_text_as_typed_and_one_digest(saved, name):
    cases = read_cases(saved(name, SAVERS[name](ROWS)))
    assert cells(cases) == ROWS
    assert canonical(cases) == canonical(read_cases(saved("a.jsonl", SAVERS["lines.jsonl"](ROWS))))


TEXT = st.text(st.sampled_from("ab1.,;|\t\n\"' \\=é\u2028😀"), min_size=1, max_size=12).filter(str.strip)


@settings(derandomize=True, max_examples=120, deadline=None)
@given(st.lists(st.tuples(TEXT, TEXT), min_size=1, max_size=4), st.sampled_from(list(SAVERS)))
def test_any_text_survives_any_format(saved, pairs, name):
    rows = [[f"0{n}", *pair, "kept"] for n, pair in enumerate(pairs)]
    assert cells(read_cases(saved(name, SAVERS[name](rows)))) == rows


@settings(derandomize=True, max_examples=250, deadline=None)
@given(
    st.sampled_from(list(SAVERS)),
    st.floats(0, 1),
    st.integers(0, 9),
    st.binary(max_size=4) | st.sampled_from([b'"', b"[", b"\\ud800", b"\n", b"\0"]),
)
def test_a_damaged_file_gives_cases_or_a_message(saved, name, where, cut, noise):
    data = SAVERS[name](ROWS)
    at = int(where * len(data))
    with suppress(InputError):
        cases = read_cases(saved(name, data[:at] + noise + data[at + cut :]))
        assert canonical(cases).count(b"\n") == len(cases)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "a.csv",
            "reference,rewrite,label\na,b,1\nc,d,0",
            r"row 2: is the label '1' kept or broken\?.*\n.*row 3",
        ),
        (
            "a.csv",
            "id,reference,rewrite,label\nx,a,b,kept\n\nx,c,d,kept",
            "row 4: the id 'x' is also that of row 2",
        ),
        ("a.csv", "reference,rewrite,label\na,b,kept\na,b ,broken", "row 3: .* broken, but kept in row 2"),
        ("a.csv", "reference,rewrite,label\na, ,kept", "row 2: the rewrite is empty"),
        ("a.csv", "reference,rewrite,label\na,b, c,kept", "row 2: there are cells beyond"),
        ("a.csv", 'reference,rewrite,label\na,"b,kept\nc,d,kept', "line 2: the quotes do not match"),
        ("a.csv", "reference,rewrite,rewrite,label\na,b,c,kept", "row 2: two columns give the rewrite"),
        ("a.csv", "reference,rewrite,label,relation\na,b,kept,summary", "row 2: the relation 'summary'"),
        ("a.csv", "source;rewrite;label\na;b;kept", "no column 'reference'. It has: 'source', 'rewrite'"),
        ("a.csv", "reference,rewrite,label\né,b,kept".encode("cp1252"), "line 2: .* --encoding cp1252"),
        ("a.csv", "reference,rewrite,label\n", "holds no pairs"),
        (
            "a.jsonl",
            '{"reference":"a","rewrite":"b","label":"kept"}\n\n{"reference":}',
            "line 3: this is not JSON",
        ),
        (
            "a.jsonl",
            '{"reference":"a","rewrite":"b","label":"kept","label":"broken"}',
            "'label' is given twice",
        ),
        ("a.jsonl", '{"reference":["a"],"rewrite":"b","label":"kept"}', "line 1: the reference is not text"),
        ("a.jsonl", '{"reference":"a","rewrite":"b","label":"kept","x":"\\ud800"}', "line 1: a cell holds"),
        pytest.param("a.json", "[" * 100_000, "line 1", id="deep"),
        ("a.xlsx", "not a workbook", "not a readable workbook"),
        ("a.csv", "", "they are empty"),
        ("a.xls", "", "use csv, tsv, xlsx"),
    ],
)
def test_a_fault_is_reported_with_its_place(saved, name, text, message):
    with pytest.raises(InputError, match=message):
        read_cases(saved(name, text))


def test_columns_and_labels_are_mapped_and_the_rest_is_carried(saved):
    file = saved("a.csv", "Source Text,output,ok,label,note\né,b,1,x,07\nc,d,No,y,".encode("cp1252"))
    columns = {"reference": "source_text", "rewrite": "Output", "label": "ok"}
    cases = read_cases(file, Layout(columns=columns, labels={"1": "kept", "no": "broken"}, encoding="cp1252"))
    assert cells(cases) == [["pair-1", "é", "b", "kept"], ["pair-2", "c", "d", "broken"]]
    assert cases[0].model_extra == {"file_label": "x", "note": "07"}


def test_numbers_keep_the_spelling_that_their_owner_sees(saved):
    book = workbook(a=[HEADER, [(7, "000"), (1.1, "0.00"), (0.25, "0%"), "kept"]], b=[HEADER, *ROWS])
    with pytest.raises(InputError, match="--sheet"):
        read_cases(saved("a.xlsx", book))
    assert cells(read_cases(saved("a.xlsx", book), Layout(sheet="a"))) == [["007", "1.10", "25%", "kept"]]
    line = '{"id":7,"reference":1.10,"rewrite":"b","label":"kept"}'
    assert cells(read_cases(saved("a.jsonl", line))) == [["7", "1.10", "b", "kept"]]


def test_unquoted_tabs_keep_their_quotes(saved):
    [entry] = read_pairs(saved("a.tsv", 'reference\trewrite\n"Go," she said.\tA 5" nail\n'))
    assert entry[1:3] == ('"Go," she said.', 'A 5" nail')


def test_pairs_need_no_label_and_an_empty_text_stays(saved):
    entries = read_pairs(saved("a.csv", "reference,rewrite,label\na,,1"), Layout(relation="supported"))
    assert entries == [("pair-1", "a", "", "supported")]


def test_files_past_the_limits_are_refused(saved, monkeypatch):
    rows = [[str(n), "a" * 2000, "b", "kept"] for n in range(40)]
    monkeypatch.setattr("harness.data.files.MAX_BYTES", 20_000)
    for name in ("plain.csv", "table.parquet"):
        with pytest.raises(InputError, match="MB, which is the limit"):
            read_cases(saved(name, SAVERS[name](rows)))
    monkeypatch.setattr("harness.data.tables.MAX_ROWS", 5)
    with pytest.raises(InputError, match="more than 5 rows"):
        read_cases(saved("a.csv", "reference,rewrite,label\n" + "a,b,kept\n" * 40))


def test_a_mixed_file_is_frozen_one_relation_at_a_time(workspace, cli, saved):
    file = saved("a.csv", "reference,rewrite,label,relation\na,b,1,\nc,d,0,Supported")
    arguments = (
        "freeze",
        file,
        "--name",
        "mine",
        "--reason",
        "A test.",
        "--label",
        "1=kept",
        "--label",
        "0=broken",
    )
    refused = cli(*arguments)
    assert refused.returncode == 2
    assert "--only" in refused.stderr
    assert "Left out 1" in cli(*arguments, "--only", "supported").stdout
    assert cells(read_cases(workspace.root / "frozen/datasets/meaning/mine.jsonl")) == [
        ["mine-2", "c", "d", "broken"]
    ]
