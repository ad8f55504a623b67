import pytest
from scipy.stats import ttest_rel

from harness.conservation.outcomes import summarise
from harness.conservation.records import Score
from harness.reports.stability_tables import findings
from harness.stats.gates import Protocol
from tests.generators.standins import ROOT

PROTOCOL = Protocol.model_validate_json((ROOT / "frozen/protocols/stability.json").read_bytes())


def outcome(name, **stabilities):
    """For each condition, its stability under each seed. None is an error."""
    blank = dict.fromkeys(Score.model_fields, 0)
    trials = [
        {
            "condition": condition,
            "seed": seed,
            "test": "recursion",
            "scores": [] if value is None else [blank, blank | {"drift": 1 - value}],
        }
        for condition, values in stabilities.items()
        for seed, value in enumerate(values)
    ]
    return {"id": name, "kind": "own", "kernel_drift": 0.1, "oracle_independent": True, "trials": trials}


def test_gains_are_paired_by_seed_and_each_signal_counts_once():
    outcomes = [
        outcome("a", baseline=[0.2, 0.4], verified=[0.7, 0.5]),
        outcome("b", baseline=[0.8, None], verified=[0.6, 1.0]),
        outcome("c", baseline=[0.5, 0.5], verified=[0.6, 0.6]),
    ]
    summary = summarise(outcomes, PROTOCOL)
    gain = {k.removeprefix("verified_stability_"): v for k, v in summary.metrics.items()}
    expected = ttest_rel([0.6, 0.6, 0.6], [0.3, 0.8, 0.5]).confidence_interval()
    assert (gain["gain_lower"], gain["gain_upper"]) == pytest.approx(tuple(expected), abs=1e-5)
    assert (gain["gain_smallest"], gain["gain_largest"], gain["wins"], gain["losses"]) == (-0.2, 0.3, 2, 1)
    assert summary.metrics["baseline_errors"] == 1
    assert summary.breakdowns["signal"]["c"]["verified_stability_gain_lower"] == pytest.approx(0.1)
    assert not PROTOCOL.judge(summary.metrics)["verified_stability_gain"]
    assert "The published gap of +52.0 does not appear." in findings(summary, PROTOCOL)[1]
