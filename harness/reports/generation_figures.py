"""Figures of a generation run, from its record."""

from collections.abc import Mapping
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from harness.generation.settings import CONDITIONS
from harness.reports.generation_tables import ALARMS
from harness.reports.run_figures import BLUE
from harness.runs.record import Record
from harness.stats.gates import Metrics


def _dots(parts: Mapping[str, Metrics], panels: Mapping[str, str]) -> Figure:
    """A panel for each figure and a row for each part, with a line where there is an interval."""
    figure = Figure(figsize=(9, 1 + 0.35 * len(parts)), layout="constrained")
    every: Any = figure.subplots(1, len(panels), sharey=True)
    for axes, (name, title) in zip(every, panels.items(), strict=True):
        for place, metrics in enumerate(parts.values()):
            ends = [metrics.get(f"{name.removesuffix('_rate')}_{end}") for end in ("lower", "upper")]
            if None not in ends:
                axes.plot(ends, [place, place], color=BLUE)
            if metrics[name] is not None:
                axes.plot(metrics[name], place, "o", color=BLUE, clip_on=False)
        axes.set(title=title, xlim=(0, 1), ylim=(len(parts) - 0.5, -0.5))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.spines[["top", "right"]].set_visible(False)
    every[0].set_yticks(range(len(parts)), list(parts))
    return figure


def conditions(record: Record) -> Figure:
    parts: dict[str, Metrics] = {c: record.breakdowns["condition"][c] for c in CONDITIONS}
    return _dots(
        parts, {"facts_kept": "facts kept", "delivered": "delivered", "variety": "variety of wording"}
    )


def checkers(record: Record) -> Figure:
    return _dots(record.breakdowns["checker"], {f"{name}_rate": label for name, label in ALARMS.items()})
