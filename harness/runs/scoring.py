"""Handing cases to a design. It gets new rows that hold the visible columns alone."""

import os
from collections.abc import Iterator, Sequence
from contextlib import redirect_stderr, redirect_stdout
from itertools import islice, tee
from pathlib import Path

from harness.notices import progress_bar
from harness.runs.executors import execute
from harness.runs.inputs import Inputs
from harness.study import Row, Study

BATCH = 64


def visible(study: Study, cases: Sequence[Row]) -> list[Row]:
    return [{key: case[key] for key in study.visible if key in case} for case in cases]


def judged(inputs: Inputs, *, cache: bool) -> Iterator[tuple[Row, Row, Row]]:
    """Each case, the design's answer and the outcome, a batch at a time."""
    study, dataset = inputs.study, inputs.dataset
    cases = dataset.cases_to_score()
    ours, theirs = tee(iter(lambda: list(islice(cases, BATCH)), []))
    questions = (visible(study, batch) for batch in theirs)
    replies = execute(inputs, questions, cache=cache)
    groups: dict[str, int] = {}
    with progress_bar(
        f"{inputs.design.resolved.name} on {dataset.name}", len(dataset), unit="case"
    ) as progress:
        for batch, answers in zip(ours, _unheard(replies) if dataset.blind else replies, strict=True):
            for case, answer in zip(batch, answers, strict=True):
                outcome = study.outcome(case, answer, blind=dataset.blind)
                if "group" in case:  # A group's name may quote its text; a number serves as well.
                    outcome["group"] = groups.setdefault(case["group"], len(groups))
                yield case, answer, outcome if dataset.blind else outcome | {"id": case["id"]}
            progress.update(len(batch))


def _unheard(replies: Iterator[list[Row]]) -> Iterator[list[Row]]:
    """A plug-in's stray `print` would show a blind set's cases."""
    with Path(os.devnull).open("w", encoding="utf-8") as nowhere:
        while True:
            with redirect_stdout(nowhere), redirect_stderr(nowhere):
                answers = next(replies, None)
            if answers is None:
                return
            yield answers
