import csv
import json
import sqlite3
import zlib
from contextlib import closing

import pytest

import harness
from harness.errors import InputError, RefusedError
from harness.meaning.verifier import Verifier
from harness.runs.checking import find_design

KEPT = "Guests must sign in.", "Guests have to sign in."
BROKEN = "Order at least 40 crates.", "Order about 40 crates."

pytestmark = pytest.mark.usefixtures("small")


@pytest.mark.parametrize(
    ("pair", "code", "verdict"), [(KEPT, 0, "accept"), (BROKEN, 1, "reject"), (("Go.", " "), 3, "abstain")]
)
def test_the_exit_code_is_the_verdict(command, pair, code, verdict):
    found, output = command("check", "--reference", pair[0], "--rewrite", pair[1], "--json")
    assert (found, json.loads(output)["verdict"]) == (code, verdict)
    assert bool(harness.check(*pair)) == (verdict == "accept")


def test_two_files_are_shown_with_the_change_marked_and_placed(command, tmp_path):
    for name, text in zip("ab", BROKEN, strict=True):
        (tmp_path / name).write_bytes(f"Stock\r\n\r\n{text}\r\n".encode("utf-16"))
    code, output = command("check", tmp_path / "a", tmp_path / "b")
    assert code == 1
    assert "Order [[at least 40]] crates." in output
    assert "Order [[about 40]] crates." in output
    assert 'value: "at least 40" became "about 40" (reference line 3, rewrite line 3)' in output


def test_control_characters_and_markup_are_printed_as_text(command):
    tail = " [red]x[/bold] :smile: \x1b[2J\u202e\r\naccept"
    _, output = command("check", "--reference", BROKEN[0] + tail, "--rewrite", BROKEN[1] + tail)
    assert r"[red]x[/bold] :smile: \x1b[2J\u202e\r accept" in output
    assert all(line.isprintable() for line in output.split("\n"))


def test_a_table_gives_a_line_for_each_row_and_no_formula(command, tmp_path):
    rows = [["id", "source", "rewrite"], ["007", *KEPT], ["=1+1", *BROKEN], ["c", "@SUM(A1)", ""]]
    table = tmp_path / "pairs.csv"
    table.write_text("\n".join(map(";".join, rows)))
    arguments = "check", table, "--column", "reference=source", "--out"
    assert command(*arguments, tmp_path / "out.jsonl") == (0, "3 checked: 1 accept, 1 abstain, 1 reject.\n")
    lines = list(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines()))
    assert [(line["id"], line["verdict"]) for line in lines] == [
        ("007", "accept"),
        ("=1+1", "reject"),
        ("c", "abstain"),
    ]
    assert command(*arguments, tmp_path / "out.json", "--require-pass")[0] == 1
    assert json.loads((tmp_path / "out.json").read_text()) == lines
    command(*arguments, tmp_path / "out.csv")
    saved = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert (saved[1]["id"], saved[2]["reference"]) == ("'=1+1", "'@SUM(A1)")
    assert command(*arguments, table) == (2, f"--out would overwrite the input, {table}.")


def test_with_no_workspace_the_shipped_design_answers(cli, tmp_path):
    done = cli("check", "--design", "C3", "--reference", BROKEN[0], "--rewrite", BROKEN[1], cwd=tmp_path)
    assert (done.returncode, list(tmp_path.iterdir())) == (1, [])
    assert 'value: "at least 40" became "about 40"' in done.stdout


def test_a_loaded_verifier_is_kept_but_its_pins_are_checked_again(workspace, monkeypatch):
    harness.check(KEPT[0], KEPT[0], design="tiny")
    monkeypatch.setattr(Verifier, "__init__", None)
    assert harness.check(KEPT[0], KEPT[0], design="tiny")
    with (workspace.root / "frozen/lexicons/english-1.toml").open("a") as file:
        file.write("\n")
    with pytest.raises(RefusedError, match="not the file that was pinned"):
        harness.check(*KEPT, design="tiny")


def test_bad_arguments_are_named():
    with pytest.raises(InputError, match=r"tiny2.*C2v2"):
        find_design("nope")
    with pytest.raises(InputError, match="not NoneType"):
        harness.check("Go.", None)
    with pytest.raises(InputError, match="no relation"):
        harness.check(*KEPT, relation="summary")


def test_the_cache_holds_no_word_of_the_texts(own_cache):
    pair = "The zeppelin carries marmalade.", "Marmalade is carried by the zeppelin."
    assert harness.check(*pair) == harness.check(*pair) == harness.check(*pair, cache=False)
    with closing(sqlite3.connect(own_cache / "inference.sqlite")) as db:
        values = [zlib.decompress(value[8:]) for (value,) in db.execute("SELECT value FROM results")]
    assert values
    assert b"zeppelin" not in b"".join([*values, (own_cache / "inference.sqlite").read_bytes()])


def test_the_assertion_fails_with_the_marked_texts():
    harness.assert_kept(*KEPT)
    with pytest.raises(AssertionError, match=r"Order \[\[about 40\]\] crates"):
        harness.assert_kept(*BROKEN)
    with pytest.raises(AssertionError, match="abstain"):
        harness.assert_kept("Go.", "")


def test_the_scorer_runs_in_mlflow(tmp_path, monkeypatch):
    import mlflow

    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path / 'mlflow.db'}")
    mlflow.set_experiment(experiment_id=mlflow.create_experiment("own", tmp_path.as_uri()))
    data = [{"inputs": {"text": reference}, "outputs": rewrite} for reference, rewrite in (KEPT, BROKEN)]
    result = mlflow.genai.evaluate(data=data, scorers=[harness.mlflow_scorer(reference="text")])
    assert result.metrics["meaning_kept/mean"] == 0.5
    assert "about 40" in str(result.result_df["assessments"].tolist())
