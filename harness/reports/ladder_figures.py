"""Figures of many designs: a panel for each dataset, as datasets are never pooled."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import NullLocator, PercentFormatter

from harness.data.vocabulary import DIMENSIONS
from harness.reports.drawing import WIDTH
from harness.reports.run_figures import BLUE, GREY, VERMILION
from harness.reports.wording import percent
from harness.runs.record import Record
from harness.stats.rates import rate
from harness.study import Row

_INK = "#333333"
_RISK_TICKS = {0: "0", 0.01: "1%", 0.03: "3%", 0.1: "10%", 0.3: "30%", 1: "100%"}
# Linear up to the gate's neighbourhood and logarithmic above it, so that both 0 and 50% can be read.
_RISK_SCALE = {"value": "symlog", "linthresh": 0.01, "linscale": 0.55}


@dataclass(frozen=True)
class Panel:
    """One dataset's records, by the design's label."""

    title: str
    records: Mapping[str, Record]
    limits: Mapping[str, float]  # Of the gates, by metric.
    leader: str | None


def forest(panels: Sequence[Panel]) -> Figure:
    figure, grid = _stacked(panels)
    for axes, panel in grid:
        axes.set_xscale(**_RISK_SCALE)
        axes.set_xticks(list(_RISK_TICKS), list(_RISK_TICKS.values()))
        axes.xaxis.set_minor_locator(NullLocator())
        axes.set_xlim(-0.0008, 1)
        axes.grid(axis="x", color="#E8E8E8", linewidth=0.5)
        if "false_accept_upper" in panel.limits:
            axes.axvline(panel.limits["false_accept_upper"], color=VERMILION, linestyle="--", linewidth=0.9)
        for place, (label, record) in enumerate(panel.records.items()):
            metrics, colour = record.metrics, BLUE if label == panel.leader else _INK
            ends = [metrics["false_accept_lower"], metrics["false_accept_upper"]]
            axes.plot(ends, [place, place], color=colour, linewidth=1.1, solid_capstyle="butt")
            _dot(axes, metrics["false_accept_rate"], place, colour, filled=record.passed)
        _name_rates(axes, panel)
    figure.supxlabel("false accepts", fontsize=7.5)
    return figure


def heat_map(panels: Sequence[Panel]) -> Figure:
    figure, grid = _stacked(panels)
    shade = PowerNorm(0.5, 0, 1)
    for axes, panel in grid:
        parts = [record.breakdowns["dimension"] for record in panel.records.values()]
        names = [name for name in DIMENSIONS if parts[0].get(name, {}).get("n_broken")]
        rates = np.array([[part[name]["false_accept_rate"] for name in names] for part in parts])
        edges = (np.arange(count + 1) - 0.5 for count in rates.shape[::-1])
        axes.pcolormesh(*edges, rates, cmap="Blues", norm=shade, edgecolor="white", linewidth=0.6)
        for (row, column), value in np.ndenumerate(rates):
            count, ink = parts[row][names[column]]["false_accepts"], "white" if value > 0.4 else "black"
            axes.text(column, row, count, ha="center", va="center", color=ink, fontsize=6.5, in_layout=False)
        axes.set_xticks(range(len(names)), [f"{n}\nof {parts[0][n]['n_broken']}" for n in names], fontsize=6)
        axes.set_xlim(-0.5, len(names) - 0.5)
        axes.xaxis.tick_top()
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    return figure


def risk_against_coverage(panels: Sequence[Panel]) -> Figure:
    columns = min(len(panels), 2 if len(panels) == 4 else 3)
    rows = math.ceil(len(panels) / columns)
    figure = Figure(figsize=(WIDTH, 0.4 + 1.85 * rows), layout="constrained")
    grid = [figure.add_subplot(rows, columns, place + 1) for place in range(len(panels))]
    points = []
    for axes, panel in zip(grid, panels, strict=True):
        spots = {n: (r.metrics["coverage"], r.metrics["false_accept_rate"]) for n, r in panel.records.items()}
        least = min(0.7, *(coverage or 0 for coverage, _ in spots.values()))
        _risk_axes(axes, panel, left=math.floor(least * 10 - 0.3) / 10)
        for label, spot in spots.items():
            _dot(axes, *spot, BLUE if label == panel.leader else _INK, filled=panel.records[label].passed)
        points.append(spots)
    figure.supxlabel("coverage: cases accepted or rejected", fontsize=7.5)
    figure.supylabel("false accepts", fontsize=7.5)
    figure.get_layout_engine().execute(figure)
    for axes, spots in zip(grid, points, strict=True):
        _name_points(axes, spots)
    return figure


def stricter_thresholds(panel: Panel, outcomes: Mapping[str, Sequence[Row]], *, confidence: float) -> Figure:
    figure = Figure(figsize=(WIDTH, 2.4), layout="constrained")
    axes = figure.subplots()
    _risk_axes(axes, panel, left=0)
    if {"kept_accepted", "false_accept_upper"} <= panel.limits.keys():
        least, most = panel.limits["kept_accepted"], panel.limits["false_accept_upper"]
        axes.add_patch(Rectangle((least, 0), 1 - least, most, color=GREY, alpha=0.35, linewidth=0))
    for label, rows in outcomes.items():
        leads = label == panel.leader
        style = {"color": BLUE if leads else _INK, "linestyle": "-" if leads else ":"}
        curve = tightened(rows, confidence=confidence)
        axes.plot(*zip(*curve, strict=True), label=label, linewidth=1.2, **style)
        _dot(axes, *curve[-1], style["color"], filled=panel.records[label].passed)
    axes.set(xlabel="kept accepted", ylabel="false accepts, upper bound", xticks=np.linspace(0, 1, 11))
    axes.legend(loc="upper left")
    return figure


def tightened(outcomes: Sequence[Row], *, confidence: float) -> list[tuple[float, float | None]]:
    """Kept accepted and the false-accept bound, as the least support for an accept comes down.

    An accept that asked no model stands at every threshold.
    """
    totals = {label: sum(o["label"] == label for o in outcomes) for label in ("kept", "broken")}
    accepts = [
        (-2 if o["support"] is None else -o["support"], o["label"])
        for o in outcomes
        if o["verdict"] == "accept"
    ]
    counts, curve = dict.fromkeys(totals, 0), []
    for _, tied in groupby(sorted(accepts), key=lambda accept: accept[0]):
        for _, label in tied:
            counts[label] += 1
        curve.append((counts["kept"] / totals["kept"], counts["broken"]))
    bounds = {n: rate(n, totals["broken"], confidence=confidence).upper for n in range(counts["broken"] + 1)}
    return [(kept, bounds[accepted]) for kept, accepted in curve or [(0, 0)]]


def _stacked(panels: Sequence[Panel]) -> tuple[Figure, list[tuple[Axes, Panel]]]:
    """Two panels abreast, with a line for each design. Panels of a like height go together."""
    panels = sorted(panels, key=lambda panel: -len(panel.records))
    columns = min(2, len(panels))
    heights = [len(panel.records) + 0.2 for panel in panels[::columns]]
    figure = Figure(figsize=(WIDTH, 0.3 + 0.56 * len(heights) + 0.135 * sum(heights)), layout="constrained")
    figure.get_layout_engine().set(wspace=0.06, h_pad=0.07)
    grid = figure.add_gridspec(len(heights), columns, height_ratios=heights)
    placed = [(figure.add_subplot(grid[place]), panel) for place, panel in enumerate(panels)]
    for place, (axes, panel) in enumerate(placed):
        _name_rows(axes, panel)
        axes.set_ylim(heights[place // columns] - 0.6, -0.6)
    return figure, placed


def _name_rows(axes: Axes, panel: Panel) -> None:
    axes.set_title(panel.title, loc="left")
    axes.set_yticks(range(len(panel.records)), [_short(label) for label in panel.records])
    axes.tick_params(axis="y", length=0)
    for label, text in zip(panel.records, axes.get_yticklabels(), strict=True):
        text.set_fontweight("bold" if label == panel.leader else "normal")


def _name_rates(axes: Axes, panel: Panel) -> None:
    """Few false accepts mean little without these, so they stand to the right of each row."""
    for offset, metric, title in ((32, "kept_accepted", "kept\naccepted"), (67, "coverage", "coverage")):
        style = {"textcoords": "offset points", "ha": "right", "color": "#444444"}
        axes.annotate(title, (1, 1), (offset, 1), "axes fraction", va="bottom", fontsize=6, **style)
        for place, record in enumerate(panel.records.values()):
            value, where = percent(record.metrics[metric]), ("axes fraction", "data")
            axes.annotate(
                value, (1, place), (offset, 0), where, va="center", fontsize=6.5, in_layout=False, **style
            )


def _risk_axes(axes: Axes, panel: Panel, *, left: float) -> None:
    axes.set_title(panel.title, loc="left")
    axes.set_yscale(**_RISK_SCALE)
    axes.set_yticks(list(_RISK_TICKS), list(_RISK_TICKS.values()))
    axes.yaxis.set_minor_locator(NullLocator())
    axes.set(ylim=(-0.0012, 1), xlim=(left, 1 + (1 - left) * 0.04))
    axes.locator_params(axis="x", nbins=6, steps=[1, 2, 10])
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    if "false_accept_upper" in panel.limits:
        axes.axhline(panel.limits["false_accept_upper"], color=VERMILION, linestyle="--", linewidth=0.9)


def _dot(axes: Axes, x: float | None, y: float | None, colour: str, *, filled: bool) -> None:
    axes.plot(x, y, "o", color=colour, mfc=colour if filled else "white", markersize=3.8, mew=0.9, zorder=3)


def _name_points(axes: Axes, spots: Mapping[str, tuple[float | None, float | None]]) -> None:
    """Each name goes to the nearest free place around its point. Points that crowd share a name."""
    names: dict[tuple[int, ...], list[str]] = {}
    points = 72 / axes.figure.dpi
    for label, spot in spots.items():
        place = axes.transData.transform(spot) * points
        near = next((p for p in names if math.dist(p, place) < 7), tuple(map(round, place)))
        names.setdefault(near, []).append(label)
    left, bottom, right, top = axes.bbox.extents * points
    # The centre and half the size of each box.
    taken: list[tuple[float, ...]] = [(x, y, 2.5, 2.5) for x, y in names]
    for (x, y), labels in names.items():
        text = _short(", ".join(labels) if len(labels) < 4 else f"{labels[0]} +{len(labels) - 1}")
        half = 2.1 * len(text) + 1
        offsets = [
            (side * (half + gap), dy) for gap in (3, 12, 24) for dy in (0, 7, -7, 14, -14) for side in (-1, 1)
        ]
        free = [
            (dx, dy)
            for dx, dy in offsets
            if left < x + dx - half and x + dx + half < right + 6 and bottom + 3 < y + dy < top
            if all(abs(x + dx - a) >= half + w or abs(y + dy - b) >= 3.5 + h for a, b, w, h in taken)
        ]
        dx, dy = (free or offsets)[0]
        taken.append((x + dx, y + dy, half, 3.5))
        line = {"arrowstyle": "-", "color": GREY, "linewidth": 0.5, "shrinkA": 0, "shrinkB": 2}
        axes.annotate(
            text,
            spots[labels[0]],
            (dx, dy),
            textcoords="offset points",
            ha="center",
            va="center",
            fontsize=6.5,
            arrowprops=line if abs(dy) > 7 or abs(dx) > half + 3 else None,
            bbox={"pad": 0.3, "color": "none"},
            in_layout=False,
        )


def _short(label: str) -> str:
    return label if len(label) <= 20 else f"{label[:11]}…{label[-8:]}"
