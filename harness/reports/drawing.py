"""A figure as SVG and PDF, in one style, and the same bytes every time."""

import io
from collections.abc import Callable
from dataclasses import dataclass

import matplotlib.style
from matplotlib.figure import Figure

WIDTH = 6.7  # Inches: the width of the PDF's text, so that type is set at its true size.
_STYLE = {
    "font.size": 7.5,
    "axes.titlesize": 8,
    "axes.titleweight": "bold",
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts.
    "svg.hashsalt": "harness",
    "text.parse_math": False,  # A dollar sign in a user's name for something is a dollar sign.
}


@dataclass(frozen=True)
class Drawing:
    svg: bytes
    pdf: bytes


def draw(make: Callable[[], Figure]) -> Drawing:
    """The user's own matplotlib settings are set aside, and so are a notebook's."""
    svg, pdf = io.BytesIO(), io.BytesIO()
    with matplotlib.style.context(["default", _STYLE]):
        figure = make()
        figure.set_size_inches(figure.get_size_inches() * WIDTH / figure.get_figwidth())
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
        figure.set_layout_engine("none")  # It is laid out now, and doing so again would double the time.
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None, "Creator": None, "Producer": None})
    return Drawing(svg.getvalue(), pdf.getvalue())
