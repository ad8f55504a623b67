"""The stability and generation studies bring their own tables and figures."""

import pytest

from harness.conservation.records import Score
from harness.conservation.study import STUDY as STABILITY
from harness.generation.signals import Signal, canonical
from harness.generation.study import STUDY as GENERATION
from harness.runs.datasets import freeze_dataset
from harness.runs.runner import Run
from tests.generators.standins import SMALL_NLI, equip, serving

DRIFTS = {"baseline": 0.5, "compression": 0.6, "gate": 0.4, "verified": 0.125}
KEPT = {"prompt": 1, "contract": 3, "verified": 4}


def stability_outcome():
    blank = dict.fromkeys(Score.model_fields, 0) | {"verdict": "accept", "broke": None}
    trials = [
        {"condition": name, "seed": 0, "test": test, "scores": [blank, blank | {"drift": drift}]}
        for name, drift in DRIFTS.items()
        for test in ("recursion", "sweep")
    ]
    return {"verdict": "held", "kind": "own", "kernel_drift": 0, "oracle_independent": True, "trials": trials}


def generation_outcome():
    accepted = {"judge": True, "verifier": True}
    same = {"state": "delivered", "claims": 4, "is_copy": False, "novelty": 0.5, "retries": 0, "sample": 0}
    return {
        "verdict": "faithful",
        "group": 0,
        "itself": accepted,
        "judge_independent": True,
        "variety": dict.fromkeys(KEPT, 0.0),
        "renderings": [
            same | {"condition": name, "kept": kept, "accepted": accepted, "wording": kept}
            for name, kept in KEPT.items()
        ],
    }


@pytest.mark.parametrize(
    ("study", "shipped", "settings", "outcome", "row"),
    [
        (
            STABILITY,
            "quick",
            {"oracle": SMALL_NLI, "depth": 2},
            stability_outcome,
            ["stability", "50.0%", "40.0%", "60.0%", "87.5%"],
        ),
        (
            GENERATION,
            "default",
            {"judge": SMALL_NLI},
            generation_outcome,
            ["facts kept", "25.0%", "75.0%", "100.0%"],
        ),
    ],
    ids=["stability", "generation"],
)
def test_the_conditions_stand_side_by_side(new_lab, monkeypatch, study, shipped, settings, outcome, row):
    lab = new_lab()
    with serving(lambda _: "") as server:
        equip(lab.workspace, study, shipped, server.url, **settings)
    signals = canonical([Signal(id="pay", text="Guests must pay.")])
    freeze_dataset(lab.workspace, study, "one", signals, reason="A test.")
    monkeypatch.setattr(type(study), "judge", lambda *_, **__: lambda cases: [{}])
    monkeypatch.setattr(type(study), "outcome", lambda *_, **__: outcome())
    Run(study.name, "default", "one", workspace=lab.workspace, run_id="run").score()
    lab.workspace.local.admit("run")
    paper = lab.paper()
    conditions = next(table for table in paper.tables if table.name == f"{study.name}-conditions")
    assert conditions.rows[0] == row
    assert [b"<svg" in drawing.svg for drawing in paper.figures.values()] == [True]
