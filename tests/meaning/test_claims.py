import pytest

from harness.meaning.claims import find_claims, find_frames


def parsed(checker, text):
    return checker.parse([text])[text]


@pytest.mark.parametrize(
    ("text", "statements"),
    [
        ("The mill closed. The town shrank.", ["The mill closed.", "The town shrank."]),
        ("The mill closed and the workers left.", ["The mill closed.", "The workers left."]),
        (
            "The clerk signed the form and left the office.",
            ["The clerk signed the form.", "The clerk left the office."],
        ),
        (
            "The pilot, who lives in Oslo, flew the plane.",
            ["The pilot flew the plane.", "The pilot lives in Oslo."],
        ),
    ],
)
def test_independent_statements_become_claims(checker, text, statements):
    assert [claim.statement for claim in find_claims(parsed(checker, text))] == statements


@pytest.mark.parametrize(
    "text",
    [
        "If it rains, the match stops and the fans leave.",
        "The mill closes or the town shrinks.",
        "The clerk said that the mill closed and the town shrank.",
        "The crane arrives today. It costs $180 a day.",
        "The pilot who lives in Oslo flew the plane.",
    ],
)
def test_statements_that_depend_on_each_other_stay_together(checker, text):
    assert [claim.statement for claim in find_claims(parsed(checker, text))] == [text]


@pytest.mark.parametrize(
    "text",
    [
        "The auditor inspected the bank.",
        "The bank was inspected by the auditor.",
        "We met the auditor who inspected the bank.",
        "The auditor arrived and inspected the bank.",
        "The auditor's inspection of the bank took a week.",
    ],
)
def test_roles_do_not_depend_on_the_construction(checker, text):
    (frame,) = (f for f in find_frames(parsed(checker, text)) if f.predicate.text.startswith("inspect"))
    assert {role: noun.text for role, noun in frame.roles.items()} == {"agent": "auditor", "patient": "bank"}
