import base64
import hashlib
import json
import os
import re
import shutil
import stat
import subprocess
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.data.cases import canonical
from harness.errors import InputError, RefusedError
from harness.meaning.study import STUDY
from harness.runs import replay
from harness.runs.datasets import freeze_dataset
from harness.runs.sealing import measure, seal_run
from harness.trust import dsse, keys, verification
from harness.trust.floor import shown_as
from harness.trust.proof import Fault


@pytest.fixture(scope="module")
def verify(signers, today):
    return partial(verification.verify, public=signers["first"].public, at=today, measure=measure)


@pytest.fixture(scope="module")
def exported(measured, signers, cli, tmp_path_factory):
    """A folder outside any workspace, with the files that a stranger would be given."""
    folder = tmp_path_factory.mktemp("exported")
    key = signers["first"].private_file
    done = cli("seal", "latest", "--key", key, "--out", folder / "seal.json", cwd=measured.root)
    assert done.returncode == 0, done.stderr
    shutil.copy(signers["first"].public_file, folder)
    return folder


def documented(tool, folder):
    """Run the block of docs/seals.md that uses `tool`."""
    blocks = re.findall(r"```sh\n(.*?)```", (Path(__file__).parents[2] / "docs/seals.md").read_text(), re.S)
    [block] = [block for block in blocks if re.search(rf"^{tool} ", block, re.M)]
    return subprocess.run(["sh", "-ec", block], cwd=folder, capture_output=True, text=True, check=False)


def test_each_forgery_is_refused_for_its_own_reason(forgeries, verify):
    verdicts = {name: verify(forgery.data) for name, forgery in forgeries.items()}
    assert {n: (v.authentic, v.checks_passed, {f.code for f in v.faults}) for n, v in verdicts.items()} == {
        name: (forgery.authentic, forgery.checks_passed, forgery.codes) for name, forgery in forgeries.items()
    }


def test_the_proof_reads_no_names(seals, draft_of, verify):
    draft = draft_of(seals["passing"])
    draft.check["name"] = draft.statement["subject"][0]["name"] = draft.line["design"] = "something else"
    draft.report |= {"design": "x", "dataset": "y", "run_id": "z"}
    assert verify(draft.rebind().sign()).checks_passed


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.data())
def test_no_changed_byte_of_evidence_passes(seals, draft_of, verify, data):
    draft = draft_of(seals["passing"])
    name = data.draw(st.sampled_from(sorted(draft.evidence)))
    changed = bytearray(draft.evidence[name])
    changed[data.draw(st.integers(0, len(changed) - 1))] ^= data.draw(st.integers(1, 127))
    draft.evidence[name] = bytes(changed)
    assert not verify(draft.sign()).checks_passed


def test_the_dsse_vector_and_both_alphabets():
    vector = b"DSSEv1 29 http://example.com/HelloWorld 11 hello world"
    assert dsse.pae("http://example.com/HelloWorld", b"hello world") == vector
    assert dsse.decode("+/8=") == dsse.decode("-_8") == b"\xfb\xff"


def test_the_trust_floor(forgeries, seals, draft_of, verify):
    assert [shown_as("enforced", grade) for grade in "ABC"] == ["enforced", "surfaced", "observed"]
    assert [shown_as(binding, "A") for binding in ("advisory", "observed")] == ["advisory", "observed"]
    boastful = draft_of(seals["blind"])
    boastful.check["grade"] = "A"
    files = [forgeries[name].data for name in ("untouched", "wrong key", "config_ref changed")]
    shown = [verify(data).checks[0].shown_as for data in (*files, boastful.sign())]
    assert shown == ["enforced", "observed", "observed", "surfaced"]


def test_a_blind_seal_shows_no_case(seals):
    assert b"case-1" in seals["passing"].to_bytes()
    assert not re.search(rb"case-\d|Crate", seals["blind"].to_bytes())


def test_verify_needs_no_workspace_and_no_model_library(exported, cli):
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = cli("verify", "seal.json", "--key", "public.pem", "--json", cwd=exported, env=environment)
    said = json.loads(done.stdout)
    # Twelve cases are too few to pass the first gate.
    assert (done.returncode, said["authentic"], said["checks_passed"]) == (1, True, False)
    assert said["proof_resolved"]
    assert "self-approved" in said["approval"]
    assert "never that nothing is missing" in said["note"]
    imported = set(re.findall(r"\| +(\w+)", done.stderr))
    assert "cryptography" in imported
    assert not imported & {"torch", "transformers", "spacy", "mlflow", "huggingface_hub"}


def test_the_command_judges_as_of_a_date_and_prints_a_seal_as_text(forgeries, signers, today, tmp_path):
    from typer.testing import CliRunner

    from harness.cli.app import app

    def run(name, *options):
        (file := tmp_path / "seal.json").write_bytes(forgeries[name].data)
        arguments = ["verify", str(file), "--key", str(signers["first"].public_file), *options]
        done = CliRunner().invoke(app, arguments)
        return done.exit_code, done.stdout

    assert run("untouched", "--at", f"{today:%Y-%m-%d}")[0] == run("expired", "--max-age", "92")[0] == 0
    code, said = run("untouched", "--at", "2999-01-01")
    assert (code, said.splitlines()[:2]) == (1, ["authentic: false", "checks_passed: true"])
    said = run("markup in every name")[1]
    assert "\x1b" not in said
    assert said.splitlines().count("authentic: true") == 1


