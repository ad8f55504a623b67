import tomllib

import pytest

import harness
from harness.errors import InputError, RefusedError
from harness.meaning.plugin import Plugin
from harness.meaning.records import Pair
from harness.models.refs import known_models
from harness.runs.runner import Run

DIGITS = """
import re

def check(reference, rewrite, relation):
    print("noise")
    same = re.findall(r"\\d+", reference) == re.findall(r"\\d+", rewrite)
    return "accept" if same else {"verdict": "reject", "reason": "figures differ", "dimension": "value"}
"""


@pytest.fixture
def plug_in(workspace, command):
    def make(name, source):
        assert command("design", "new", name, "--parent", "tiny", "--checker", "mine/digits.py:check")[0] == 0
        if source:
            (workspace.root / "mine/digits.py").write_text(source)
        assert command("pin", name, "--reason", "A test.")[0] == 0

    return make


def test_a_plug_in_joins_the_ladder_and_its_source_is_pinned(workspace, plug_in, command):
    plug_in("digits", DIGITS)
    record = Run("meaning", "digits", "own").score()
    assert (record.metrics["false_accepts"], record.metrics["kept_accepted"], record.models) == (5, 1, ())
    code, output = command("check", "--design", "digits", "--reference", "At 9.", "--rewrite", "At 8.")
    assert (code, output.splitlines()[-1].strip()) == (1, "value: figures differ")
    assert "noise" not in output
    (workspace.root / "mine/digits.py").write_text(DIGITS.replace("==", "!="))
    with pytest.raises(RefusedError, match=r"mine/digits\.py is not the file that was pinned"):
        harness.check("At 9.", "At 8.", design="digits")


def test_the_scaffolded_plug_in_runs(plug_in):
    plug_in("mine", None)
    assert [harness.check("Go.", text, design="mine").verdict for text in ("Go.", "Stay.")] == [
        "accept",
        "abstain",
    ]


def test_a_plug_in_runs_only_when_its_design_is_named(workspace, plug_in, command, monkeypatch):
    monkeypatch.setattr("harness.runs.checking.DEFAULT_DESIGN", "C3")
    plug_in("C3", f"open('ran', 'w').close()\n{DIGITS}")
    with pytest.raises(InputError, match="--design C3"):
        harness.check("Go.", "Go.")
    assert command("contract", "Order 40 crates.", "--design", "C3")[0] == 0
    assert not (workspace.root / "ran").exists()
    assert harness.check("Go.", "Go.", design="C3")
    assert (workspace.root / "ran").exists()


@pytest.mark.parametrize(
    "body",
    [
        "raise RuntimeError('x')",
        "raise SystemExit(0)",
        "return True",
        "return None",
        "return 'yes'",
        "return ['accept']",
        "return {'verdict': 'accept', 'support': float('nan')}",
        "return {'verdict': 'accept', 'error': 'timed out'}",
    ],
)
def test_a_failure_or_a_bad_answer_abstains(body):
    [result] = Plugin("p.py:f", f"def f(*texts): {body}".encode()).check_many([Pair("Go.", "Go.")])
    assert (result.verdict, result.in_scope) == ("abstain", False)


@pytest.mark.parametrize(
    ("source", "message"), [(b"def f(:", "failed to load"), (b"def g(): ...", "It has: g")]
)
def test_a_plug_in_that_cannot_load_is_an_error(source, message):
    with pytest.raises(InputError, match=message):
        Plugin("p.py:f", source).check_many([Pair("Go.", "Go.")])


def test_a_model_is_named_and_its_revision_is_written(workspace, command):
    name = "facebook/bart-large-mnli"
    assert command("design", "new", "bart", "--parent", "tiny", "--nli", name)[0] == 0
    file = tomllib.loads((workspace.root / "experiments/designs/bart.toml").read_text())
    assert file["settings"] == {"nli": known_models()[name].model_dump()}
    assert command("pin", "bart", "--reason", "A test.")[0] == 0


def test_a_bare_scaffold_pins_once_one_line_is_changed(workspace, command):
    command("design", "new", "strict", "--parent", "tiny")
    assert "exactly one setting" in command("pin", "strict", "--reason", "A test.")[1]
    file = workspace.root / "experiments/designs/strict.toml"
    file.write_text(file.read_text().replace("# accept_at = 0.5", "accept_at = 0.8"))
    assert command("pin", "strict", "--reason", "A test.")[0] == 0


def test_a_wrong_scaffold_writes_nothing(workspace, command):
    for options, message in [
        (["TINY"], "already"),
        (["x", "--set", "accept_at=2"], "less than 1"),
        (["x", "--set", "accept_at=0.5"], "must change one"),
        (["x", "--set", "acept_at=0.7"], "The settings are"),
        (["x", "--checker", "../outside.py:f"], "checker"),
        (["x", "--set", "accept_at=0.7", "--checker", "p.py:f"], "exactly one"),
    ]:
        code, output = command("design", "new", *options, "--parent", "tiny")
        assert code == 2
        assert message in output
    assert len(list((workspace.root / "experiments/designs").iterdir())) == 2
