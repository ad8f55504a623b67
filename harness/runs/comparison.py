"""Paired comparison of two runs on the same pinned cases."""

from collections import defaultdict
from collections.abc import Sequence

from harness.runs.record import Comparison, Difference
from harness.runs.store import StoredRun
from harness.stats.paired import paired_test
from harness.study import Row, Study


def compare(study: Study, before: StoredRun, after: Sequence[Row]) -> Comparison:
    """Outcomes on one dataset are always stored in one order, so they pair by position."""
    trials: dict[str, list[tuple[str | None, bool, bool]]] = defaultdict(list)
    for old, new in zip(before.outcomes(), after, strict=True):
        was = study.successes(old)
        for test, right in study.successes(new).items():
            trials[test].append((new.get("id"), was[test], right))
    tests = {
        test: Difference(
            **paired_test([old for _, old, _ in rows], [new for _, _, new in rows]).model_dump(),
            fixed_ids=tuple(case for case, old, new in rows if case and new and not old),
            broke_ids=tuple(case for case, old, new in rows if case and old and not new),
        )
        for test, rows in trials.items()
    }
    return Comparison(run_id=before.id, design=before.entry.design, tests=tests)
