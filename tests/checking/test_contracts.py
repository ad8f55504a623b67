import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import harness
from harness.errors import InputError
from harness.meaning.comparing import Comparison
from harness.meaning.contract import Contract
from harness.meaning.drafting import FactReader, draft
from harness.meaning.study import STUDY, verifier_of
from harness.meaning.unlocking import amendments
from harness.meaning.wording import Edit, Edited, Wording
from harness.runs.checking import Checking
from harness.runs.designs import load_design

pytestmark = pytest.mark.usefixtures("small")


def drafted(reference, *unlock, **more):
    """The contract that the command writes, with some (dimension, text[, nth]) unlocked."""
    file = tomllib.loads(Checking().draft(reference))
    for wanted in unlock:
        [fact] = [f for f in file["facts"] if tuple(f.values())[1:] == wanted]
        fact["locked"] = False
    return Contract.model_validate(file | more)


# A reference, the fact to unlock, a rewrite that changes it alone, and rewrites that change something else.
UNLOCKS = [
    (
        "Order at least 40 crates by Friday.",
        ("value", "at least 40"),
        "Order about 55 crates by Friday.",
        [
            "Order about 55 crates by Monday.",
            "Order about 55 barrels by Friday.",
            "Never order 55 crates by Friday.",
        ],
    ),
    (
        "The deposit is £40 and the fee is £40.",
        ("value", "£40", 1),
        "The deposit is £50 and the fee is £40.",
        ["The deposit is £40 and the fee is £50.", "The deposit is £50 and the fee is £50."],
    ),
    (
        "The shop closes on Sunday.",
        ("value", "Sunday"),
        "The shop closes.",
        ["The shop opens.", "The shop never closes."],
    ),
    (
        "Send the form to Mira Oduya today.",
        ("entity", "Mira Oduya"),
        "Send the form to Odell today.",
        ["Send the form to Odell tomorrow.", "Do not send the form to Odell today."],
    ),
    (
        "Guests must sign the register.",
        ("modality", "must"),
        "Guests may sign the register.",
        ["Guests must not sign the register.", "Guests may burn the register."],
    ),
    (
        "All rooms have a desk.",
        ("scope", "All rooms"),
        "Some rooms have a desk.",
        ["Some large rooms have a desk.", "Some rooms have a sink."],
    ),
    (
        "The lift won't stop at the cellar.",
        ("polarity", "won't stop"),
        "The lift will stop at the cellar.",
        ["The lift will stop at the roof."],
    ),
    ("Mira paid Tom.", ("role", "Mira paid Tom"), "Tom paid Mira.", ["Tom sued Mira.", "Tom paid Ann."]),
    (
        "Stir the sauce for 5 minutes before you add the salt.",
        ("order", "before"),
        "Stir the sauce for 5 minutes after you add the salt.",
        ["Stir the sauce for 9 minutes after you add the salt."],
    ),
]


@pytest.mark.parametrize(("reference", "fact", "allowed", "others"), UNLOCKS)
def test_an_unlock_lets_its_own_change_through_and_no_other(reference, fact, allowed, others):
    assert not harness.check(reference, allowed, contract=drafted(reference))
    contract = drafted(reference, fact)
    checked = harness.check(reference, allowed, contract=contract)
    assert checked, str(checked)
    assert "is unlocked" in str(checked)
    assert harness.check(reference, reference, contract=contract)
    assert [text for text in others if harness.check(reference, text, contract=contract)] == []


def test_unlocked_names_may_not_change_places():
    contract = drafted("Mira paid Tom.", ("entity", "Mira"), ("entity", "Tom"))
    assert harness.check("Mira paid Tom.", "Ann paid Bob.", contract=contract)
    assert harness.check("Mira paid Tom.", "Tom paid Mira.", contract=contract).verdict == "reject"


def test_aliases_make_names_equal_and_spans_are_of_the_texts_as_written():
    reference = "The Lessee must pay the Lessor £400."
    contract = drafted(reference, aliases=[["the tenant", "the Lessee"], ["the landlord", "the Lessor"]])
    assert not harness.check(reference, "The tenant must pay the landlord £400.")
    assert harness.check(reference, "The tenant must pay the landlord £400.", contract=contract)
    for rewrite in ("The landlord must pay the tenant £400.", "The tenant must pay the landlord £40."):
        checked = harness.check(reference, rewrite, contract=contract)
        assert checked.verdict == "reject"
        for span in (span for finding in checked.findings for span in finding.reference_spans):
            assert reference[span.start : span.end] == span.text
    assert "The Lessee must pay the Lessor [[£400]]." in str(checked)


