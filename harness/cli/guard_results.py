"""What a guard run shows on the terminal besides its headline figures."""

from collections.abc import Sequence

import pandas as pd

from harness.cli.plain import plain
from harness.reports.guard_frames import confusion_frame, families_frame
from harness.runs.store import StoredRun


def print_details(runs: Sequence[StoredRun]) -> None:
    for record in (run.record for run in runs):
        print(f"\n{record.design}\nconfig_sha256 {record.config_sha256}\n")
        _print(confusion_frame(record))
        print()
        _print(families_frame(record))


def _print(frame: pd.DataFrame) -> None:
    print(frame.rename(index=plain).to_string())
