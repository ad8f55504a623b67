import json
from contextlib import chdir

import pytest

from harness.errors import InputError
from harness.generation.audit import kappa
from harness.generation.overlap import is_copy, novelty
from harness.generation.signals import Signal
from harness.generation.study import STUDY
from harness.reports import generation_tables
from harness.runs import generation
from harness.runs.datasets import freeze_dataset
from harness.runs.variations import varied
from harness.study import Summary
from tests.generators.standins import SMALL_NLI, command, equip, question, serving

FEE = "Guests must bring 8 towels. The pool opens at 6."
FAITHFUL = "8 towels must be brought by guests. At 6 the pool opens."
LOSSY = "Guests must bring 9 towels. The pool opens at 6."
STUBBORN = "Dogs must wear 2 tags."


def models(body):
    """A writer that needs to be told of its faults, and a checker that objects to an 8."""
    asked = question(body)
    if body["model"] == "fussy":
        return "Hard to say." if "Mira" in asked["Claim"] else "No." if "8" in asked["Claim"] else "Yes."
    if asked["Text"] == STUBBORN:
        return STUBBORN
    return FAITHFUL if "Take care" in asked else LOSSY


@pytest.fixture(scope="module")
def server():
    with serving(models) as server:
        yield server


@pytest.fixture(scope="module")
def equipped(new_workspace, tmp_path_factory, server):
    workspace = new_workspace(tmp_path_factory.mktemp("generation"))
    fussy = {"backend": "endpoint", "url": server.url, "model": "fussy"}
    equip(workspace, STUDY, "default", server.url, judge=SMALL_NLI, checkers={"fussy": fussy}, samples=2)
    signals = [Signal(id="fee", text=FEE), Signal(id="tags", text=STUBBORN)]
    generation.freeze_references(workspace, "default", signals, audit="own", reason="A test.")
    return workspace


@pytest.fixture(scope="module")
def run(equipped):
    with chdir(equipped.root):
        assert "off the record" in command("generate", "--samples", 2).stdout
        done = command("generate", "--json")
    [run] = equipped.runs()
    assert json.loads(done.stdout)["conditions"] == run.record.breakdowns["condition"]
    return run


def test_conditions_are_compared_claim_by_claim_and_refusals_stay_in_sight(run):
    prompt, verified = (run.record.breakdowns["condition"][name] for name in ("prompt", "verified"))
    assert (prompt["facts_kept"], prompt["faithful"], prompt["copy_rate"]) == (0.666667, 0.5, 0.5)
    assert prompt["facts_kept_lower"] < prompt["facts_kept"] < prompt["facts_kept_upper"]
    assert (verified["facts_kept"], verified["gain"], verified["delivered"]) == (1, 0.5, 0.5)
    assert (verified["distinct"], verified["variety"]) == (0.5, 0)
    assert not run.record.gates["verified_delivered"]
    assert "towels" not in json.dumps(run.outcomes())
    assert STUDY.summarise(run.outcomes(), run.protocol).breakdowns == run.record.breakdowns


def test_only_the_contract_conditions_are_shown_the_contract(run, server):
    asked = [question(call) for call in server.calls if call["model"] == "writer"]
    firsts = [a.get("Facts that must stay", "") for a in asked if a["Text"] == FEE and "Take care" not in a]
    assert sorted("must (modality)" in facts for facts in firsts) == [False, False, True, True]


def test_the_audit_exposes_a_checker_that_flags_the_reference_itself(run):
    fussy, judge = (run.record.breakdowns["checker"][name] for name in ("fussy", "judge"))
    assert (fussy["reference_alarm_count"], fussy["reference_alarm_total"]) == (1, 7)
    assert (fussy["miss_count"], fussy["miss_total"], fussy["unanswered"]) == (5, 5, 3)
    assert (judge["reference_alarm_count"], judge["reference_alarm_total"]) == (0, 8)
    summary = Summary(metrics=run.record.metrics, breakdowns=run.record.breakdowns)
    assert generation_tables.agreement_table(summary)["fussy and judge"]["agreement"] == "66.7%"


def test_disagreements_are_exported_with_their_claims(run):
    rows = map(json.loads, (run.folder / generation.DISAGREEMENTS).read_text().splitlines())
    by_rewrite = {row["rewrite"]: row for row in rows}
    assert by_rewrite[FAITHFUL]["accepted"] == {"fussy": False, "judge": True, "verifier": True}
    assert by_rewrite[FEE]["objections"]["fussy"][0] == "Guests must bring 8 towels."
    assert LOSSY not in by_rewrite


def test_rewrite_gives_what_the_verifier_accepted_or_says_that_it_found_none(equipped, monkeypatch):
    monkeypatch.chdir(equipped.root)
    monkeypatch.setattr("harness.runs.checking.DEFAULT_DESIGN", "tiny2")
    found = generation.rewrite(FEE, renderer="default")
    assert (found.rewrite, found.design, found.attempts[0].text) == (FAITHFUL, "tiny2", LOSSY)
    assert generation.rewrite(FEE, renderer="default", retries=0).rewrite is None
    done = command("rewrite", STUBBORN, "--design", "tiny2", "--renderer", "default")
    assert (done.exit_code, done.stdout) == (1, "")
    assert "No rewrite was found" in done.stderr


def test_the_renderer_may_not_check_itself(equipped):
    writer = varied(equipped, STUDY, "default", {}).resolved.settings["generator"]
    with pytest.raises(InputError, match="a different model must check"):
        varied(equipped, STUDY, "default", {"judge": writer | {"timeout": 5}})


def test_no_audit_copies_training_data(workspace):
    freeze_dataset(workspace, generation.MEANING, "lessons", b"{}\n", reason="A test.", training=True)
    with pytest.raises(InputError, match="open evaluation set"):
        generation.freeze_references(workspace, "mine", [], audit="lessons", reason="A test.")


def test_kappa_and_the_measures_of_wording():
    assert (
        kappa([(True, True)] * 20 + [(True, False)] * 5 + [(False, True)] * 10 + [(False, False)] * 15) == 0.4
    )
    assert kappa([(True, True)]) is None
    assert is_copy("Pay now.", "pay NOW!")
    assert [novelty("a b c", text) for text in ("a b c", "a b d", "c b a")] == [0, 0.5, 1]
