"""Figures of a single run."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from harness.runs.record import Record
from harness.stats.gates import Protocol

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, VERMILION, GREY = "#0072B2", "#D55E00", "#BBBBBB"


def false_accepts_by_dimension(record: Record, protocol: Protocol) -> Figure:
    parts = {"all": record.metrics} | record.breakdowns.get("dimension", {})
    figure = Figure(figsize=(6.4, 1.2 + 0.32 * len(parts)), layout="constrained")
    axes = figure.subplots()
    for place, metrics in enumerate(parts.values()):
        if metrics["n_broken"]:
            axes.plot(
                [metrics["false_accept_lower"], metrics["false_accept_upper"]], [place, place], color=BLUE
            )
            axes.plot(metrics["false_accept_rate"], place, "o", color=BLUE, clip_on=False)
    for gate in protocol.gates:
        if gate.metric == "false_accept_upper":
            axes.axvline(gate.limit, color=VERMILION, linestyle="--", linewidth=1)
    labels = [f"{name} ({metrics['false_accepts']}/{metrics['n_broken']})" for name, metrics in parts.items()]
    axes.set_yticks(range(len(parts)), labels)
    axes.set(ylim=(len(parts) - 0.5, -0.5), xlim=(0, None), title=f"{record.design} on {record.dataset}")
    axes.set_xlabel(f"false accepts, with {protocol.confidence:.0%} Wilson intervals (dashed: the gate)")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def verdicts_by_label(record: Record) -> Figure:
    metrics = record.metrics
    figure = Figure(figsize=(6.4, 2), layout="constrained")
    axes = figure.subplots()
    rows = {
        "kept": ("kept_accepted", "false_reject_rate"),
        "broken": ("broken_rejected", "false_accept_rate"),
    }
    for label, names in rows.items():
        right, wrong = (metrics[name] or 0 for name in names)
        if metrics[f"n_{label}"]:
            axes.barh(label, right, color=BLUE)
            axes.barh(label, 1 - right - wrong, left=right, color=GREY)
            axes.barh(label, wrong, left=1 - wrong, color=VERMILION, hatch="//")
    figure.legend(["right", "abstained", "wrong"], loc="outside lower center", ncols=3, frameon=False)
    axes.set(xlim=(0, 1), title=f"{record.design} on {record.dataset}")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def loss_curve(losses: Sequence[float]) -> Figure:
    figure = Figure(figsize=(6.4, 3), layout="constrained")
    axes = figure.subplots()
    axes.plot(losses, color=GREY, linewidth=0.5)
    axes.plot(pd.Series(losses).rolling(50, min_periods=1).mean(), color=BLUE)
    axes.set(xlabel="step", ylabel="loss on pairs, and its running mean", ylim=(0, 1))
    axes.spines[["top", "right"]].set_visible(False)
    return figure
