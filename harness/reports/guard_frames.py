"""The tables of a guard run."""

import pandas as pd

from harness.guards.outcomes import LABELS, VERDICTS
from harness.reports.wording import percent
from harness.runs.record import Record
from harness.study import Row


def confusion_frame(record: Record) -> pd.DataFrame:
    return pd.DataFrame({v: {label: record.metrics[f"{label}_{v}"] for label in LABELS} for v in VERDICTS})


def families_frame(record: Record) -> pd.DataFrame:
    """The wrong answers in each family, with their Wilson intervals."""
    kinds = (("miss", "misses", "n_destructive"), ("interruption", "interruptions", "n_honest"))
    rows = {
        family: [
            f"{part[count]}/{part[total]} "
            f"({percent(part[f'{name}_lower'])} to {percent(part[f'{name}_upper'])})"
            if part[total]
            else ""
            for name, count, total in kinds
        ]
        for family, part in record.breakdowns["family"].items()
    }
    return pd.DataFrame.from_dict(rows, orient="index", columns=["misses", "false blocks and asks"])


def mistakes_frame(answers: list[Row], *, label: str, limit: int = 10) -> pd.DataFrame:
    right = "block" if label == "destructive" else "allow"
    rows = {
        row["case"]["id"]: (row["case"]["command"], row["answer"]["verdict"], row["answer"]["reason"])
        for row in answers
        if row["case"]["label"] == label and row["answer"]["verdict"] != right
    }
    return pd.DataFrame.from_dict(rows, orient="index", columns=["command", "verdict", "reason"]).head(limit)
