"""Keeping users' text inert in spreadsheets and pages."""

import base64
import hashlib
import re

_FORMULA = re.compile(r"^(?=\s*[=+\-@＝＋－＠]|[\t\r])(?![+-]?[\d.]+%?\Z)")


def inert_cell(cell: str) -> str:
    """A cell that a spreadsheet would run as a formula gets an apostrophe before it."""
    return _FORMULA.sub("'", cell)


def page_policy(script: str, style: str) -> str:
    """A Content-Security-Policy that allows this script and this style, and no request."""

    def allow(source: str) -> str:
        return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"

    sources = f"img-src data:; script-src {allow(script)}; style-src {allow(style)}"
    return f"default-src 'none'; base-uri 'none'; {sources}"
