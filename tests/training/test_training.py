from itertools import islice

import pytest

from harness.data.cases import canonical
from harness.errors import InputError, RefusedError
from harness.meaning.records import Pair
from harness.meaning.study import STUDY, verifier_of
from harness.meaning.training import loop
from harness.meaning.training.examples import UNKNOWN, example_of
from harness.meaning.training.leakage import overlapping
from harness.meaning.training.recipe import Recipe
from harness.meaning.training.thresholds import choose_thresholds
from harness.models.refs import model_ref
from harness.runs.datasets import freeze_dataset, freeze_union
from harness.runs.designs import DesignFile, load_design, pin_design, write_design
from harness.runs.tracking_store import open_tracker
from harness.runs.training import Training, cards
from harness.runs.workspace import Workspace

SMALL = "cross-encoder/nli-deberta-v3-small"
TWINS = [
    ("Staff may leave early.", "Staff can go early.", "Staff will go early.", "modality"),
    ("Wash it before drying it.", "Dry it after washing it.", "Dry it before washing it.", "order"),
]


@pytest.fixture(scope="module")
def lessons(own_cases):
    return [
        own_cases[0].model_copy(update={"id": f"t{n}{label}", "reference": reference, "label": label} | extra)
        for n, (reference, kept, broken, dimension) in enumerate(TWINS)
        for label, extra in (
            ("kept", {"rewrite": kept}),
            ("broken", {"rewrite": broken, "dimension": dimension}),
        )
    ]


def test_a_user_trains_calibrates_and_checks_with_an_adapter(workspace, lessons, cli):
    freeze_dataset(workspace, STUDY, "lessons", canonical(lessons), reason="A test.", training=True)
    done = cli("train", "--name", "mine", "--base", SMALL, "--epochs", "24", "--learning-rate", "0.002")
    assert done.returncode == 0, done.stderr
    workspace = Workspace(workspace.root)
    [card] = cards(workspace)
    assert card.losses[-1] < card.losses[0]
    with open_tracker(workspace) as tracker:
        [logged] = tracker.client.search_runs([tracker.experiment("training")])
    assert logged.data.metrics["loss"] == card.losses[-1]

    write_design(
        workspace, STUDY, "new", DesignFile(parent="tiny", hypothesis="Learns.", settings={"adapter": "mine"})
    )
    pin_design(workspace, STUDY, "new", reason="A test.")
    options = ("calibrate", "--design", "new", "--name", "tuned", "--reject-risk", "0.5")
    assert "takes 767 groups" in cli(*options, "--dataset", "own").stderr
    assert cli(*options, "--dataset", "lessons").returncode == 4
    assert cli(*options, "--dataset", "own", "--accept-risk", "0.35").returncode == 0
    pin_design(workspace, STUDY, "tuned", reason="A test.")
    design = load_design(workspace, STUDY, "tuned")
    assert design.resolved.change == "thresholds"
    assert design.resolved.sources["frozen/adapters/mine.safetensors"] == card.sha256
    [result] = verifier_of(design, cache=False).check_many([Pair("The gate is shut.", "The gate is open.")])
    assert result.verdict != "accept"


