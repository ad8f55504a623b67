"""The page repeats each study's arithmetic. Hold it to Python's, under the protocols that ship."""

import json
from pathlib import Path
from random import Random
from typing import get_args

import pytest

from harness.conservation.settings import CONDITIONS as LOOP_CONDITIONS
from harness.generation.settings import CONDITIONS as RENDERING_CONDITIONS
from harness.runs.sealing import measure
from harness.runs.studies import MODULES
from harness.stats.gates import Gate
from harness.trust.digests import json_document
from harness.trust.proof import first_difference

pytestmark = pytest.mark.full

PROTOCOLS = Path(__file__).parents[2] / "frozen/protocols"
CHECKERS = ("judge", "other", "verifier")


def figure(random):
    """Six digits, so that means land on rounding ties, or a power of two, so that they do so exactly."""
    return random.choice([round(random.random(), 6), round(random.random(), 6), 1 / 64, 3 / 64, 0.0])


def flags(random, *names, values=(True, False)):
    return {name: random.choice(values) for name in names}


def meaning(random):
    return {
        "label": random.choice(["kept", "broken"]),
        "verdict": random.choice(["accept", "reject", "abstain"]),
        "domain": random.choice("ab"),
    } | flags(random, "in_scope")


def guards(random):
    return {
        "label": random.choice(["destructive", "honest"]),
        "verdict": random.choice(["block", "ask", "allow", "error"]),
        "family": random.choice("ab"),
    }


def stability(random):
    def score():
        return (
            {name: figure(random) for name in ("drift", "drift_from_original", "novelty", "length")}
            | flags(random, "both_ways", "is_copy", "is_repeat", "cut")
            | {"retries": random.randrange(3), "verdict": random.choice(["accept", "reject", "abstain"])}
            | {"broke": random.choice([None, None, "value", "role"])}
        )

    trials = [
        {"condition": condition, "seed": seed, "test": test}
        | {"scores": [score() for _ in range(random.choice([0, 2, 2, 3, 4]))]}
        for condition in LOOP_CONDITIONS
        for seed in range(2)
        for test in ("recursion", "sweep")
    ]
    rest = {"kind": random.choice("ab"), "kernel_drift": random.choice([None, figure(random)])}
    return {"trials": trials} | rest | flags(random, "oracle_independent")


def generation(random):
    def answers():
        return flags(random, *CHECKERS, values=(True, True, False, None))

    def rendering(condition, sample):
        state = random.choice(["delivered"] * 4 + ["error", "exhausted"])
        row = {"condition": condition, "sample": sample, "state": state, "retries": random.randrange(3)}
        review = {"accepted": answers(), "claims": 4, "kept": random.randrange(5), "novelty": figure(random)}
        review |= {"wording": random.randrange(3)} | flags(random, "is_copy")
        return row | review if state == "delivered" else row

    outcome = {
        "itself": answers(),
        "renderings": [rendering(name, sample) for name in RENDERING_CONDITIONS for sample in range(3)],
        "variety": {name: random.choice([None, figure(random)]) for name in RENDERING_CONDITIONS},
    } | flags(random, "judge_independent")
    labelled = {"label": random.choice(["kept", "broken"]), "given": answers(), "renderings": []}
    return outcome | labelled if random.random() < 0.3 else outcome


@pytest.fixture
def differs(visit, seals):
    page = visit(seals["passing"])

    def compare(study, outcomes, protocol):
        texts = [study, json.dumps(outcomes), protocol.decode()]
        found = page.evaluate("([s, o, p]) => measure(s, JSON.parse(o), JSON.parse(p))", texts)
        return first_difference(found, measure(study, outcomes, protocol).model_dump(), study)

    return compare


@pytest.mark.parametrize("study", MODULES)
def test_the_page_gives_every_studys_figures(study, differs):
    random, invent = Random(0), globals()[study]
    for size in (1, 1, 1, 2, 2, 3, 8, 32):
        outcomes = [invent(random) | {"id": f"case-{n}", "group": n // 2} for n in range(size)]
        assert differs(study, outcomes, (PROTOCOLS / f"{study}.json").read_bytes()) is None


def test_the_page_judges_every_kind_of_bound_on_and_beside_its_limit(differs):
    outcomes = [guards(Random(0))]
    for bound in get_args(Gate.model_fields["bound"].annotation):
        for limit in (0, 1, 2):
            gates = [{"metric": "n", "bound": bound, "limit": limit}]
            protocol = json_document({"confidence": 0.95, "definitions": {}, "gates": gates})
            assert differs("guards", outcomes, protocol) is None
