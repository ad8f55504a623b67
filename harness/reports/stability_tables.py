"""The figures of a stability run as rows and sentences, the same on the terminal and in the notebook."""

from collections.abc import Iterable
from itertools import islice

from harness.conservation.outcomes import TESTS
from harness.conservation.settings import CONDITIONS, ENFORCED, Terms
from harness.reports.wording import counted, figure, percent
from harness.runs.record import Record
from harness.stats.gates import Metrics, Protocol
from harness.study import Row, Summary

Table = dict[str, dict[str, str]]  # Cells by row, then by column.

FIGURES = {
    "stability": "stability",
    "stability_to_original": "the same, against the original",
    "both_ways": "entail both ways",
    "accepted": "verifier accepts the last text",
    "rejected": "verifier rejects it",
    "copy_rate": "copies",
    "repeat_rate": "repeats of an earlier text",
    "novelty": "novelty",
    "length": "length of the last text",
    "retries": "retries",
    "fidelity": "fidelity",
    "fidelity_to_original": "fidelity to the original",
    "cut_rate": "cut to the word limit",
    "errors": "errors",
}


def points(value: float | None) -> str:
    return "undefined" if value is None else f"{value * 100:+.1f}"


def gain(metrics: Metrics, name: str) -> str:
    """In points, with its interval if it has one."""
    lower, upper = metrics[f"{name}_lower"], metrics[f"{name}_upper"]
    return points(metrics[name]) + ("" if lower is None else f" ({points(lower)} to {points(upper)})")


def conditions_table(summary: Summary | Record, protocol: Protocol) -> Table:
    published = Terms.model_validate(protocol.terms).published
    table: Table = {}
    for name, label in FIGURES.items():
        table[label] = {c: figure(summary.breakdowns["condition"][c], name) for c in CONDITIONS}
        if name in published:
            expected = published[name]
            table[f"published {name}"] = {
                c: f"{expected[c]:.0%}" if c in expected else "" for c in CONDITIONS
            }
    breaks = summary.breakdowns["broke_first"]
    table["most often broke first"] = {
        c: max(sorted(breaks[c]), key=lambda name: breaks[c][name] or 0, default="nothing")
        for c in CONDITIONS
    }
    return table


def parts_table(summary: Summary | Record, part: str, name: str = "stability") -> Table:
    """A row for each signal or each kind of signal."""
    return {
        row: {c: figure(metrics, f"{c}_{name}") for c in CONDITIONS}
        | {f"gain of {c}": gain(metrics, f"{c}_{name}_gain") for c in ENFORCED}
        for row, metrics in summary.breakdowns[part].items()
    }


def first_texts(answers: Iterable[Row]) -> dict[str, dict[int, str]]:
    """For each condition, the first signal at each iteration under the first seed."""
    return {
        trial["condition"]: dict(enumerate([row["case"]["text"], *(step["text"] for step in trial["steps"])]))
        for row in islice(answers, 1)
        for trial in row["answer"]["trials"]
        if (trial["test"], trial["seed"]) == ("recursion", 0)
    }


def findings(summary: Summary | Record, protocol: Protocol) -> list[str]:
    metrics, sentences = summary.metrics, []
    published = Terms.model_validate(protocol.terms).published
    for name in TESTS:
        expected = published[name]["gate"] - published[name]["baseline"]
        for condition in ENFORCED:
            key, wins = f"{condition}_{name}_gain", metrics[f"{condition}_{name}_wins"]
            every = "every one" if wins == metrics["n"] else "not every one"
            sentences.append(
                f"{name.capitalize()}, {condition} over baseline: {gain(metrics, key)} points, from "
                f"{points(metrics[f'{key}_smallest'])} to {points(metrics[f'{key}_largest'])} by signal. "
                f"It won on {wins} of {counted(metrics['n'], 'signal')} ({every}) and lost on "
                f"{metrics[f'{condition}_{name}_losses']}. {_gap(metrics, key, expected)}"
            )
    sentences.append(f"Before any step, kernels and signals agree at {percent(metrics['kernel_fidelity'])}.")
    if not metrics["oracle_independent"]:
        sentences.append("The oracle is the verifier's own model, which favours verified.")
    return sentences


def _gap(metrics: Metrics, key: str, expected: float) -> str:
    value, lower = metrics[key], metrics[f"{key}_lower"]
    gap = f"The published gap of {points(expected)}"
    if value is None:
        return "Errors left nothing to compare."
    if value < expected:
        return f"{gap} does not appear."
    return f"{gap} is reached" + (
        "." if lower is not None and lower > 0 else ", but chance is not ruled out."
    )
