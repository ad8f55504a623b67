import json
import shutil

import pytest

import harness
from harness.conservation.study import STUDY
from harness.errors import InputError, RefusedError, RunError
from harness.generation.signals import read_signals
from harness.runs.designs import load_design, pin_design
from harness.runs.variations import changes_of, save_as
from harness.runs.workspace import Workspace
from tests.generators.standins import ROOT, SMALL_WRITER, command, question

SIGNAL = "Guests must bring 8 towels."


def recursion(signal=SIGNAL, **options):
    return harness.recursion_test(signal, **{"design": "default"} | options)


def test_the_baseline_drifts_and_the_verifier_names_what_broke_first(loop):
    drifts = recursion(depth=2)
    assert drifts.texts == ["Guests must bring 9 towels.", "It is raining."]
    assert drifts.stability == 1 - drifts[-1] < 0.1
    assert (drifts.scores[0].verdict, drifts.scores[0].broke) == ("reject", "whole text")
    assert recursion("Dogs must not swim.", depth=1).scores[0].broke == "polarity"


def test_verified_retries_with_the_findings_and_going_round_in_circles_shows(loop, server):
    drifts = recursion(condition="verified", cache=False)
    assert drifts.stability > 0.9
    assert [(s.retries, s.is_copy, s.is_repeat) for s in drifts.scores] == [
        (1, False, n > 0) for n in range(3)
    ]
    first = next(asked for asked in map(question, server.calls) if "Take care" in asked)
    assert first["Take care"].startswith('keep the exact meaning of "8')


def test_when_retries_run_out_the_text_stays_and_counts_as_a_copy(loop):
    drifts = recursion("Dogs must wear 2 tags.", depth=1, condition="verified")
    assert drifts.texts == ["Dogs must wear 2 tags."]
    assert (drifts.scores[0].is_copy, drifts.scores[0].novelty, drifts.scores[0].retries) == (True, 0, 2)


@pytest.mark.parametrize(("condition", "calls"), [("baseline", 1), ("compression", 1), ("gate", 3)])
def test_each_generation_sees_the_one_before_and_nothing_else(loop, server, monkeypatch, condition, calls):
    monkeypatch.setattr(server, "answer", lambda body: f"Reply {body['seed']}.")
    drifts = recursion(depth=2, condition=condition, cache=False)
    chain = [call for call in server.calls if call["temperature"]]  # The kernel is drawn greedily.
    assert (len(chain), len(server.calls)) == (2 * calls, 2 * calls + 1)
    assert [question(c)["Text"] for c in chain] == [SIGNAL, *(f"Reply {c['seed']}." for c in chain[:-1])]
    assert not any(text in json.dumps(chain[1:]) for text in (SIGNAL, drifts.kernel))


def test_enforce_picks_the_gate(loop, server):
    recursion(depth=1, enforce=True, cache=False)
    assert {question(call)["task"] for call in server.calls} == {"Summarise", "State", "Write"}


@pytest.mark.parametrize("condition", ["baseline", "compression", "gate", "verified"])
def test_every_condition_keeps_to_the_word_limit(loop, condition):
    sweep = harness.compression_sweep(SIGNAL, condition=condition, lengths=[1, 0.6], design="default")
    assert sweep.limits == (5, 3)
    assert len(sweep.texts[0].split()) <= 5
    assert (len(sweep.texts[1].split()), sweep.scores[1].cut) == (3, True)
    assert sweep.mean == pytest.approx(sum(sweep) / 2)


def test_an_empty_generation_is_an_error_and_never_a_score(loop):
    with pytest.raises(RunError, match="was empty"):
        recursion("Keep silence.")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"depth": 0}, "depth"),
        ({"condition": "gated"}, "baseline, compression, gate, verified"),
        ({"condition": "baseline", "enforce": True}, "enforces nothing"),
        ({"signal": " ? "}, "no words"),
        ({"signal": "word " * 400}, "1500"),
        ({"design": None}, "calls a server"),
    ],
)
def test_bad_input_is_refused_before_anything_is_generated(loop, server, options, message):
    with pytest.raises(InputError, match=message):
        recursion(**options)
    assert not server.calls


def test_the_real_small_model_runs_outside_any_workspace(equipped, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Workspace, "bundled", lambda: equipped)
    drifts = harness.recursion_test("Dogs must wear tags.", 1, generator=SMALL_WRITER)
    assert "tag" in drifts.kernel
    assert len(drifts) == len(drifts.texts) == 1


@pytest.mark.parametrize(
    "path",
    ["frozen/designs/meaning/tiny2.json", "frozen/lexicons/english-1.toml", "frozen/prompts/english-1.toml"],
)
def test_the_digest_covers_the_verifier_and_the_prompts(equipped, tmp_path, path):
    root = shutil.copytree(equipped.root, tmp_path / "copy")
    (root / path).write_bytes((root / path).read_bytes() + b"\n")
    with pytest.raises(RefusedError, match=path):
        load_design(Workspace(root), STUDY, "default")


def test_one_change_can_be_saved_as_a_design(equipped, tmp_path):
    workspace = Workspace(shutil.copytree(equipped.root, tmp_path / "copy"))
    save_as(workspace, STUDY, "small", parent="default", changes=changes_of(generator=SMALL_WRITER))
    pin_design(workspace, STUDY, "small", reason="A test.")
    assert load_design(workspace, STUDY, "small").resolved.change == "generator"
    with pytest.raises(InputError, match="depth, seeds"):
        save_as(workspace, STUDY, "two", parent="default", changes=changes_of(depth=9, seeds=9))


def test_signals_are_read_from_lines_or_tables_and_never_twice(tmp_path):
    assert len(read_signals(ROOT / "datasets/signals/signals.tsv")) == 50
    (file := tmp_path / "mine.txt").write_text("Pay, then go.\n\nStay.\nStay.\n")
    with pytest.raises(InputError, match="2 times"):
        read_signals(file)


def test_only_a_pinned_design_goes_on_record_and_it_is_scored_without_generating_again(loop, server):
    deeper = command("stability", "--depth", 4, "--require-pass")
    assert "It won on 1 of 2 signals (not every one)" in deeper.stdout
    assert "off the record" in deeper.stdout
    assert (deeper.exit_code, loop.runs()) == (1, [])

    server.calls.clear()
    done = command("stability", "--json")
    assert (done.exit_code, server.calls) == (0, [])
    report, [run] = json.loads(done.stdout), loop.runs()
    baseline, verified, gate = (report["conditions"][name] for name in ("baseline", "verified", "gate"))
    assert baseline["stability"] < 0.1 < 0.9 < verified["stability"]
    assert (verified["copy_rate"], gate["copy_rate"], baseline["broke_first"]) == (0, 1, {"whole text": 2})
    assert report["signals"]["mute"]["baseline_stability"] is None
    assert report["gates"] == {
        "verified_stability_gain": True,
        "verified_copy_rate": True,
        "oracle_independent": False,  # The small model both verifies and scores here.
        "error_rate": False,
    }
    assert [outcome["verdict"] for outcome in run.outcomes()] == ["won", "error"]
    assert "towels" not in json.dumps(run.outcomes())
    assert STUDY.summarise(run.outcomes(), run.protocol).metrics == run.record.metrics
    assert {file.stem for file in (run.folder / "figures").iterdir()} == {"drift", "heat-map", "fidelity"}