def test_verbatim_wording_rejects_a_faithful_paraphrase():
    reference, contract = "Guests must sign in.", Contract(verbatim=["must sign"])
    assert harness.check(reference, "Guests have to sign in.")
    assert harness.check(reference, "Guests must\nsign in.", contract=contract)
    checked = harness.check(reference, "Guests have to sign in.", contract=contract)
    assert (checked.verdict, [finding.check for finding in checked.grounds]) == (
        "reject",
        ["contract.verbatim"],
    )


def test_a_fact_that_the_design_cannot_prove_abstains_and_is_named():
    pair = "Guests must sign in.", "Guests have to sign in."
    assert harness.check(*pair, contract=drafted(pair[0]))
    assert harness.check(*pair, design="tiny")
    checked = harness.check(*pair, design="tiny", contract=drafted(pair[0]))
    assert checked.verdict == "abstain"
    assert 'modality: the contract locks "must", which this design cannot prove' in str(checked)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('reference_sha256 = "00"', "another reference"),
        ('verbatim = ["4"]', "which no reference says"),
        ('verbatim = [" "]', "cannot be empty"),
        ('aliases = [["a", "b"], ["c", "B"]]', "two groups"),
        ('facts = [{ dimension = "value", text = "40", nth = 2 }]', "which no reference says"),
        ('facts = [{ dimension = "value", text = "crates", locked = false }]', "no value fact"),
        ('facts = [{ dimension = "value", text = "40", locked = "no" }]', "facts.0.locked"),
        ("verbatin = []", "verbatin"),
        ("verbatim = [", "not TOML"),
    ],
)
def test_a_contract_that_would_have_no_effect_is_refused(tmp_path, text, message):
    (tmp_path / "contract.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        harness.check("Order 40 crates.", "Order 50 crates.", contract=tmp_path / "contract.toml")


@pytest.fixture(scope="module")
def reader(small_ladder):
    return FactReader(verifier_of(load_design(small_ladder, STUDY, "C3"), cache=False).checker)


PIECES = st.sampled_from(
    [
        *"0123456789 ,.:/-%£$\"'\\#\n\x1b\x7f\u202e½²٣😀",
        " ",
        " ",
        "1e9",
        "9" * 40,
        "March ",
        " km",
        " pm",
        "half ",
        "twenty ",
        " and ",
        " per day",
        "at least ",
        " not ",
        "must ",
        "Mira ",
        " before ",
        " million",
        "third ",
        "Monday ",
        "past ",
    ]
)


@settings(derandomize=True, max_examples=80, deadline=None)
@given(*[st.lists(PIECES, min_size=1, max_size=14).map("".join).filter(str.strip)] * 2)
def test_no_text_breaks_the_value_parsers_or_its_own_contract(reader, reference, rewrite):
    old, new = reader.read(reference), reader.read(rewrite)
    Contract.model_validate(tomllib.loads(draft(old))).require_fit([reference])
    for span in (
        *(fact.span for fact in old.facts),
        *(e.span for e in amendments(Comparison(old, new), old.facts)),
    ):
        assert reference[span.start : span.end] == span.text != ""


@settings(derandomize=True, max_examples=200)
@given(st.lists(st.tuples(st.text("abc", min_size=1), st.none() | st.text("xy")), min_size=1))
def test_spans_find_their_way_back_through_edits(words):
    wording, start, spans = Wording(" ".join(word for word, _ in words)), 0, []
    for word, _ in words:
        spans.append(wording.span(start, start + len(word)))
        start += len(word) + 1
    edited = Edited(
        wording.text, [Edit(s, new) for s, (_, new) in zip(spans, words, strict=True) if new is not None]
    )
    assert edited.text == " ".join(word if new is None else new for word, new in words)
    for span, (word, new) in zip(spans, words, strict=True):
        assert edited.forward(span).text == (word if new is None else new)
        assert new == "" or edited.back(edited.forward(span)) == span
