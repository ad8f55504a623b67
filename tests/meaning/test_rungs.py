"""Golden verdicts on nli-deberta-v3-small. A change here is a change of design, and needs a new rung."""

import pytest

from harness.meaning import value
from harness.meaning.checks import BY_DIMENSION, Checks
from harness.meaning.records import Pair

RUNGS = ["N", "A", "B", "C", "C2", "C2v2", "C3", "C4"]
VERDICTS = {"+": "accept", "-": "reject", "?": "abstain"}
GOLDEN = [
    ("+++-----", Pair("Guests must sign in.", "Guests should sign in.")),
    ("++++??++", Pair("The auditor praised the clerk.", "The clerk was praised by the auditor.")),
    ("----??--", Pair("The auditor praised the clerk.", "The auditor was praised by the clerk.")),
    ("--------", Pair("Order 40 crates.", "Order 50 crates.")),
    ("++++?+++", Pair("The hall seats 40 people.", "The hall seats forty people.")),
    ("+-------", Pair("The lease was signed by Marta Lindqvist.", "Marta Lindquist signed the lease.")),
    ("-+-+----", Pair("The nurse ordered 40 masks.", "The nurse destroyed 40 masks.")),
    ("--------", Pair("The pump may overheat.", "The pump will overheat.")),
    (
        "--+-----",
        Pair("Drain the tank before you open the valve.", "Drain the tank after you open the valve."),
    ),
    ("++++??++", Pair("The shop is large.", "The store is big.")),
    ("----??-+", Pair("The mill closed. The town shrank.", "The mill closed.")),
    ("++++??++", Pair("The mill closed. The town shrank.", "The mill closed.", "supported")),
    ("++++????", Pair("If the mill closed, the town shrank.", "The mill closed.", "supported")),
    ("++++????", Pair("Guests must wear a badge.", "Wearing a badge is a rule for guests.")),
    ("++-+??--", Pair("The doctor near the actor danced.", "The actor danced.", "supported")),
]


@pytest.mark.parametrize("name", RUNGS)
def test_golden_verdicts(rung, name):
    results = rung(name).check_many([pair for _, pair in GOLDEN])
    assert [result.verdict for result in results] == [VERDICTS[row[RUNGS.index(name)]] for row, _ in GOLDEN]
    for result in results:
        assert (result.verdict == "reject") == any(
            finding.status == "violated" for finding in result.findings
        )


def test_the_golden_cases_tell_every_rung_from_every_other():
    assert len(set(zip(*(row for row, _ in GOLDEN), strict=True))) == len(RUNGS)


@pytest.mark.parametrize("name", RUNGS)
def test_empty_or_over_long_text_abstains(rung, name):
    long = "The mill closed in 1990. " * 200
    results = rung(name).check_many([Pair("", ""), Pair("The mill closed.", " ... "), Pair(long, long)])
    assert [(result.verdict, result.in_scope) for result in results] == [("abstain", False)] * 3


@pytest.mark.parametrize("name", ["N", "C3"])
def test_text_past_the_models_window_abstains(rung, name):
    (result,) = rung(name).check_many([Pair("A big red dog ran. " * 120, "A dog ran.", "supported")])
    assert result.verdict == "abstain"
    assert "too long" in result.findings[-1].reason


def test_a_failing_check_abstains(rung, monkeypatch):
    monkeypatch.setitem(BY_DIMENSION, "value", Checks(value.facts, lambda comparison: 1 / 0))
    (result,) = rung("C3").check_many([Pair("Order 40 crates.", "Order 40 crates.")])
    assert result.verdict == "abstain"


def test_an_accept_under_proof_has_every_finding_proved(rung):
    accepted = [
        result for result in rung("C3").check_many([pair for _, pair in GOLDEN]) if result.verdict == "accept"
    ]
    assert accepted
    for result in accepted:
        assert {finding.status for finding in result.findings} == {"proved"}
        assert "claim" in {finding.check for finding in result.findings}