def test_a_resumed_training_ends_on_the_same_weights(lessons, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    cases = [case.model_dump() | {"group": case.reference} for case in lessons]
    recipe = Recipe(base=model_ref(SMALL), datasets={}, epochs=2, batch=2, rank=2)

    def train(checkpoint, steps=None):
        trainer = loop.Trainer(cases, recipe, start=None, checkpoint=tmp_path / checkpoint)
        return len(list(islice(trainer.steps(), steps))), trainer.model.adapter_bytes()

    whole, half, rest = train("a"), train("b", 2), train("b")
    assert (whole[0], half[0], rest[0]) == (4, 2, 2)
    assert whole[1] == rest[1] != half[1]


@pytest.mark.parametrize("blind", [False, True])
def test_training_on_a_sentence_of_an_evaluation_set_is_refused(workspace, lessons, blind):
    sentence = "The night ferry calls at every island"
    exam = lessons[0].model_copy(update={"reference": f"Book early. {sentence}.", "rewrite": "Other words."})
    leak = lessons[1].model_copy(update={"id": "leak", "rewrite": f"{sentence.upper()}! Bring a coat."})
    freeze_dataset(workspace, STUDY, "exam", canonical([exam]), reason="A test.", blind=blind)
    freeze_dataset(workspace, STUDY, "lessons", canonical([*lessons, leak]), reason="A test.", training=True)
    with pytest.raises(
        RefusedError, match="1 training cases share a sentence with the evaluation set exam"
    ) as no:
        Training("mine", ["lessons"])
    assert ("leak" in str(no.value)) is not blind


def test_an_evaluation_set_is_never_trained_on(workspace):
    with pytest.raises(RefusedError, match="own is an evaluation set"):
        Training("mine", ["own"])


def test_a_union_of_training_sets_is_one_and_repeats_no_case(workspace, lessons):
    for name, cases in (("a", lessons[:2]), ("b", lessons[2:])):
        freeze_dataset(workspace, STUDY, name, canonical(cases), reason="A test.", training=True)
    freeze_union(workspace, STUDY, "both", ["a", "b"], reason="A test.")
    assert len(Training("mine", [], base=SMALL).cases) == 4
    with pytest.raises(InputError, match="not all training sets"):
        freeze_union(workspace, STUDY, "mixed", ["a", "own"], reason="A test.")


def test_marks_from_a_spreadsheet_are_read_and_checked(lessons):
    case = lessons[1].model_dump()
    assert example_of(case | {"rewrite_marks": "[[6, 10]]"}, flip=False).marks == (None, [(6, 10)])
    for marks in ("will", [[6, 99]]):
        with pytest.raises(InputError, match="t0broken: rewrite_marks"):
            example_of(case | {"rewrite_marks": marks}, flip=False)


def test_a_short_stock_sentence_is_no_leak():
    one, other = ({"reference": f"It is free. {word}.", "rewrite": word} for word in ("Come", "Stay"))
    assert overlapping([one], [other]) == []


def test_what_a_case_teaches_about_each_relation():
    case = {
        "reference": "a b",
        "rewrite": "a",
        "relation": "equivalent",
        "label": "broken",
        "dimension": "entity",
    }
    dropped = case | {"reference_marks": [[2, 3]], "rewrite_marks": []}
    assert example_of(dropped, flip=False).pair_targets == (1, UNKNOWN)  # A summary may drop it...
    assert example_of(dropped, flip=True).pair_targets == (1, 1)  # ...but not add it.
    assert example_of(case, flip=False).marks == (None, None)
    summary = example_of(case | {"relation": "supported", "label": "kept"}, flip=True)
    assert (summary.texts, summary.pair_targets) == (("a b", "a"), (UNKNOWN, 0))


def test_thresholds_count_groups_and_leave_room_to_abstain():
    def outcome(label, group, support, verdict="abstain"):
        return {"label": label, "group": group, "support": support, "verdict": verdict, "grounds": []}

    broken = [outcome("broken", n, n / 200) for n in range(100)] + [outcome("broken", 99, 0.9)] * 5
    kept = [outcome("kept", n, 0.2 + n / 200) for n in range(99)] + [outcome("kept", 99, None, "reject")]
    broken.append(outcome("broken", 0, 0.99) | {"grounds": [{"check": "doubt.kind"}]})  # Never accepted.
    risks = {"accept_risk": 0.04, "reject_risk": 0.04, "confidence": 0.9}  # One error in 100 groups.
    chosen = choose_thresholds(broken + kept, **risks)
    assert (chosen.accept, chosen.reject) == (0.490001, 0.199999)
    with pytest.raises(InputError, match="No threshold keeps false rejects"):
        choose_thresholds([*broken, *kept, outcome("kept", 0, None, "reject")], **risks)
