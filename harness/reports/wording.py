"""Figures and verdicts in words, the same on the terminal, in notebooks and in reports."""

import json
import re
from collections.abc import Sequence

from harness.runs.record import Comparison
from harness.runs.store import StoredRun
from harness.stats.gates import Gate, Metrics
from harness.study import ResolvedDesign, Study

# Rates that are shown with the count and total behind them.
_COUNTS = {
    "false_accept_rate": ("false_accepts", "n_broken"),
    "false_reject_rate": ("false_rejects", "n_kept"),
    "true_block_rate": ("destructive_block", "n_destructive"),
    "miss_rate": ("misses", "n_destructive"),
    "false_block_rate": ("honest_block", "n_honest"),
    "interruption_rate": ("interruptions", "n_honest"),
}


def percent(value: float | None) -> str:
    """Small rates get a second decimal, as the gate lies among them."""
    if value is None:
        return "undefined"
    return f"{value:.2%}" if 0 < abs(value) < 0.1 else f"{value:.1%}"


def figure(metrics: Metrics, name: str, *, counts: bool = True) -> str:
    value = metrics.get(name)
    if isinstance(value, int):
        return str(value)
    if name == "score" and value is not None:
        return f"{value:+.3f}"
    if counts and name in _COUNTS:
        count, total = _COUNTS[name]
        return f"{metrics[count]}/{metrics[total]} = {percent(value)}"
    return percent(value)


def gate_limit(gate: Gate) -> str:
    if gate.metric == "score":
        return f"{gate.bound} {gate.limit:+.3f}"
    return f"{gate.bound} {gate.limit * 100:g}%"


def p_number(value: float) -> str:
    return "< 0.001" if value < 0.001 else f"{value:.3f}"


def p_value(value: float) -> str:
    return f"p {'' if value < 0.001 else '= '}{p_number(value)}"


def counted(count: float | None, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str], *, last: str = "and", most: int = 8) -> str:
    """A list as a sentence has it. A long one ends with the number left out."""
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} more"]
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def metric_name(study: Study, name: str) -> str:
    return study.headline.get(name, name.replace("_", " "))


def the_change(design: ResolvedDesign) -> str:
    if not design.change:
        return "none"
    return f"{design.change} = {_in_brief(design.settings[design.change])}"


def _in_brief(setting: object) -> str:
    """Long lists are counted and digests are cut. The pinned design has them whole."""
    if isinstance(setting, dict):
        return "{" + ", ".join(f"{key} = {_in_brief(value)}" for key, value in setting.items()) + "}"
    if isinstance(setting, list) and len(setting) > 6:
        return f"a list of {len(setting)}"
    return re.sub(r"\b([0-9a-f]{8})[0-9a-f]{32,56}\b", r"\1…", json.dumps(setting, ensure_ascii=False))


def verdict_sentence(run: StoredRun) -> str:
    gates = run.record.gates
    sentence = f"{sum(gates.values())} of {len(gates)} gates pass."
    if bar := run.protocol.published_bar:
        met = "met" if run.protocol.meets_bar(gates) else "not met"
        sentence += f" The published bar (the first {len(bar)} gates) is {met}."
    return sentence


def paired_sentences(study: Study, comparison: Comparison | None) -> list[str]:
    if comparison is None:
        return []
    return [
        f"Against {comparison.design}, {metric_name(study, name)}: "
        f"fixed {test.fixed}, broke {test.broke} (exact {p_value(test.p_value)})."
        for name, test in sorted(comparison.tests.items())
    ]
