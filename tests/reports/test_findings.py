"""What a report says follows from the records."""

import json

import pytest

from harness.errors import InputError, RefusedError
from harness.meaning.study import STUDY
from harness.reports import formats
from harness.reports.evidence import Evidence
from harness.reports.ladder_figures import Panel, heat_map, tightened
from harness.reports.origins import PATH, read_origins
from harness.reports.pairing import steps
from harness.runs.datasets import freeze_union, reveal
from harness.runs.drift import supersede
from harness.runs.workspace import Workspace


def headline(paper):
    return paper.blocks[0]["headline"]


def prose(paper):
    texts = [f"{b['lead']} {b['text']}" for b in paper.blocks if b["kind"] == "text"]
    return "\n".join([*paper.blocks[0]["paragraphs"], *texts])


def rows(paper, name):
    return {row[0]: row[1:] for table in paper.tables if table.name == name for row in table.rows}


def test_the_finding_gives_the_leader_its_figures_and_its_failures(climbed):
    paper = climbed.paper()
    assert headline(paper) == "good passes every gate on the blind set hidden."
    summary = " ".join(paper.blocks[0]["paragraphs"])
    assert "On hidden, good accepted 0 of 400 broken rewrites (0.0%; 95% upper bound 0.95%)" in summary
    assert (
        "accepted 90.0% of the faithful ones, and decided 95.0% of all cases correctly at a coverage of 95.4%"
        in summary
    )
    assert "The baseline, tiny, accepted 25.0%" in summary
    assert "good misses a gate on theirs (false-accept bound 46.9%)" in summary
    assert "self-approved" in summary


def test_a_failure_on_another_blind_set_is_in_the_headline(lab):
    lab.freeze("hidden-2", 20, blind=True)
    lab.run("good", "hidden-2", accepts=3)
    assert headline(lab.paper()) == "good passes every gate on 1 of the 2 blind sets that it was scored on."


def test_without_a_pass_on_a_blind_set_the_headline_says_so(climbed):
    assert headline(climbed.paper(datasets=["theirs"])) == "No verifier passes every gate on any test set."
    paper = climbed.paper(datasets=["seen"])
    assert headline(paper) == "good passes every gate on seen, but it has not been scored on a blind set."
    assert "This report was asked for seen alone" in prose(paper)
    with pytest.raises(InputError, match="hidden, seen, theirs"):
        climbed.paper(datasets=["sen"])


def test_a_pass_on_a_set_that_was_fitted_on_is_no_finding(lab):
    (lab.root / PATH).write_text('[[sources]]\ndatasets = ["seen"]\nfitted = true\n')
    paper = lab.paper(datasets=["seen", "theirs"])
    assert headline(paper) == "No verifier passes every gate on any test set."
    assert "Weights or thresholds were chosen on seen" in prose(paper)


def test_failed_rungs_are_shown_and_datasets_stay_apart(climbed):
    paper = climbed.paper()
    assert [row[0] for row in rows(paper, "meaning-results-seen").values()] == [
        "100/400 = 25.0%",
        "94/400 = 23.5%",
        "0/400 = 0.0%",
    ]
    assert rows(paper, "meaning-results-theirs")["good"][0] == "5/20 = 25.0%"
    for table in paper.tables:
        titles = [title for title, _ in table.columns]
        assert ("decided correctly" in titles) == ("coverage" in titles)


def test_holm_can_take_away_a_difference_that_a_single_test_shows(climbed):
    sheet = next(sheet for sheet in Evidence(climbed.workspace).sheets if sheet.name == "seen")
    small, large = steps(sheet)
    # Six cases fixed and none broken: p = 2 / 2**6. It is the fourth smallest of six, so Holm triples it.
    assert small.tests["false_accepts"].p_value == pytest.approx(1 / 32)
    assert small.adjusted["false_accepts"] == pytest.approx(3 / 32)
    assert not small.shows("false_accepts") and large.shows("false_accepts")
    text = prose(climbed.paper())
    assert "tiny2 against tiny (literal_checks). No difference is shown on hidden or seen." in text
    assert (
        "On hidden, false accepts fell from 94 to 0, decided correctly rose from 88.0% to 95.0% and" in text
    )


def test_a_parent_that_ran_after_its_child_is_still_paired(lab):
    lab.run("tiny", "theirs", accepts=20)
    sheet = next(sheet for sheet in Evidence(lab.workspace).sheets if sheet.name == "theirs")
    assert [step.tests["false_accepts"].fixed for step in steps(sheet)] == [11, 4]


