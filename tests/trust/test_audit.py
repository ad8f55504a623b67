import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from harness.cli.results import print_json, print_runs
from harness.errors import InputError, RefusedError
from harness.meaning.study import STUDY
from harness.runs.audit import audit
from harness.runs.drift import standing, supersede
from harness.runs.sealing import seal_run
from harness.runs.workspace import Workspace
from harness.trust import chain
from harness.trust.pins import JOURNAL, PINS


def git(*arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *map(str, arguments)], check=True, capture_output=True)


def commit():
    git("add", ".")
    git("commit", "-m", "A test")


def refusals(root, **options):
    return " ".join(c.detail for c in audit(Workspace(root), **options) if c.status == "refused")


def test_drift_is_flagged_and_unsealable_until_a_ruling_supersedes(workspace, record, signers, cli, capsys):
    key = signers["first"].private
    verdicts = ("reject", "reject", "accept")
    old, same, new = runs = [record(workspace, "tiny", "own", lambda _, v=v: v) for v in verdicts]
    other_design = record(workspace, "tiny2", "own", lambda _: "abstain")
    print_json([*runs, other_design])
    flags = [json.loads(line)["drift"] for line in capsys.readouterr().out.splitlines()]
    assert flags == [False, False, True, False]
    print_runs(STUDY, [new])
    assert re.search(rf"harness supersede {new.id}.*self-approved", capsys.readouterr().out, re.S)
    assert [c.name for c in audit(workspace) if c.status == "drift"] == [new.id]
    assert cli("publish", new.id).returncode == 4
    with pytest.raises(RefusedError, match=f"Drift: .* than run {old.id}"):
        seal_run(workspace, new, key)
    with pytest.raises(InputError, match="stand already"):
        supersede(workspace, same, reason="Why not.")

    assert cli("supersede", new.id, "--reason", "A fault in the engine was mended.").returncode == 0
    workspace = Workspace(workspace.root)
    assert json.loads(seal_run(workspace, new, key).evidence["record.json"])["run_id"] == new.id
    with pytest.raises(RefusedError, match="superseded"):
        seal_run(workspace, old, key)
    assert workspace.run(old.id).outcomes()[0]["verdict"] == "reject"
    later = [record(workspace, "tiny", "own", lambda _, v=v: v) for v in ("accept", "reject")]
    states = [standing(workspace, run).state for run in (*runs, *later)]
    assert states == ["superseded", "superseded", "stands", "stands", "drift"]


def test_the_ledgers_order_decides_which_run_drifted(workspace, record, monkeypatch):
    def recorded(run_id, verdict):
        monkeypatch.setattr("harness.runs.runner.new_id", lambda: run_id)
        return record(workspace, "tiny", "own", lambda _: verdict)

    def drifted():
        return [checked.name for checked in audit(workspace) if checked.status == "drift"]

    first, backdated = recorded("2030", "reject"), recorded("2020", "accept")
    assert drifted() == ["2020"]
    workspace.published.copy(backdated)  # Publishing it does not make it the first.
    assert drifted() == ["2020"]
    shutil.rmtree(workspace.published.folder)
    workspace.published.copy(first)
    shutil.rmtree(workspace.local.folder)  # A fresh clone, on a machine whose clock is behind.
    recorded("2010", "accept")
    assert drifted() == ["2010"]


def test_a_run_under_gates_that_were_never_pinned_is_no_result(
    workspace, new_workspace, tmp_path, record, signers
):
    elsewhere = new_workspace(tmp_path / "elsewhere")
    lenient = elsewhere.pins.read("meaning/protocol").replace(b"0.01", b"0.99")
    elsewhere.pins.freeze("lenient", "frozen/lenient.json", lenient, reason="A test.")
    elsewhere.pins.pins["meaning/protocol"] = elsewhere.pins.pins["lenient"]
    run = workspace.local.copy(record(elsewhere, "tiny", "own", lambda _: "reject"))
    assert [(c.name, c.status) for c in audit(workspace) if c.status != "ok"] == [(run.id, "unpinned")]
    with pytest.raises(RefusedError, match=r"rests on the protocol .* no ruling"):
        seal_run(workspace, run, signers["first"].private)
    workspace.published.copy(run)
    assert "rests on the protocol" in refusals(workspace.root)


