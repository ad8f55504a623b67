import hashlib
import json
from concurrent.futures import ProcessPoolExecutor

import pytest

from harness.errors import InputError, RefusedError
from harness.trust.pins import JOURNAL, PINS, Pins


@pytest.fixture
def pins(tmp_path):
    pins = Pins(tmp_path)
    for name in "abc":
        pins.freeze(name, f"frozen/{name}.txt", name.encode(), reason=f"Because {name}.")
    return pins


def test_a_changed_byte_names_the_file_and_both_digests(pins):
    (pins.root / "frozen/a.txt").write_bytes(b"A")
    with pytest.raises(RefusedError) as refusal:
        pins.read("a")
    for part in ("frozen/a.txt", hashlib.sha256(b"a").hexdigest(), hashlib.sha256(b"A").hexdigest()):
        assert part in str(refusal.value)


def test_a_missing_file_is_refused(pins):
    (pins.root / "frozen/a.txt").unlink()
    with pytest.raises(RefusedError, match=r"frozen/a\.txt is missing"):
        pins.read("a")


def test_editing_the_pin_along_with_the_file_is_refused(pins):
    summary = json.loads((pins.root / PINS).read_text())
    summary["pins"]["a"]["sha256"] = hashlib.sha256(b"A").hexdigest()
    (pins.root / PINS).write_text(json.dumps(summary))
    with pytest.raises(RefusedError, match="without a ruling"):
        Pins(pins.root)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda lines: [lines[0].replace(b"Because", b"Besides"), *lines[1:]], "breaks at line 2"),
        (lambda lines: lines[1:], "breaks at line 1"),
        (lambda lines: lines[:-1], "counts 3 lines"),
        (lambda lines: [*lines[:-1], lines[-1].replace(b"Because", b"Besides")], "Line 3 .* was changed"),
        (lambda lines: [*lines[:-1], lines[-1][:-20]], "Line 3"),
    ],
)
def test_a_damaged_journal_is_refused(pins, damage, message):
    journal = pins.root / JOURNAL
    journal.write_bytes(b"".join(damage(journal.read_bytes().splitlines(keepends=True))))
    with pytest.raises(RefusedError, match=message):
        Pins(pins.root)


def test_a_crash_between_the_journal_and_its_summary_loses_nothing(pins):
    before = (pins.root / PINS).read_bytes()
    pins.freeze("d", "frozen/d.txt", b"d", reason="One more.")
    (pins.root / PINS).write_bytes(before)
    assert Pins(pins.root).read("d") == b"d"


def test_a_pin_needs_a_reason_and_a_standing_pin_no_ruling(pins):
    for reason in (" ", "caf\udce9"):
        with pytest.raises(InputError, match="reason"):
            pins.freeze("d", "frozen/d.txt", b"d", reason=reason)
    pins.freeze("a", "frozen/a.txt", b"a", reason="Again.")
    assert len(Pins(pins.root).rulings) == 3


def test_rulings_from_many_processes_form_one_chain(tmp_path):
    with ProcessPoolExecutor(4) as pool:
        jobs = [
            pool.submit(Pins(tmp_path).freeze, f"k{n}", f"frozen/{n}", b"x", reason="r") for n in range(16)
        ]
        for job in jobs:
            job.result()
    assert len(Pins(tmp_path).pins) == 16
