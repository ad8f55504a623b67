"""The files of a report."""

import csv
import re
import shutil
import subprocess

import pandas as pd
import pytest

from harness.reports import formats
from harness.reports.evidence import Evidence
from harness.reports.folder import write_report
from harness.reports.paper import MOST_ROWS, Paper, Table
from harness.trust.digests import sha256


def contents(folder):
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*.*")}


def test_published_records_alone_give_the_same_bytes_through_the_notebook(lab, rendered, cli, monkeypatch):
    """In another process and folder, with other matplotlib settings, and with torch out of reach."""
    for run in lab.workspace.runs():
        lab.workspace.published.copy(run)
    for folder in ("experiments/runs", "frozen/outside"):
        shutil.rmtree(lab.root / folder)
    (lab.root / "matplotlibrc").write_text("font.family: serif\nlines.linewidth: 9\n")
    (lab.root / "torch.py").write_text("raise SystemError('A report loads no model.')\n")
    monkeypatch.setenv("PYTHONPATH", str(lab.root))
    done = cli("report")
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines()[:2] == ["reports/report.html", "reports/report.pdf"]
    made, expected = contents(lab.root / "reports"), contents(rendered)
    assert made.keys() == expected.keys()
    assert [name for name in made if made[name] != expected[name]] == []


def test_each_figure_and_table_comes_in_both_forms_and_the_manifest_holds(rendered):
    files = contents(rendered)
    for name in ("false-accepts", "risk-against-coverage", "dimensions", "stricter-thresholds"):
        assert b"<svg" in files[f"figures/{name}.svg"] and files[f"figures/{name}.pdf"].startswith(b"%PDF")
    assert rb"94/400 = 23.5\%" in files["tables/meaning-results-seen.tex"]
    assert b"tiny2,94/400 = 23.5%" in files["tables/meaning-results-seen.csv"]
    assert b"meaning,seen,tiny2,run-001,false_accept_rate,0.235\n" in files["tables/metrics.csv"]
    manifest = dict(line.split()[::-1] for line in files.pop("report.sha256").decode().splitlines())
    assert manifest == {name: sha256(data) for name, data in files.items()}


def test_users_text_stays_text(rendered, climbed):
    page = (rendered / "report.html").read_text()
    assert "&lt;img src=x" in page and "<img src=x" not in page and "<script>window" not in page
    assert not re.search(r'(?:src|href)="(?!data:|#)', page)
    with (rendered / "tables/meaning-by-domain-seen.csv").open() as file:
        assert list(csv.reader(file))[1][0] == f"'=SUM(A1) {climbed.hostile}"
    latex = (rendered / "tables/meaning-by-domain-seen.tex").read_text()
    assert r"\textbackslash input\{a\}" in latex and "\n{[}plain]" in latex


def test_a_negative_number_is_no_formula():
    frame = pd.DataFrame({"@a": ["-1.5", "-2%", "-1+2", " =1", "\tx", "a=1"]})
    assert formats.csv(frame).decode().split("\n")[:-1] == [
        "'@a",
        "-1.5",
        "-2%",
        "'-1+2",
        "' =1",
        "'\tx",
        "a=1",
    ]


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
def test_the_pdf_has_the_same_prose_with_markup_left_as_typed(rendered, climbed):
    command = ["pdftotext", "-raw", rendered / "report.pdf", "-"]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert climbed.paper().blocks[0]["headline"] in text
    assert '#panic("no")' in text and "seen-text" in text
    assert "hidden-text" not in text and "theirs-text" not in text


def test_a_single_run_makes_a_report_and_replaces_a_larger_one(new_lab, rendered, tmp_path):
    lab, folder = new_lab(), shutil.copytree(rendered, tmp_path / "reports")
    (folder / "tables/mine.csv").write_text("mine")
    (folder / "tables/meaning-results-hidden.tex").write_text("edited")
    lab.freeze("one", 1)  # A kept case alone, so every false-accept figure is undefined.
    lab.run("tiny", "one")
    lab.report(folder)
    page = (folder / "report.html").read_text()
    assert "tiny does not pass the gates." in page and "had no broken rewrite to judge" in page
    assert not (folder / "tables/meaning-results-hidden.csv").exists()
    assert not (folder / "figures/false-accepts.svg").exists()
    assert (folder / "tables/mine.csv").read_text() == "mine"
    assert (folder / "tables/meaning-results-hidden.tex").read_text() == "edited"


def test_with_no_runs_it_says_what_to_do(workspace, cli):
    done = cli("report")
    assert done.returncode == 2 and "harness ladder" in done.stderr
    assert not (workspace.root / "reports").exists()


def test_a_long_table_is_cut_on_the_page_and_whole_in_its_file(climbed, tmp_path):
    paper = Paper("Title", "Subtitle", "2027-01-01")
    paper.table(Table("long", "Rows.", [("n", "name")], [[f"row{n}"] for n in range(MOST_ROWS + 1)]))
    write_report(paper, Evidence(climbed.workspace), tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert "tables/long.csv has all" in page and f"row{MOST_ROWS}" not in page
    assert f"row{MOST_ROWS}" in (tmp_path / "tables/long.csv").read_text()
