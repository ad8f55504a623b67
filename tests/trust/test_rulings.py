import json
import re
from itertools import product
from pathlib import Path
from typing import get_args

import pytest

from harness.errors import InputError, RefusedError
from harness.runs.governance import add_key, remove_key, set_rules
from harness.runs.studies import MODULES
from harness.runs.workspace import Workspace
from harness.stats.gates import Gate
from harness.trust import chain, dsse
from harness.trust.digests import sha256
from harness.trust.limits import Limit
from harness.trust.pins import JOURNAL, Pins
from harness.trust.rulings import APPROVAL_TYPE, Pin, Ruling, approval_sentence

GATE = {"metric": "false_accept_upper", "bound": "at most", "limit": 0.01}
FLOOR = {"metric": "kept_accepted", "bound": "at least", "limit": 0.7}
PROTOCOL = {"confidence": 0.95, "definitions": {}, "gates": [GATE, FLOOR], "terms": {"entails_at": 0.5}}
SPEC = 'law = "x"\nfloor = %d\n' + '[[probes]]\nname = "p"\nrun = ["true"]\nstatus = 0\n' * 3


@pytest.fixture
def solo(tmp_path):
    return Workspace(tmp_path / "solo")


@pytest.fixture
def shared(solo, signers):
    for name in ("first", "second"):
        add_key(solo, name, signers[name].public, reason="A test.")
    return solo


@pytest.fixture
def set_text(solo, tmp_path):
    def set_(key, text):
        (file := tmp_path / "new").write_text(text)
        return set_rules(solo, key, file, reason="A test.")

    return set_


def waiting(act):
    with pytest.raises(RefusedError, match="needs two keys") as refusal:
        act()
    return re.search(r"proposal (\w+)", str(refusal.value))[1]


def pin_x(pins, data):
    return waiting(lambda: pins.freeze("x", "frozen/x", data, reason="A test."))


def sign_both(pins, name, signers):
    pins.propose(name, signers["first"].private)
    return pins.approve(name, signers["second"].private)


def test_a_ruling_waits_for_a_second_listed_key(shared, signers):
    pins, name = shared.pins, pin_x(shared.pins, b"one")
    with pytest.raises(RefusedError, match="author signs first"):
        pins.approve(name, signers["second"].private)
    pins.propose(name, signers["first"].private)
    assert pin_x(pins, b"one") == name
    with pytest.raises(RefusedError, match="another key must approve"):
        pins.approve(name, signers["first"].private)
    with pytest.raises(InputError, match="not listed"):
        pins.approve(name, signers["third"].private)
    assert not (shared.root / "frozen/x").exists()
    ruling = pins.approve(name, signers["second"].private)
    assert (ruling.proposer, ruling.approver, pins.proposals.ids()) == ("first", "second", [])
    assert Pins(shared.root).read("x") == b"one"
    assert approval_sentence(pins.rulings) == "Of 3 rulings, a second key approved 1; 2 are self-approved."


def test_a_change_to_the_list_needs_two_keys_as_well(shared, signers, cli):
    waiting(lambda: add_key(shared, "third", signers["third"].public, reason="A test."))
    name = waiting(lambda: remove_key(shared, "second", reason="A test."))
    assert f"waiting: {name}" in cli("rulings", "list", cwd=shared.root).stdout
    for verb, signer in (("propose", "first"), ("approve", "second")):
        assert Pins(shared.root).docket.keys.shared
        assert (
            cli("rulings", verb, name, "--key", signers[signer].private_file, cwd=shared.root).returncode == 0
        )
    shared.pins.freeze("x", "frozen/x", b"alone again", reason="A test.")
    assert shared.pins.rulings[-1].approver == "self-approved"


def test_files_that_belong_together_all_wait_as_proposals(shared, signers):
    files = [(name, f"frozen/{name}", name.encode()) for name in ("card", "adapter")]
    waiting(lambda: shared.pins.freeze_all(files, reason="A test."))
    for name in shared.pins.proposals.ids():
        sign_both(shared.pins, name, signers)
    assert [shared.pins.read(name) for name in ("card", "adapter")] == [b"card", b"adapter"]


