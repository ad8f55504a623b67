import runpy
from pathlib import Path

import pytest

from harness.meaning.records import Pair

RENT = "The rent is 900 pounds a month."
PETS = "Dogs are banned from the garden."
BOILER = "The landlord services the boiler every spring."
KEYS = "Spare keys are kept at the lodge."
BINS = "The bins are emptied on Fridays."
LEASE = f"{RENT} {PETS}\n\n{BOILER} {KEYS} {BINS}"
STEPS = ["Unplug the mixer.", "Remove the blade.", "Rinse the bowl.", "Dry the lid."]


def check(verifier, reference, rewrite, relation="equivalent"):
    [result] = verifier.check_many([Pair(reference, rewrite, relation)])
    for finding in result.findings:
        for text, spans in ((reference, finding.reference_spans), (rewrite, finding.rewrite_spans)):
            assert all(text[span.start : span.end] == span.text for span in spans)
    return result.verdict, [finding for finding in result.findings if finding.status != "proved"]


def asked(verifier, *pair):
    return [(unit.reference, unit.rewrite) for unit in verifier.documents.examine(Pair(*pair)).pairs()]


def test_a_short_pair_is_judged_as_without_the_setting(build, verifier):
    pairs = [
        Pair(RENT, "The rent is 800 pounds a month."),
        Pair("Zorvath quenched Ylmuk.", "Ylmuk quenched Zorvath."),
    ]
    assert verifier.check_many(pairs) == build().check_many(pairs)


def test_a_faithful_reordered_rewrite_is_accepted_and_only_its_change_is_judged(verifier):
    passive = "Every spring the boiler is serviced by the landlord."
    rewrite = f"{passive} {KEYS} {BINS}\n\n{RENT} {PETS}"
    assert asked(verifier, LEASE, rewrite) == [(BOILER, passive)]
    assert check(verifier, LEASE, rewrite) == ("accept", [])


def test_a_merge_and_a_split_are_one_unit(verifier):
    merged = "The lodge holds spare keys, and Friday is when the bins are emptied."
    rewrite = f"{RENT} {PETS} {BOILER} {merged}"
    assert asked(verifier, LEASE, rewrite) == [(f"{KEYS} {BINS}", merged)]
    assert asked(verifier, rewrite, LEASE) == [(merged, f"{KEYS} {BINS}")]


def test_a_change_is_placed_through_wrapped_lines(verifier):
    verdict, [finding] = check(verifier, LEASE, LEASE.replace("emptied on Fridays", "emptied\n   on Mondays"))
    assert (verdict, finding.rewrite_spans[0].text) == ("reject", "Mondays")
    assert "rewrite paragraph 2, sentence 3" in finding.reason


def test_dropped_and_added_sentences_reject(verifier):
    shorter = LEASE.replace(PETS, "")
    for pair, name in (((LEASE, shorter), "document.dropped"), ((shorter, LEASE), "document.added")):
        verdict, [finding] = check(verifier, *pair)
        assert (verdict, finding.check) == ("reject", name)
        assert PETS in finding.reason


def test_a_pronoun_is_judged_with_its_antecedent(verifier):
    old, new = "The pump feeds the tank. It is steel.", "The tank is fed by the pump. It is steel."
    assert asked(verifier, f"{LEASE} {old}", f"{LEASE} {new}") == [(old, new)]
    ann, eve, she = "Ann owns the flat.", "Eve runs the shop.", "She is retired."
    verdict, findings = check(verifier, f"{LEASE} {ann} {she} {eve}", f"{LEASE} {ann} {eve} {she}")
    assert (verdict, findings[0].check) == ("abstain", "document.antecedent")


@pytest.mark.parametrize(("line", "verdict"), [("{}. {}\n", "reject"), ("{1} ", "abstain")])
def test_swapped_steps_are_never_accepted(verifier, line, verdict):
    texts = (
        "".join(line.format(n, STEPS[i]) for n, i in enumerate(o, 1)) for o in ((0, 1, 2, 3), (1, 0, 2, 3))
    )
    found, [finding] = check(verifier, *texts)
    assert (found, finding.dimension) == (verdict, "order")


def test_an_item_moved_to_another_list_is_left_to_read(verifier):
    text = "Guests may bring:\n- towels\n- {}\n\nStaff will confiscate:\n- knives\n- {}"
    verdict, findings = check(
        verifier, text.format("cameras", "fireworks"), text.format("fireworks", "cameras")
    )
    assert verdict == "abstain"
    assert {f.rewrite_spans[0].text for f in findings if f.check == "document.moved"} == {
        "cameras",
        "fireworks",
    }


def test_a_cited_clause_cannot_be_renumbered(verifier):
    text = f"1. {RENT}\n2. {{}}\n3. {{}}\n\nClause 2 is void in winter."
    verdict, findings = check(verifier, text.format(PETS, KEYS), text.format(KEYS, PETS))
    assert verdict == "abstain"
    assert "document.number" in {finding.check for finding in findings}


def test_a_summary_is_judged_against_what_is_retrieved_for_it(verifier):
    assert check(verifier, LEASE, KEYS, "supported") == ("accept", [])
    wrong = "The rent is 700 pounds a month."
    assert asked(verifier, LEASE, f"{KEYS} {wrong}", "supported") == [(RENT, wrong)]
    assert check(verifier, LEASE, f"{KEYS} {wrong}", "supported")[0] == "reject"


def test_other_languages_abstain_unless_identical(verifier):
    german = "Der Mieter muss die Miete bis {} zahlen."
    for before in ("", f"{LEASE} "):
        verdict, findings = check(
            verifier, before + german.format("Freitag"), before + german.format("Montag")
        )
        assert verdict == "abstain"
        assert "not in English" in findings[0].reason
    assert check(verifier, german, german) == ("accept", [])


@pytest.mark.parametrize(
    ("text", "why"),
    [("word " * 20_001, "100,000"), ("Go on. " * 2001, "2,000"), (" ", "no words")],
    ids=["long", "many", "empty"],
)
def test_limits(verifier, text, why):
    verdict, [finding] = check(verifier, LEASE, text)
    assert verdict == "abstain"
    assert why in finding.reason


def test_assembled_documents_are_seeded_and_record_their_break():
    assemble = runpy.run_path(str(Path(__file__).parents[2] / "datasets/documents/build.py"))["assemble"]
    cases = [
        {"id": f"{label}{n}", "group": str(n), "label": label, "relation": "equivalent"}
        | {"reference": f"Bay {n} is open.", "rewrite": f"Bay {n} is {word}."}
        for n in range(12)
        for label, word in (("kept", "unlocked"), ("broken", "shut"))
    ]
    documents = list(assemble(cases, each=8, seed=0))
    assert documents == list(assemble(cases, each=8, seed=0))
    assert [document.rewrite.count("shut") for document in documents] == [0] * 8 + [1] * 8
    assert all("shut" in d.rewrite[slice(*d.parts[d.planted]["rewrite"])] for d in documents[8:])
