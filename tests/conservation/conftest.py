import pytest

from harness.conservation.study import STUDY
from harness.generation.signals import Signal, canonical
from harness.runs.datasets import freeze_dataset
from tests.generators.standins import SMALL_NLI, equip, question, serving

SIGNAL = "Guests must bring 8 towels."
# Left alone, the writer loses the amount and then the rule. Told of a fault, it is faithful.
CARELESS = {SIGNAL: "Guests must bring 9 towels.", "Dogs must not swim.": "Dogs must swim."}
CAREFUL = {SIGNAL: "8 towels must be brought by guests.", "8 towels must be brought by guests.": SIGNAL}


def writer(body):
    asked = question(body)
    if "silence" in asked["Text"]:
        return asked["Text"] if asked["task"] == "State" else ""
    if asked["task"] != "Paraphrase":
        return asked["Text"]
    if "Take care" in asked:
        return CAREFUL.get(asked["Text"], "It is raining.")
    return CARELESS.get(asked["Text"], "It is raining.")


@pytest.fixture(scope="module")
def server():
    with serving(writer) as server:
        yield server


@pytest.fixture(scope="module")
def equipped(new_workspace, tmp_path_factory, server):
    workspace = new_workspace(tmp_path_factory.mktemp("stability"))
    equip(workspace, STUDY, "quick", server.url, oracle=SMALL_NLI, depth=3, seeds=2, lengths=[0.6])
    signals = [Signal(id="pay", text=SIGNAL), Signal(id="mute", text="Keep silence.")]
    freeze_dataset(workspace, STUDY, "default", canonical(signals), reason="A test.")
    return workspace


@pytest.fixture
def loop(equipped, server, monkeypatch):
    """The current folder is a workspace whose design `default` calls the stand-in."""
    monkeypatch.chdir(equipped.root)
    server.calls.clear()
    return equipped
