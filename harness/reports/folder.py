"""The files of a report, written to a folder."""

import re
from pathlib import Path

import pandas as pd

from harness.reports import formats
from harness.reports.evidence import Evidence
from harness.reports.paper import Paper
from harness.trust.digests import sha256
from harness.trust.files import write_atomically

HTML, PDF, MANIFEST = "report.html", "report.pdf", "report.sha256"


def write_report(paper: Paper, evidence: Evidence, folder: Path) -> list[str]:
    """Write every file and a manifest for `sha256sum -c`, and return their names.

    A figure or table of an earlier report is removed if this one lacks it and nobody has edited it.
    """
    files = {HTML: formats.html(paper), PDF: formats.pdf(paper)}
    for name, drawing in paper.figures.items():
        files |= {f"figures/{name}.svg": drawing.svg, f"figures/{name}.pdf": drawing.pdf}
    for table in paper.tables:
        stem = "tables/" + re.sub(r"[^\w@-]", "_", table.name)
        files |= {f"{stem}.csv": formats.csv(formats.frame_of(table)), f"{stem}.tex": formats.latex(table)}
    files["tables/metrics.csv"] = formats.csv(_metrics(evidence))
    manifest = folder / MANIFEST
    earlier = manifest.read_bytes().splitlines(keepends=True) if manifest.exists() else []
    for file in (*folder.glob("figures/*.*"), *folder.glob("tables/*.*")):
        name = file.relative_to(folder).as_posix()
        if name not in files and file.is_file() and _line(name, file.read_bytes()) in earlier:
            file.unlink()
    files[MANIFEST] = b"".join(_line(name, data) for name, data in sorted(files.items()))
    for name, data in files.items():
        write_atomically(folder / name, data)
    return list(files)


def _line(name: str, data: bytes) -> bytes:
    return f"{sha256(data)}  {name}\n".encode()


def _metrics(evidence: Evidence) -> pd.DataFrame:
    """Every figure of every reported run, unrounded, one to a row."""
    rows = [
        (sheet.study.name, sheet.stem, evidence.label(run), run.id, metric, repr(value))
        for sheet in evidence.sheets
        for run in sheet.runs.values()
        for metric, value in run.record.metrics.items()
        if value is not None
    ]
    return pd.DataFrame(rows, columns=["study", "dataset", "design", "run_id", "metric", "value"])
