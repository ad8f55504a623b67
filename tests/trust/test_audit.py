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
