"""The figures of a generation run as rows, the same on the terminal and in the notebook."""

from harness.generation.settings import CONDITIONS
from harness.reports.stability_tables import Table, gain
from harness.reports.wording import figure, percent
from harness.runs.record import Record
from harness.stats.gates import Metrics
from harness.study import Summary

FIGURES = {
    "delivered": "delivered",
    "copy_rate": "copies",
    "novelty": "novelty",
    "distinct": "distinct wordings",
    "variety": "variety",
    "retries": "retries",
    "errors": "errors",
}
ALARMS = {"reference_alarm": "alarms on the reference", "false_alarm": "false alarms", "miss": "misses"}


def _interval(metrics: Metrics, name: str) -> str:
    lower, upper = metrics[f"{name}_lower"], metrics[f"{name}_upper"]
    return "" if lower is None or upper is None else f" ({lower * 100:.0f} to {upper * 100:.0f})"


def conditions_table(summary: Summary | Record) -> Table:
    parts = {condition: summary.breakdowns["condition"][condition] for condition in CONDITIONS}
    table: Table = {
        name.replace("_", " "): {c: percent(m[name]) + _interval(m, name) for c, m in parts.items()}
        for name in ("facts_kept", "faithful")
    }
    table["gain in facts kept"] = {c: gain(m, "gain") if "gain" in m else "" for c, m in parts.items()}
    return table | {label: {c: figure(m, name) for c, m in parts.items()} for name, label in FIGURES.items()}


def audit_table(summary: Summary | Record) -> Table:
    return {
        checker: {
            label: f"{m[f'{n}_count']}/{m[f'{n}_total']}{_interval(m, n)}" for n, label in ALARMS.items()
        }
        | {"unanswered": figure(m, "unanswered")}
        for checker, m in summary.breakdowns["checker"].items()
    }


def agreement_table(summary: Summary | Record) -> Table:
    return {
        pair: {
            "renderings": figure(metrics, "n"),
            "agreement": figure(metrics, "agreement"),
            "kappa": "undefined" if metrics["kappa"] is None else f"{metrics['kappa']:.2f}",
        }
        for pair, metrics in summary.breakdowns["agreement"].items()
    }