def test_one_key_cannot_be_two_signers(solo, signers):
    add_key(solo, "first", signers["first"].public, reason="A test.")
    with pytest.raises(InputError, match="two names"):
        add_key(solo, "alias", signers["first"].public, reason="A test.")


def test_a_proposal_cannot_change_after_its_author_signed(shared, signers):
    name = pin_x(shared.pins, b"one")
    shared.pins.propose(name, signers["first"].private)
    (shared.pins.proposals.folder / f"{name}.data").write_bytes(b"two")
    with pytest.raises(RefusedError, match="changed after it was made"):
        shared.pins.approve(name, signers["second"].private)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"proposer_signature": None}, "signature of its proposer"),
        ({"approver": "first"}, "another key must approve"),
        ({"approver": "self-approved"}, "signature of its approver"),
        ({"reason": "Something that the proposer never said."}, "signature of its proposer"),
    ],
)
def test_a_line_written_by_hand_is_held_to_the_same_rules(shared, signers, change, message):
    ruling = shared.pins.propose(pin_x(shared.pins, b"one"), signers["first"].private)
    append_approved(shared, ruling.model_copy(update={"approver": "second"} | change), signers["second"])
    with pytest.raises(RefusedError, match=message):
        Pins(shared.root)


def test_an_approver_cannot_use_an_old_proposal_again(shared, signers):
    _, move, _ = [sign_both(shared.pins, pin_x(shared.pins, data), signers) for data in (b"a", b"b", b"a")]
    append_approved(shared, move, signers["second"])
    with pytest.raises(RefusedError, match="repeats a proposal"):
        Pins(shared.root)


def append_approved(workspace, ruling, signer):
    journal = workspace.root / JOURNAL
    ruling = ruling.model_copy(update={"previous": chain.tip(journal, Ruling)})
    signature = dsse.sign(signer.private, APPROVAL_TYPE, ruling.approved())
    chain.append(journal, ruling.model_copy(update={"approver_signature": signature}))


def test_a_solo_workspace_cannot_name_an_approver(solo):
    ruling = Ruling(date="", key="x", pin=Pin(path="x", sha256=""), reason="r", approver="someone")
    chain.append(solo.root / JOURNAL, ruling)
    with pytest.raises(RefusedError, match="can only be self-approved"):
        Pins(solo.root)


@pytest.mark.parametrize(
    "change",
    [
        {"gates": [GATE | {"limit": 0.011}, FLOOR]},
        {"gates": [GATE, FLOOR | {"limit": 0.69}]},
        {"gates": [GATE | {"bound": "at least"}, FLOOR]},
        {"gates": [GATE | {"bound": "under", "limit": 0.5}, FLOOR]},
        {"terms": {"entails_at": 0.01}},
        {"terms": {}},
        {"gates": [FLOOR]},
        {"confidence": 0.9},
    ],
)
def test_a_gate_is_never_loosened(solo, set_text, change):
    before = set_text("meaning/protocol", json.dumps(PROTOCOL))
    with pytest.raises(RefusedError, match="only tighten"):
        set_text("meaning/protocol", json.dumps(PROTOCOL | change))
    assert sha256(Pins(solo.root).read("meaning/protocol")) == before.sha256


def test_a_limit_counts_as_no_looser_exactly_when_it_lets_no_new_figure_pass():
    bounds = get_args(Gate.model_fields["bound"].annotation)
    gates = [Gate(metric="m", bound=bound, limit=limit) for bound, limit in product(bounds, (1, 3))]
    for old, new in product(gates, gates):
        no_looser = all(old.passes(figure) for figure in range(5) if new.passes(figure))
        assert Limit(new.bound, new.limit).within(Limit(old.bound, old.limit)) == no_looser, (old, new)
        assert not Limit(new.bound, float("nan")).within(Limit(old.bound, old.limit))


