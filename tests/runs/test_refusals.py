import hashlib
import subprocess
import sys

import pytest

from harness.data.cases import canonical
from harness.errors import InputError, RefusedError
from harness.meaning.study import STUDY
from harness.runs.datasets import freeze_dataset, freeze_union, load_dataset
from harness.runs.designs import load_design, pin_design
from harness.runs.inputs import checked_inputs

PINNED = [
    "frozen/datasets/meaning/own.jsonl",
    "frozen/protocols/meaning.json",
    "frozen/designs/meaning/tiny2.json",
    "frozen/lexicons/english-1.toml",
    "experiments/designs/tiny2.toml",
    "experiments/designs/tiny.toml",
]
LADDER = ("ladder", "--design", "tiny2", "--dataset", "own")


def write_design(workspace, name, settings, parent="tiny"):
    text = f'parent = "{parent}"\nhypothesis = "A test."\n[settings]\n{settings}\n'
    (workspace.root / "experiments/designs" / f"{name}.toml").write_text(text)


@pytest.mark.parametrize("path", PINNED)
def test_one_more_byte_stops_the_run_and_the_audit(workspace, cli, path):
    before = (workspace.root / path).read_bytes()
    (workspace.root / path).write_bytes(before + b"\n")
    for done in (cli(*LADDER), cli("pins", "verify")):
        assert done.returncode == 4
        for part in (path, hashlib.sha256(before).hexdigest(), hashlib.sha256(before + b"\n").hexdigest()):
            assert part in done.stderr
    assert workspace.runs() == []


@pytest.mark.parametrize("path", PINNED)
def test_a_missing_file_is_refused(workspace, path):
    (workspace.root / path).unlink()
    with pytest.raises(RefusedError, match=f"{path} is missing"):
        checked_inputs(workspace, STUDY, "tiny2", "own")


def test_an_unpinned_design_is_refused_with_the_command_that_pins_it(workspace, cli):
    write_design(workspace, "mine", "role_check = true")
    done = cli("ladder", "--design", "mine", "--dataset", "own")
    assert done.returncode == 4
    assert "harness pin mine --reason" in done.stderr
    assert cli("pin", "mine", "--reason", "To try it.").returncode == 0


@pytest.mark.parametrize("arguments", [("--help",), ("pins", "verify"), LADDER])
def test_quick_commands_import_nothing_heavy(workspace, arguments):
    (workspace.root / PINNED[0]).write_text("changed")
    command = [sys.executable, "-X", "importtime", "-m", "harness", *arguments]
    lines = subprocess.run(command, capture_output=True, text=True, check=False).stderr.splitlines()
    imported = {line.split("|")[-1].strip() for line in lines}
    assert "typer" in imported
    assert not imported & {"torch", "mlflow", "spacy", "pandas", "numpy", "papermill"}


def test_unknown_names_list_the_valid_ones(workspace, cli):
    design, dataset = cli("ladder", "--design", "nope"), cli(*LADDER[:-1], "nope")
    assert (design.returncode, dataset.returncode) == (2, 2)
    assert "tiny, tiny2" in design.stderr
    assert "The datasets are: own" in dataset.stderr


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (
            "role_check = true\nnormalise = true",
            "exactly one setting of tiny; it changes normalise, role_check",
        ),
        ("role_check = false", "it changes none"),
        ("role_chek = true", "role_chek"),
        ("role_check = ", "not TOML"),
        ('lexicon = "absent"', "frozen/lexicons/absent.toml"),
    ],
)
def test_a_design_makes_exactly_one_valid_change(workspace, settings, message):
    write_design(workspace, "mine", settings)
    with pytest.raises(InputError, match=message):
        pin_design(workspace, STUDY, "mine", reason="A test.")


def test_a_designs_digest_is_that_of_a_plain_file_and_covers_its_word_lists(workspace):
    pin = workspace.pins.pins["meaning/design/tiny"]
    assert hashlib.sha256((workspace.root / pin.path).read_bytes()).hexdigest() == pin.sha256
    with (workspace.root / "frozen/lexicons/english-1.toml").open("a") as lexicon:
        lexicon.write("# more\n")
    assert pin_design(workspace, STUDY, "tiny", reason="A test.").sha256 != pin.sha256


def test_the_bytes_that_were_hashed_are_the_ones_that_are_used(workspace):
    dataset, design = load_dataset(workspace, STUDY, "own"), load_design(workspace, STUDY, "tiny")
    for path in PINNED:
        (workspace.root / path).write_text("changed")
    assert len(list(dataset.cases())) == 12
    assert b"changed" != design.files["lexicon"] != b""


def test_frozen_data_never_changes(workspace, own_cases):
    freeze_dataset(workspace, STUDY, "own", canonical(own_cases), reason="The same again.")
    for name, cases in (("own", own_cases[:2]), ("OWN", own_cases), ("../own", own_cases)):
        with pytest.raises(InputError):
            freeze_dataset(workspace, STUDY, name, canonical(cases), reason="A test.")


def test_relations_are_never_pooled(workspace, own_cases):
    summary = own_cases[0].model_copy(update={"id": "summary", "relation": "supported"})
    with pytest.raises(InputError, match="12 equivalent and 1 supported"):
        canonical([*own_cases, summary])
    freeze_dataset(workspace, STUDY, "summaries", canonical([summary]), reason="A test.")
    with pytest.raises(InputError, match="never pooled"):
        freeze_union(workspace, STUDY, "both", ["own", "summaries"], reason="A test.")


def test_a_union_is_refused_when_a_part_changes(workspace, own_cases):
    more = [case.model_copy(update={"id": f"more-{case.id}"}) for case in own_cases]
    freeze_dataset(workspace, STUDY, "more", canonical(more), reason="A test.")
    freeze_union(workspace, STUDY, "both", ["own", "more"], reason="A test.")
    assert len(load_dataset(workspace, STUDY, "both")) == 24
    (workspace.root / PINNED[0]).write_text("changed")
    with pytest.raises(RefusedError, match=r"own\.jsonl"):
        load_dataset(workspace, STUDY, "both")
