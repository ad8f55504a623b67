"""A paper as HTML and PDF, and its tables as CSV and LaTeX. In each of them, text stays text."""

import base64
import json
import re
from collections.abc import Sequence
from importlib.resources import files

import pandas as pd
import typst
from jinja2 import Environment, FunctionLoader, StrictUndefined

from harness.reports.cases import Marked
from harness.reports.escaping import inert_cell, page_policy
from harness.reports.paper import Paper, Table


def html(paper: Paper) -> bytes:
    """The page's policy lets it run its own script and style, and load nothing."""
    script, style = _asset("cases.js"), _asset("report.css") + _asset("examples.css")
    policy = page_policy(script, style)
    return _render("report.html", paper=paper, script=script, style=style, policy=policy).encode()


def examples_html(cases: Sequence[Marked]) -> str:
    """Cases as the report shows them, for a notebook."""
    paper = Paper(title="", subtitle="", date="")
    paper.examples(cases)
    shown = "".join(_render("example.html", block=block) for block in paper.blocks)
    return f"<style>{_asset('examples.css')}</style>{shown}"


def pdf(paper: Paper) -> bytes:
    """The template is fixed and the paper reaches it as JSON, so nothing in the paper is read as markup."""
    blocks = [block for block in paper.blocks if block["kind"] != "browser"]
    content = {"title": paper.title, "subtitle": paper.subtitle, "date": paper.date, "blocks": blocks}
    inputs = {"paper": json.dumps(content)}
    return typst.compile(
        _asset("report.typ").encode(), sys_inputs=inputs, timestamp=0, ignore_system_fonts=True
    )


def csv(frame: pd.DataFrame) -> bytes:
    def inert(cell: object) -> object:
        return inert_cell(cell) if isinstance(cell, str) else cell

    return frame.map(inert).rename(columns=inert).to_csv(index=False, lineterminator="\n").encode()


def latex(table: Table) -> bytes:
    """A booktabs `tabular`, to be placed and captioned by the document that takes it in."""
    layout = "".join({"number": "r", "text": "p{0.3\\linewidth}"}.get(kind, "l") for _, kind in table.columns)
    cells = frame_of(table).map(lambda text: " ".join(text.split()))
    source = cells.to_latex(index=False, escape=True, column_format=layout)
    return re.sub(
        r"(?m)^([\[*])", r"{\1}", source
    ).encode()  # They would be options of the line break before.


def frame_of(table: Table) -> pd.DataFrame:
    return pd.DataFrame(list(table.rows), columns=[title for title, _ in table.columns], dtype=object)


def _render(template: str, **values: object) -> str:
    environment = Environment(
        loader=FunctionLoader(_asset),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    environment.filters["base64"] = lambda text: base64.b64encode(text.encode()).decode()
    return environment.get_template(template).render(values)


def _asset(name: str) -> str:
    return (files("harness.reports") / "paper_assets" / name).read_text(encoding="utf-8")
