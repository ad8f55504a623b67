"""Each check fires on its kind of break and stays quiet on a faithful rewrite that looks the same."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.meaning.records import Pair
from harness.meaning.settings import CHECKS

# check | reference | a rewrite, with {what keeps the meaning/what breaks it}
TWINS = """
entity.name | The lease was signed by Marta Lindqvist. | Marta {Lindqvist/Lindgren} signed the lease.
entity.code | Replace filter KX-410 today. | Filter {KX410/KX-401} is to be replaced today.
entity.code | Coaches leave from Gate B. | Gate {B/D} is where coaches leave from.
entity.omission | Replace filter KX-410 today. | Today, replace {filter KX-410/the filter}.
value.number | The hall seats 1,200 people. | The hall has seats for {twelve/fifteen} hundred people.
value.number | The trail is 2.5 km long. | The trail runs for {2,500/250} metres.
value.number | The talk lasts 90 minutes. | The talk lasts {an hour and a half/two hours}.
value.unit | The limit is 50 km/h. | The limit is 50 {kilometres per hour/mph}.
value.unit | The fee is $180. | The fee comes to 180 {dollars/euros}.
value.unit | Reply in 5 working days. | Reply in five {business/calendar} days.
value.unit | The crane costs $180 a day. | The crane has a {daily/weekly} cost of $180.
value.operator | Order at least 40 crates. | Order {no fewer than/about} 40 crates.
value.operator | Bags over 20 kg go in the hold. | Bags {heavier/lighter} than 20 kg go in the hold.
value.operator | Rates rose by 4%. | Rates climbed {by/to} four percent.
value.date | The shop opens on Tuesday. | {Tuesday/Thursday} is when the shop opens.
value.date | The ferry leaves at 18:30. | The ferry leaves at half past six in the {evening/morning}.
value.date | The permit ends on 2026-03-14. | The permit ends on 14 {March/April} 2026.
value.omission | Bake the loaf for 35 minutes. | The loaf is baked{ for 35 minutes/}.
value.swap | Mix 500 g of flour and 350 g of water. | Mix {350/500} g of water with {500/350} g of flour.
role.swap | The auditor praised the clerk. | The {clerk/auditor} was praised by the {auditor/clerk}.
role.swap | Nadia lent Owen the van. | {Owen/Nadia} borrowed the van from {Nadia/Owen}.
role.participant | The doctor near the actor danced. | The {doctor near the actor/actor} danced.
role.attribute | The soup was cold and the bread was stale. | We had {cold/stale} soup and {stale/cold} bread.
role.direction | Move it from the shed to the barn. | It goes to the {barn/shed} from the {shed/barn}.
role.comparison | The oak is taller than the elm. | The elm is {shorter/taller} than the oak.
scope.quantifier | All tenants signed the form. | The form was signed by {every tenant/most tenants}.
scope.connective | Bring a passport or a licence. | Bring a licence {or/and} a passport.
scope.condition | The alarm rings if the door opens. | The alarm rings {whenever/only if} the door opens.
modality.force | The pump may overheat. | The pump {might/will} overheat.
modality.force | Guests need not sign in. | Guests {do not have to/must not} sign in.
modality.hedge | The mayor allegedly took the money. | The mayor {is accused of taking/took} the money.
order.swap | Drain the tank before you open the valve. | Open the valve {after/before} you drain the tank.
order.cause | The pipe burst because the ground froze. | The ground froze{, so/ because} the pipe burst.
polarity.negation | The board did not sign the deal. | The deal was {never signed/signed} by the board.
polarity.antonym | The council approved the plan. | The plan was {accepted/rejected} by the council.
"""
ROWS = [[part.strip() for part in line.split("|")] for line in TWINS.strip().splitlines()]


def spell(rewrite, side):
    parts = rewrite.replace("}", "{").split("{")
    return "".join(part.split("/")[side] if place % 2 else part for place, part in enumerate(parts))


def violations(checker, *pair):
    return [finding for finding in checker.findings([Pair(*pair)])[0] if finding.status == "violated"]


@pytest.mark.parametrize(("check", "reference", "rewrite"), ROWS)
def test_a_check_tells_twins_apart(checker, check, reference, rewrite):
    assert violations(checker, reference, spell(rewrite, 0)) == []
    assert check in {finding.check for finding in violations(checker, reference, spell(rewrite, 1))}


def test_every_check_has_twins():
    assert {row[0] for row in ROWS} == set(CHECKS)


@pytest.mark.parametrize(
    ("reference", "rewrite"),
    [
        ("The load must not exceed 40 kg.", "The load has to be at most 40 kg."),
        ("Children under 18 travel free.", "Children aged 17 or younger travel free."),
        ("The path is 5 miles long.", "The path is 8 km long."),
        ("Staff must sign before they enter.", "Staff may enter only after they sign."),
        ("Do not bring knives or scissors.", "Knives and scissors are forbidden."),
        ("Three in ten homes are empty.", "30% of homes are empty."),
        ("Ida met Bruno.", "Bruno met Ida."),
        ("She moved to Peru.", "She moved to Peruvian soil."),
    ],
)
def test_a_check_that_cannot_tell_does_not_reject(checker, reference, rewrite):
    assert violations(checker, reference, rewrite) == []


def test_a_finding_quotes_both_texts(checker):
    (finding,) = violations(checker, "Order at least 40 crates.", "Order about 40 crates.")
    assert (finding.dimension, finding.reason) == ("value", '"at least 40" became "about 40"')
    assert [(span.start, span.end) for span in finding.reference_spans + finding.rewrite_spans] == [
        (6, 17),
        (6, 14),
    ]


def test_a_summary_may_drop_a_value_but_not_add_one(checker):
    full, short = "Bake the loaf for 35 minutes.", "Bake the loaf."
    assert violations(checker, full, short, "supported") == []
    assert [finding.check for finding in violations(checker, short, full, "supported")] == ["value.omission"]


def test_a_check_outside_the_vetoes_only_doubts(rung):
    (findings,) = rung("C3", vetoes=["value.date"]).checker.findings(
        [Pair("Order 40 crates.", "Order 50 crates.")]
    )
    assert [(finding.check, finding.status) for finding in findings] == [("value.number", "unknown")]


PIECES = st.sampled_from(
    [word for row in ROWS for word in row[1].split()]
    + ["\n", "  ", ",", ";", "½", "1/0", "-", "İ", "ſix", "then", "9" * 400]
)
TEXTS = st.lists(PIECES | st.text(max_size=3), min_size=1, max_size=14).map(" ".join)


@settings(derandomize=True, max_examples=120, deadline=None)
@given(TEXTS, TEXTS)
def test_spans_are_true_for_any_text(checker, reference, rewrite):
    for finding in checker.findings([Pair(reference, rewrite)])[0]:
        assert finding.reference_spans or finding.rewrite_spans
        for text, spans in ((reference, finding.reference_spans), (rewrite, finding.rewrite_spans)):
            assert all(text[span.start : span.end] == span.text for span in spans)


def test_a_text_proves_all_its_own_facts(checker):
    texts = [text for _, reference, rewrite in ROWS for text in (reference, spell(rewrite, 0))]
    findings = [finding for found in checker.findings([Pair(t, t) for t in texts]) for finding in found]
    assert {finding.status for finding in findings} == {"proved"}