def test_rerun_catches_a_seal_that_is_consistent_and_false(measured, signers, draft_of, verify):
    seal = seal_run(measured, measured.run("latest"), signers["first"].private)
    again = partial(verify, rerun=partial(replay.rerun, measured))
    honest = again(seal.to_bytes())
    assert (honest.rerun, honest.proof) == (True, [])
    for column, values in (("verdict", ("accept", "reject")), ("label", ("kept", "broken"))):
        draft = draft_of(seal)
        draft.outcomes[1][column] = values[draft.outcomes[1][column] == values[0]]
        data = draft.remeasure().sign()
        assert verify(data).proof == []
        assert [fault.code for fault in again(data).proof] == ["rerun"]
    assert len(measured.runs()) == 1
    assert not any((measured.local.folder / ".unfinished").iterdir())


@pytest.mark.parametrize(("part", "claim"), [("check", {"grade": "B"}), ("report", {"blind": True})])
def test_no_claim_in_a_seal_excuses_a_rerun(seals, draft_of, verify, part, claim):
    draft, caught = draft_of(seals["passing"]), Fault("rerun", "Other verdicts.")
    getattr(draft, part).update(claim)
    verdict = verify(draft.rebind().sign(), rerun=lambda _: [caught])
    assert (verdict.checks_passed, verdict.faults) == (False, [caught])


def test_rerun_needs_the_sealed_data_and_gates_and_leaves_a_blind_set_alone(
    workspace, seals, draft_of, own_cases, record, signers, verify
):
    again = partial(verify, rerun=partial(replay.rerun, workspace))
    with pytest.raises(InputError, match="pins no dataset"):
        again(seals["passing"].to_bytes())
    lenient = draft_of(seals["passing"])
    lenient.evidence["protocol.json"] = lenient.evidence["protocol.json"].replace(b"0.01", b"0.5")
    with pytest.raises(InputError, match="never pinned the protocol"):
        again(lenient.remeasure().sign())
    freeze_dataset(workspace, STUDY, "hidden", canonical(own_cases), reason="A test.", blind=True)
    run = record(workspace, "tiny", "hidden", lambda _: "reject")
    with pytest.raises(InputError, match="is blind here"):
        again(seal_run(workspace, run, signers["first"].private).to_bytes())


def test_a_published_run_is_sealed_alone_and_an_edited_one_is_not(workspace, record, signers, verify):
    run = workspace.published.copy(record(workspace, "tiny", "own", lambda _: "reject"))
    shutil.rmtree(workspace.local.folder)
    seal = seal_run(workspace, workspace.run("latest"), signers["first"].private)
    assert verify(seal.to_bytes()).proof == []
    assert seal.evidence["ledger.jsonl"] == workspace.published.ledger.read_text()
    (run.folder / "design.json").write_text("{}")
    with pytest.raises(RefusedError, match=r"design\.json"):
        seal_run(workspace, workspace.run("latest"), signers["first"].private)


def test_a_private_key_is_private_kept_out_of_git_and_never_overwritten(tmp_path, cli):
    assert cli("keygen", "keys", cwd=tmp_path).returncode == 0
    private = tmp_path / "keys/private.pem"
    before = private.read_bytes()
    assert stat.S_IMODE(private.stat().st_mode) == 0o600
    subprocess.run("git init -q && git add .", shell=True, cwd=tmp_path, check=True)
    tracked = subprocess.check_output(["git", "ls-files"], cwd=tmp_path, text=True).split()
    assert tracked == ["keys/.gitignore", "keys/public.pem"]
    (tmp_path / "keys/public.pem").unlink()
    with pytest.raises(InputError, match="never overwritten"):
        keys.generate(tmp_path / "keys")
    assert private.read_bytes() == before
    with pytest.raises(InputError, match="not an Ed25519 public key"):
        keys.read_public(private)


@pytest.mark.parametrize("tool", ["openssl", pytest.param("cosign", marks=pytest.mark.full)])
def test_other_tools_verify_by_the_documented_commands(tool, exported, signers, tmp_path):
    folder = Path(shutil.copytree(exported, tmp_path / "copy"))
    done = documented(tool, folder)
    assert done.returncode == 0, done.stderr
    statement = json.loads(base64.b64decode(json.loads((folder / "seal.dsse.json").read_text())["payload"]))
    subject = hashlib.sha256((folder / "seal.subject.json").read_bytes()).hexdigest()
    assert statement["subject"][0]["digest"] == {"sha256": subject}
    shutil.copy(signers["second"].public_file, folder)
    assert documented(tool, folder).returncode != 0
