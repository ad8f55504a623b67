"""Code is held by behaviour: each rung, on its real model, still gives the verdicts that were published."""

from itertools import islice

import pytest

from harness.meaning.study import STUDY
from harness.runs.inputs import checked_inputs
from harness.runs.scoring import visible
from harness.runs.workspace import Workspace

CASES = 24
SHIPPED = Workspace.bundled()
RUNS = {run.entry.design: run for run in SHIPPED.published.runs() if run.entry.dataset == "holdout"}


@pytest.mark.parametrize("design", RUNS)
def test_a_rung_repeats_its_published_verdicts(design):
    inputs = checked_inputs(SHIPPED, STUDY, design, "holdout")
    judge = STUDY.judge(inputs.design, inputs.protocol, cache=True)
    answers = judge(visible(STUDY, list(islice(inputs.dataset.cases(), CASES))))
    published = RUNS[design].outcomes()[:CASES]
    assert [answer["verdict"] for answer in answers] == [outcome["verdict"] for outcome in published]
