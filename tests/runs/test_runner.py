import json
import shutil
import sys

import pytest

from harness.data.cases import canonical
from harness.errors import RefusedError
from harness.meaning.outcomes import metrics
from harness.meaning.study import STUDY
from harness.meaning.verifier import Verifier
from harness.runs.datasets import freeze_dataset, load_dataset
from harness.runs.runner import Run
from harness.runs.workspace import Workspace


def recorded(workspace, design, dataset):
    """Score a run and enter it in the ledger, with no notebook and no MLflow."""
    run = Run("meaning", design, dataset, workspace=workspace, run_id=f"{len(workspace.runs()):03}")
    run.score()
    return workspace.local.admit(run.id)


def test_a_design_cannot_see_labels_or_any_other_column(workspace, own_cases, monkeypatch):
    seen, real = [], type(STUDY).judge

    def spying(*arguments, **options):
        judge = real(*arguments, **options)
        return lambda cases: seen.extend(cases) or judge(cases)

    monkeypatch.setattr(type(STUDY), "judge", spying)
    flipped = [
        case.model_copy(update={"label": "kept" if case.label == "broken" else "broken", "hint": case.label})
        for case in own_cases
    ]
    freeze_dataset(workspace, STUDY, "flipped", canonical(flipped), reason="A test.")
    runs = [recorded(workspace, "tiny2", name) for name in ("own", "flipped")]
    assert {key for case in seen for key in case} == {"reference", "rewrite", "relation"}
    assert seen[:12] == seen[12:]
    assert [o["verdict"] for o in runs[0].outcomes()] == [o["verdict"] for o in runs[1].outcomes()]


def test_every_figure_from_known_counts():
    counts = {("kept", "accept"): 5, ("kept", "reject"): 1, ("kept", "abstain"): 2}
    counts |= {("broken", "accept"): 1, ("broken", "reject"): 8, ("broken", "abstain"): 3}
    rows = [pair for pair, count in counts.items() for _ in range(count)]
    found = metrics(
        [{"label": a, "verdict": v, "in_scope": n > 0, "group": n} for n, (a, v) in enumerate(rows)], 0.95
    )
    expected = {
        "false_accept_rate": 1 / 12,
        "decided_correctly": 13 / 20,
        "kept_accepted": 5 / 8,
        "false_reject_rate": 1 / 8,
        "abstention_rate": 5 / 20,
        "coverage": 15 / 20,
        "in_scope": 19 / 20,
    }
    assert {name: found[name] for name in expected} == expected


def test_a_rung_is_tested_against_its_parent_with_the_cases_behind_it(workspace):
    parent, child = recorded(workspace, "tiny", "own"), recorded(workspace, "tiny2", "own")
    accepted = [
        {o["id"] for o in run.outcomes() if (o["label"], o["verdict"]) == ("broken", "accept")}
        for run in (parent, child)
    ]
    test = child.record.against_parent.tests["false_accepts"]
    assert accepted[0] != accepted[1]
    assert (set(test.fixed_ids), set(test.broke_ids)) == (
        accepted[0] - accepted[1],
        accepted[1] - accepted[0],
    )
    assert child.record.breakdowns["dimension"]["role"]["n_broken"] == 1
    assert child.record.breakdowns["domain"]["own"]["n"] == 12


def test_a_blind_set_gives_aggregates_counts_exposures_and_is_spent_by_showing_it(workspace, own_cases, cli):
    pin = freeze_dataset(workspace, STUDY, "hidden", canonical(own_cases), reason="A test.", blind=True)
    runs = [recorded(workspace, design, "hidden") for design in ("tiny", "tiny", "tiny2")]
    assert [run.record.exposures for run in runs] == [1, 1, 2]
    assert runs[2].record.against_parent.tests["decided_correctly"].n == 12
    for file in (workspace.root / pin.path, *runs[2].folder.iterdir()):
        assert b"own-0" not in file.read_bytes()
        assert b"ferry" not in file.read_bytes()
    assert not {"id", "grounds", "support"} & {key for outcome in runs[2].outcomes() for key in outcome}
    with pytest.raises(RefusedError, match="harness reveal hidden"):
        load_dataset(workspace, STUDY, "hidden").cases()

    assert cli("reveal", "hidden", "--reason", "To study its errors.", "--out", "shown.jsonl").returncode == 0
    assert (workspace.root / "shown.jsonl").read_bytes() == canonical(own_cases)
    assert recorded(Workspace(workspace.root), "tiny", "hidden").record.spent


def test_what_a_design_prints_of_a_blind_set_is_not_shown(workspace, own_cases, monkeypatch, capsys, cli):
    check = Verifier.check_many
    monkeypatch.setattr(
        Verifier, "check_many", lambda self, pairs: sys.stderr.write(str(pairs)) and check(self, pairs)
    )
    freeze_dataset(workspace, STUDY, "hidden", canonical(own_cases), reason="A test.", blind=True)
    for dataset, shown in (("own", True), ("hidden", False)):
        recorded(workspace, "tiny", dataset)
        assert ("ferry" in capsys.readouterr().err) is shown
    assert "Name the designs" in cli("ladder", "--design", "all", "--dataset", "hidden").stderr


def test_scoring_a_blind_set_by_hand_is_an_exposure_without_the_last_cell(workspace, own_cases):
    pin = freeze_dataset(workspace, STUDY, "hidden", canonical(own_cases), reason="A test.", blind=True)
    Run("meaning", "tiny", "hidden").score()
    assert list(workspace.exposures(pin.sha256).values()) == ["tiny"]


def test_a_published_run_holds_no_case_text_and_stands_without_the_local_one(workspace, cli):
    record = recorded(workspace, "tiny2", "own").record
    for _ in range(2):
        assert cli("publish", "latest").returncode == 0
    shutil.rmtree(workspace.local.folder)
    [published] = workspace.runs()
    assert published.record == record
    assert not any(b"ferry" in file.read_bytes() for file in published.folder.iterdir())


def test_an_edited_record_is_refused(workspace, cli):
    run = recorded(workspace, "tiny", "own")
    record = json.loads((run.folder / "record.json").read_text())
    (run.folder / "record.json").write_text(json.dumps(record | {"gates": {}}))
    assert (cli("pins", "verify").returncode, cli("publish", "latest").returncode) == (4, 4)


def test_a_failure_while_scoring_leaves_nothing(workspace, monkeypatch):
    monkeypatch.setattr(Verifier, "check_many", lambda *_: 1 / 0)
    run = Run("meaning", "tiny", "own")
    with pytest.raises(ZeroDivisionError):
        run.score()
    assert workspace.runs() == []
    assert not run.folder.exists()
