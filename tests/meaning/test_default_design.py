"""The design that ships as the default, with its real adapter. These sentences are in no dataset."""

import pytest

import harness
from harness.meaning.doubts import doubts
from harness.meaning.records import Pair
from harness.meaning.study import verifier_of
from harness.models.reader import Reader
from harness.runs.checking import find_design

KEPT = [
    ("The porter must lock the gate before ten.", "Before ten, the gate has to be locked by the porter."),
    ("Ilse lent Marek her bicycle.", "Marek borrowed Ilse's bicycle."),
    ("The pool is closed because the pump failed.", "A pump failure has shut the pool."),
]
BROKEN = [
    ("The flight may be delayed.", "The flight will be delayed.", "modality"),
    ("You need not bring a towel.", "You must not bring a towel.", "modality"),
    ("The dam burst because the road flooded.", "The road flooded because the dam burst.", "order"),
    ("Switch off pump 2. Remove the cover.", "Remove the cover. Switch off pump 2.", "order"),
    ("Sales rose after the sign was painted.", "Painting the sign lifted sales.", "order"),
    ("Rinse the wound. Apply the dressing.", "Apply the dressing. Rinse the wound.", "order"),
    ("Fit valve KV-210.", "Install valve KV-201.", "entity"),
    ("The limit is 50 km/h.", "There is a limit of 50 mph.", "value"),
    ("Bring a passport and a photo.", "Bring a passport or a photo.", "scope"),
    ("The board's dismissal of the coach was sudden.", "The coach suddenly dismissed the board.", "role"),
    ("Dry the seeds in the shade.", "The seeds should be dried.", "scope"),
    ("Order at least 40 crates.", "Order at most 40 crates.", "value"),
]


@pytest.mark.parametrize(("reference", "rewrite"), KEPT)
def test_faithful_rewrites_are_accepted(reference, rewrite):
    assert harness.check(reference, rewrite).verdict == "accept"


@pytest.mark.parametrize(("reference", "rewrite", "dimension"), BROKEN)
def test_what_stock_nli_misses_is_not_accepted_and_is_placed(reference, rewrite, dimension):
    result = harness.check(reference, rewrite)
    objections = [finding for finding in result.findings if finding.status != "proved"]
    assert result.verdict != "accept"
    assert dimension in [finding.dimension for finding in objections]
    assert all(finding.reference_spans or finding.rewrite_spans for finding in objections)


def test_a_summary_may_drop_what_a_paraphrase_may_not():
    texts = "The mayor opened the bridge on Friday, and the band played.", "The mayor opened the bridge."
    assert harness.check(*texts, relation="supported").verdict == "accept"
    assert harness.check(*texts).verdict == "reject"


def test_a_summary_may_not_drop_a_condition():
    reference = "Bring a lamp. Guests may swim if a warden is present."
    assert harness.check(reference, "Guests may swim.", relation="supported").verdict != "accept"


def test_a_pair_past_the_models_window_is_not_accepted():
    reference = "Send " + " ".join(f"x{n}q{n}z{n}w{n}v{n}" for n in range(10, 70))
    assert harness.check(reference + " today.", reference + " this day.").verdict == "abstain"


def test_a_rough_pass_changes_no_verdict(monkeypatch):
    """Every quick logit is moved by almost its whole margin, towards acceptance."""
    pairs = [Pair(reference, rewrite) for reference, rewrite, *_ in (*KEPT, *BROKEN)]
    verifier, read = verifier_of(find_design(None), cache=True), Reader.read
    expected = [result.verdict for result in verifier.check_many(pairs)]

    def rough(self, texts):
        readings = read(self, texts)
        if self.precision != "auto":
            return readings
        return [r._replace(pair=tuple(logit - 29 for logit in r.pair), margin=30.0) for r in readings]

    monkeypatch.setattr(Reader, "read", rough)
    assert [result.verdict for result in verifier.check_many(pairs)] == expected


@pytest.mark.parametrize(
    ("reference", "rewrite", "checks"),
    [
        ("We counted the sand martins.", "We tallied the house martins.", ["doubt.kind"]),
        ("She was treated for hypertension.", "They treated her for hypotension.", ["doubt.look_alike"]),
        ("Close the valve. Drain the tank.", "Drain the tank. Close the valve.", ["doubt.steps"]),
        ("Close the valve. Drain the tank.", "Drain the tank after you close the valve.", []),
        ("The inspection is on Monday.", "The inspector comes on Monday.", []),
    ],
)
def test_doubts(checker, reference, rewrite, checks):
    texts = checker.parse([reference, rewrite])
    assert [finding.check for finding in doubts(texts[reference], texts[rewrite], bare_steps=True)] == checks