def test_drift_is_flagged_until_a_ruling_and_superseded_runs_are_not_reported(lab):
    first = lab.workspace.run("latest")
    later = lab.run("good", "theirs", accepts=7)
    paper = lab.paper()
    assert rows(paper, "meaning-results-theirs")["good (drift)"][0].startswith("7/20")
    assert f"good on theirs ({later.id})" in prose(paper)
    assert "Its verdicts on theirs drifted" in prose(paper)
    supersede(lab.workspace, later, reason="A test.")
    supersede(lab.workspace, first, reason="A test.")
    paper = lab.paper()
    assert rows(paper, "meaning-results-theirs")["good"][0].startswith("5/20")
    assert rows(paper, "runs")[later.id][2] == "superseded"
    assert "drift" not in prose(paper).lower()


def test_a_name_that_was_pinned_twice_is_two_designs(lab):
    old = lab.workspace.run("latest")
    lab.design("good", "tiny2", 0.99)
    new = lab.run("good", "theirs")
    labels = ["tiny2", *(f"good@{run.design_sha256[:6]}" for run in (old, new))]
    assert list(rows(lab.paper(), "meaning-results-theirs")) == labels


def test_blind_and_outside_cases_are_never_quoted(lab):
    def page(*datasets):
        return formats.html(lab.paper(datasets=datasets)).decode()

    assert "seen-text" in page() and "hidden-text" not in page() and "theirs-text" not in page()
    reveal(lab.workspace, STUDY, "hidden", reason="A test.")
    freeze_union(lab.workspace, STUDY, "mixed", ["theirs"], reason="A test.")
    lab.run("good", "mixed")
    withheld = page("hidden", "theirs", "mixed")
    assert "No case can be quoted" in withheld and "-text" not in withheld.split("</style>")[1]


def test_limits_are_stated_when_they_apply(climbed):
    text = prose(climbed.paper())
    assert "on the same blind set: 3 on hidden" in text
    assert "the bound would still be 16.1% on theirs" in text
    assert "does not say who labelled hidden, seen and theirs" in text
    assert "Model-labelled" not in text and "Drift" not in text


def test_a_users_set_has_no_origin_until_the_table_gives_one(lab):
    assert rows(lab.paper(), "datasets") == {"hidden, seen, theirs": ["not stated"] * 3}
    (lab.root / PATH).write_text(
        '[[sources]]\ndatasets = ["seen"]\nlabelled_by = "A model"\nmodel_labelled = true\n'
    )
    paper = lab.paper()
    assert rows(paper, "datasets")["seen"][1] == "A model"
    assert "The labels of seen come from models" in prose(paper)
    (lab.root / PATH).write_text("[[sources]]\nlabeled_by = 1\n")
    with pytest.raises(InputError, match="labeled_by"):
        lab.paper()


def test_every_shipped_dataset_says_who_labelled_it():
    workspace = Workspace.bundled()
    sets = [key.split("/dataset/") for key in workspace.pins.pins if "/dataset/" in key]
    assert sets
    assert [pair for pair in sets if read_origins(workspace).of(*pair).labelled_by == "not stated"] == []


def test_an_edited_record_is_refused(lab):
    file = lab.workspace.run("latest").folder / "record.json"
    record = json.loads(file.read_bytes())
    file.write_text(json.dumps(record | {"gates": dict.fromkeys(record["gates"], True)}))
    with pytest.raises(RefusedError, match=r"record\.json"):
        lab.paper()


def test_a_heat_map_of_one_design_has_cells_of_a_whole_line(climbed):
    record = climbed.workspace.run("run-000").record
    (cells,) = heat_map([Panel("seen", {"tiny": record}, {}, None)]).axes[0].collections
    assert cells.get_coordinates()[:, 0, 1].tolist() == [-0.5, 0.5]
    assert cells.get_array()[0, 0] == pytest.approx(15 / 58)  # Entity comes first.


def test_a_stricter_threshold_keeps_the_best_supported_accepts():
    cases = [("kept", None), ("kept", 0.9), ("broken", 0.9), ("broken", 0.6)]
    outcomes = [{"label": label, "support": support, "verdict": "accept"} for label, support in cases]
    outcomes += [{"label": label, "support": 1.0, "verdict": "abstain"} for label in ("kept", "broken") * 2]
    kept, bounds = zip(*tightened(outcomes, confidence=0.95), strict=True)
    assert kept == (0.25, 0.5, 0.5)
    assert bounds == pytest.approx((0.4899, 0.6994, 0.8500), abs=1e-4)  # Of 0, 1 and 2 in 4.
