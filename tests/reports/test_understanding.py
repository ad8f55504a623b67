"""`harness runs`, `harness compare` and the error-analysis notebook."""

import json

import pytest
from typer.testing import CliRunner

from harness.cli.app import app
from harness.errors import InputError
from harness.reports.analysis import Analysis
from harness.runs.notebooks import execute_notebook


def harness(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


def objects(*arguments):
    return [json.loads(line) for line in harness(*arguments, "--json").splitlines()]


def test_runs_lists_filters_and_flags(lab):
    lab.workspace.published.copy(lab.workspace.run("run-000"))
    lab.run("good", "theirs", accepts=7)
    lines = {line.split()[0]: line for line in harness("runs").splitlines() if line.startswith("run-")}
    assert len(lines) == 9 and "published" in lines["run-000"] and "drift" in lines["run-008"]
    assert lines["run-002"].split()[1:5] == ["good", "seen", "0.0%", "0.95%"]
    (row,) = objects("runs", "--design", "good", "--dataset", "hidden")
    assert (row["run_id"], row["passed"], row["metrics"]["kept_accepted"]) == ("run-005", True, 0.9)
    with pytest.raises(InputError, match="tiny, tiny2, good"):
        harness("runs", "--design", "god")


def test_runs_with_none_says_what_to_do(workspace):
    assert "harness ladder" in harness("runs")
    assert objects("runs") == []


def test_compare_pairs_two_designs_on_each_dataset_apart(lab):
    found = {row["dataset"]: row["tests"] for row in objects("compare", "tiny", "good")}
    assert list(found) == ["seen", "hidden"]
    seen, hidden = found["seen"], found["hidden"]
    assert seen["false_accepts"]["fixed_ids"] == [f"seen-{n:04}" for n in range(1, 200, 2)]
    assert (seen["kept_accepted"]["broke"], seen["kept_accepted"]["difference"]) == (40, -0.1)
    assert (hidden["false_accepts"]["fixed"], hidden["false_accepts"]["fixed_ids"]) == (100, [])
    (turned,) = objects("compare", "run-002", "tiny")
    assert (turned["dataset"], turned["tests"]["false_accepts"]["broke"]) == ("seen", 100)


def test_compare_quotes_only_what_may_be_quoted(lab):
    text = harness("compare", "tiny2", "good", "--limit", "2")
    assert "seen-0001 (broken): accept -> reject" in text and lab.hostile in text
    assert "seen-0005" not in text
    assert "hidden is blind" in text and "hidden-" not in text
    assert "theirs-0011" in text and "theirs-text" not in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("run-000", "run-003"), "no runs on the same cases"),
        (("tiny", "good", "--dataset", "theirs"), "tiny has run on hidden, seen"),
        (("tiny", "nope"), "These have run: tiny, tiny2, good"),
    ],
)
def test_compare_refuses_what_cannot_be_paired(lab, arguments, message):
    with pytest.raises(InputError, match=message):
        harness("compare", *arguments)


def test_analysis_counts_and_marks(climbed):
    analysis = Analysis(climbed.workspace, design="tiny2")
    assert analysis.run.entry.dataset == "seen"  # Its later runs are on blind and outside data.
    assert analysis.by_dimension().loc["kept"].to_dict() == {"accept": 398, "abstain": 0, "reject": 2}
    assert analysis.by_dimension()["accept"].drop("kept").sum() == 94
    assert analysis.by_check().loc["value.number", "break caught"] == 306
    assert "😀 <mark>marked</mark> seen-text 0" in analysis.show("false reject").data
    roles = analysis.show("false accept", dimension="role", limit=3).data
    assert "3 of 14 cases" in roles and roles.count("false accept · role") == 3
    with pytest.raises(InputError, match="polarity"):
        analysis.show("false accept", dimension="colour")


def test_analysis_of_a_blind_run_gives_counts_alone(climbed):
    analysis = Analysis(climbed.workspace, design="tiny", dataset="hidden")
    assert analysis.by_dimension()["accept"].drop("kept").sum() == 100
    assert "hidden is blind" in str(analysis) and "hidden-" not in analysis.show("false accept").data


def test_the_error_notebook_runs(climbed):
    notebook = json.loads(execute_notebook(climbed.workspace, "errors", {"design": "tiny2"}))
    outputs = [output.get("data", {}) for cell in notebook["cells"] for output in cell.get("outputs", [])]
    shown = "".join("".join(data.get("text/html", [])) for data in outputs)
    assert "<mark>marked</mark>" in shown and "&lt;img src=x" in shown and "<img src=x" not in shown