def test_a_published_run_must_be_the_local_one_and_go_by_its_own_names(workspace, record, monkeypatch):
    monkeypatch.setattr("harness.runs.runner.new_id", lambda: "same")
    published = workspace.published.copy(record(workspace, "tiny", "own", lambda _: "reject"))
    shutil.rmtree(workspace.local.folder)
    record(workspace, "tiny", "own", lambda _: "accept")
    assert "is not the local run" in refusals(workspace.root)
    for change, message in (({"design": "tiny2"}, "design's name"), ({"files": {}}, "has no digest")):
        for file in workspace.published.folder.glob("ledger.*"):
            file.unlink()
        chain.append(workspace.published.ledger, published.entry.model_copy(update=change))
        assert message in refusals(workspace.root)


def test_since_says_what_git_cannot_vouch_for(workspace):
    git("init")
    git("commit", "--allow-empty", "-m", "Before the workspace")
    git("tag", "start")
    with pytest.raises(InputError, match="nothing to compare with"):
        refusals(workspace.root, since="start")
    commit()
    found = {checked.name: checked for checked in audit(workspace, since="start")}
    assert "nothing vouches for it before" in found[JOURNAL].detail
    assert [c.status for c in audit(workspace, since="HEAD")][:3] == ["ok", "not in git", "not in git"]


def test_since_catches_a_history_that_is_valid_in_itself(workspace, record, cli):
    root = workspace.root
    git("init", root.parent)  # The workspace need not be at the top of its repository.
    workspace.published.copy(record(workspace, "tiny", "own", lambda _: "reject"))
    commit()
    git("tag", "start")
    earlier = {name: (root / name).read_bytes() for name in (JOURNAL, PINS, "frozen/rulings.head")}
    workspace.pins.freeze("x", "frozen/x", b"x", reason="The first reason.")
    commit()
    assert refusals(root, since="start") == ""

    for name, data in earlier.items():
        (root / name).write_bytes(data)
    commit()
    assert refusals(root) == ""
    assert "rulings.jsonl was truncated" in refusals(root, since="start")
    workspace.pins.freeze("x", "frozen/x", b"x", reason="A better reason.")
    shutil.rmtree(workspace.published.folder)
    assert refusals(root) == ""
    done = cli("pins", "verify", "--since", "start")
    assert done.returncode == 4
    assert "rulings.jsonl was rewritten: line 5" in done.stderr
    assert "published/ledger.jsonl was truncated" in done.stderr
    for ref in ("nowhere", "--all", ""):
        with pytest.raises(InputError, match="--since needs a commit"):
            refusals(root, since=ref)


def test_digests_survive_a_checkout_that_converts_line_endings(workspace, tmp_path):
    git("init")
    for clone, refused in (("bare", True), ("guarded", False)):
        commit()
        git("clone", "--config", "core.autocrlf=true", ".", tmp_path / clone)
        assert (b"\r\n" in (tmp_path / clone / JOURNAL).read_bytes()) == refused
        shutil.copy(Path(__file__).parents[2] / ".gitattributes", workspace.root)
    assert refusals(tmp_path / "guarded") == ""
    sums = "".join(f"{pin.sha256}  {pin.path}\n" for pin in workspace.pins.pins.values())
    subprocess.run(["sha256sum", "--check"], input=sums.encode(), cwd=tmp_path / "guarded", check=True)


def test_an_edited_run_is_refused(workspace, record):
    run = record(workspace, "tiny", "own", lambda _: "reject")
    (run.folder / "outcomes.jsonl").write_text("")
    assert "outcomes.jsonl is not the file" in refusals(workspace.root)


def test_checking_pins_loads_no_heavy_library(measured, cli):
    done = cli("pins", "verify", cwd=measured.root, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = set(re.findall(r"\| +(\w+)", done.stderr))
    assert (done.returncode, "pydantic" in imported) == (0, True)
    assert not imported & {"torch", "mlflow", "cryptography", "securesystemslib", "numpy"}
    assert "All 4 rulings are self-approved" in done.stdout


def test_200_kills_lose_no_acknowledged_record(measured, tmp_path):
    script = Path(__file__).with_name("kill_writers.py")
    command = [sys.executable, script, measured.run("latest").folder, tmp_path, "200"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    counts = json.loads(done.stdout)
    assert counts["kills"] == 200
    assert min(counts["ledger"], counts["ruling"]) > 0
    assert counts["entered but not acknowledged"] > 0  # Some kills fell between the steps of one write.
