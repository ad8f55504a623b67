"""Figures of a stability run, from its outcomes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from harness.conservation.outcomes import scored
from harness.conservation.settings import CONDITIONS
from harness.reports.run_figures import BLUE, GREY, VERMILION
from harness.study import Row

STYLES: dict[str, dict[str, Any]] = {
    "baseline": {"color": VERMILION, "marker": "o"},
    "compression": {"color": "#E69F00", "marker": "v"},
    "gate": {"color": "#009E73", "marker": "s"},
    "verified": {"color": BLUE, "marker": "D"},
}


def _means(outcomes: Sequence[Row], condition: str, test: str, name: str, steps: int) -> Any:
    """For each step, the mean over trials. Where all ended in an error there is a gap."""
    rows = [[score[name] for score in trial["scores"]] for trial in scored(outcomes, condition, test)]
    return np.mean(rows, axis=0) if rows else np.full(steps, np.nan)


def drift_curves(outcomes: Sequence[Row], depth: int) -> Figure:
    panels = {
        "drift": "drift from the kernel",
        "drift_from_original": "drift from the original",
        "is_copy": "copies",
    }
    figure = Figure(figsize=(9, 3.2), layout="constrained")
    for axes, (name, title) in zip(figure.subplots(1, 3, sharey=True), panels.items(), strict=True):
        for condition, style in STYLES.items():
            values = _means(outcomes, condition, "recursion", name, depth)
            axes.plot(range(1, depth + 1), values, markersize=4, clip_on=False, **style)
        axes.set(title=title, xlabel="iteration", ylim=(0, 1))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(list(STYLES), loc="outside lower center", ncols=4, frameon=False)
    return figure


def heat_map(outcomes: Sequence[Row], depth: int) -> Figure:
    figure = Figure(figsize=(9, 1.5 + 0.16 * len(outcomes)), layout="constrained")
    panels = figure.subplots(1, len(CONDITIONS), sharey=True)
    for axes, condition in zip(panels, CONDITIONS, strict=True):
        cells = [_means([outcome], condition, "recursion", "drift", depth) for outcome in outcomes]
        extent = (0.5, depth + 0.5, len(outcomes) - 0.5, -0.5)
        image = axes.imshow(cells, vmin=0, vmax=1, cmap="magma_r", aspect="auto", extent=extent)
        axes.set(title=condition, xlabel="iteration", facecolor=GREY)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    names = [outcome.get("id", "") for outcome in outcomes]
    panels[0].set_yticks(range(len(outcomes)), names, fontsize=7, parse_math=False)
    figure.colorbar(image, ax=panels, label="drift (grey: an error)", format=PercentFormatter(1))
    return figure


def fidelity_curves(outcomes: Sequence[Row], lengths: Sequence[float]) -> Figure:
    figure = Figure(figsize=(6.4, 3.2), layout="constrained")
    axes = figure.subplots()
    for condition, style in STYLES.items():
        axes.plot(
            lengths, 1 - _means(outcomes, condition, "sweep", "drift", len(lengths)), clip_on=False, **style
        )
    axes.set(xlabel="word limit, as a share of the signal", ylabel="fidelity", ylim=(0, 1), xlim=(1, 0))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(list(STYLES), loc="outside lower center", ncols=4, frameon=False)
    return figure