@pytest.mark.parametrize("study", MODULES)
def test_each_shipped_gate_can_be_tightened_and_not_loosened(study, set_text):
    protocol = json.loads((Path(__file__).parents[2] / f"frozen/protocols/{study}.json").read_text())
    set_text(f"{study}/protocol", json.dumps(protocol))
    for gate in protocol["gates"]:
        limit, step = gate["limit"], 0.001 if gate["bound"] == "at least" else -0.001
        gate["limit"] = limit - step
        with pytest.raises(RefusedError, match=f"only tighten.*{gate['metric']}"):
            set_text(f"{study}/protocol", json.dumps(protocol))
        gate["limit"] = min(1, limit + step)
        set_text(f"{study}/protocol", json.dumps(protocol))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"confidence": 95}, "such as 0.95"),
        ({"gates": [GATE, FLOOR | {"limit": 80}]}, "write 70% as 0.7"),
        ({"gates": [GATE, FLOOR, FLOOR | {"metric": "coverge"}]}, "no metric 'coverge'.*coverage"),
        ({"gates": [GATE, FLOOR, GATE | {"limit": 1}]}, "two gates"),
        ({"gates": [GATE | {"limit": float("nan")}, FLOOR]}, "not a valid protocol"),
    ],
)
def test_a_slip_that_could_not_be_taken_back_makes_no_ruling(solo, set_text, change, message):
    with pytest.raises(InputError, match=message):
        set_text("meaning/protocol", json.dumps(PROTOCOL | change))
    assert Pins(solo.root).rulings == []


@pytest.mark.parametrize(
    "path", [JOURNAL, "frozen/rulings.head", "frozen/pins.json", "frozen/x/../keys.json"]
)
def test_an_approval_cannot_replace_the_journal_or_another_pins_file(shared, signers, path):
    name = waiting(lambda: shared.pins.freeze("x", path, b"", reason="A test."))
    with pytest.raises(RefusedError, match="the journal's or another pin's"):
        sign_both(shared.pins, name, signers)
    assert len(Pins(shared.root).rulings) == 2


def test_a_damaged_proposal_hides_neither_the_journal_nor_the_others(shared, cli):
    damaged, sound = pin_x(shared.pins, b"one"), pin_x(shared.pins, b"two")
    (shared.pins.proposals.folder / f"{damaged}.data").unlink()
    done = cli("rulings", "list", cwd=shared.root)
    assert (done.returncode, damaged in done.stderr, f"waiting: {sound}" in done.stdout) == (4, True, True)


def test_gates_and_floors_tighten_and_then_stay_tight(solo, set_text):
    tighter = PROTOCOL | {"gates": [GATE | {"limit": 0.005}, FLOOR, FLOOR | {"metric": "coverage"}]}
    for key, loose, tight in (
        ("meaning/protocol", json.dumps(PROTOCOL), json.dumps(tighter)),
        ("spec/mine", SPEC % 2, SPEC % 3),
    ):
        old, new = set_text(key, loose), set_text(key, tight)
        ruling = Pins(solo.root).rulings[-1]
        assert (ruling.old_sha256, ruling.pin, solo.pins.read(key)) == (old.sha256, new, tight.encode())
        with pytest.raises(RefusedError, match="only tighten"):
            set_text(key, loose)


@pytest.mark.parametrize(("quoted", "message"), [(SPEC % 1, "only tighten"), (SPEC % 3, "must quote")])
def test_a_loosening_written_by_hand_is_refused(solo, set_text, quoted, message):
    old = set_text("spec/mine", SPEC % 2)
    pin = Pin(path=old.path, sha256=sha256((SPEC % 1).encode()))
    texts = {"old_text": SPEC % 2, "text": quoted}
    ruling = Ruling(date="", key="spec/mine", old_sha256=old.sha256, pin=pin, reason="r", **texts)
    chain.append(solo.root / JOURNAL, ruling)
    with pytest.raises(RefusedError, match=message):
        Pins(solo.root)
