"""Rendering a batch of references, and putting every text before every checker."""

from collections.abc import Mapping, Sequence
from itertools import product

from harness.generation.bench import VERIFIER, Bench
from harness.generation.checkers import Texts, checker_of, opinions
from harness.generation.lockstep import Failed
from harness.generation.records import Answer, Rendering, Review
from harness.generation.rendering import contract_of, render
from harness.generation.settings import CONDITIONS, JUDGE, Condition, Settings, Terms
from harness.generation.writing import Attempt, objections_of
from harness.meaning.claims import find_claims
from harness.meaning.records import Pair
from harness.meaning.verifier import MAX_CHARACTERS
from harness.models.refs import ModelRef
from harness.study import Design, Row


class Experiment:
    def __init__(self, settings: Settings, design: Design, terms: Terms, *, cache: bool) -> None:
        self._settings, self._bench = settings, Bench(settings, design, cache=cache)
        self._checkers = {
            name: checker_of(checker, self._bench.writer.prompts, entails_at=terms.entails_at, cache=cache)
            for name, checker in settings.every_checker.items()
        }

    def run(self, cases: Sequence[Row]) -> list[Answer]:
        bench, judge = self._bench, self._settings.judge
        contracts = {
            case["text"]: contract_of(bench, case["text"]) for case in cases if "rewrite" not in case
        }
        draws = list(product(CONDITIONS, range(self._settings.samples)))
        keys = [(text, condition, sample) for text in contracts for condition, sample in draws]
        loops = [render(bench.writer, text, contracts[text], c, sample=n) for text, c, n in keys]
        written = dict(zip(keys, bench.run(loops), strict=True))

        pairs = [
            (case["text"], text) for case in cases for text in (case["text"], case.get("rewrite")) if text
        ]
        pairs += [
            (key[0], attempts[-1].text)
            for key, attempts in written.items()
            if not isinstance(attempts, Failed) and not attempts[-1].objections
        ]
        reviews = self._reviews(list(dict.fromkeys(pairs)))

        def answer(case: Row) -> Answer:
            text, independent = case["text"], not (isinstance(judge, ModelRef) and bench.enforces_with(judge))
            base = Answer(judge_independent=independent, itself=reviews[text, text])
            if "rewrite" in case:
                return base.model_copy(update={"given": reviews[text, case["rewrite"]]})
            renderings = tuple(_rendering(text, c, n, written[text, c, n], reviews) for c, n in draws)
            return base.model_copy(update={"contract": contracts[text], "renderings": renderings})

        return list(map(answer, cases))

    def _reviews(self, pairs: list[Texts]) -> dict[Texts, Review]:
        texts = list(dict.fromkeys(text for pair in pairs for text in pair))
        parsed = self._bench.verifier.checker.parse([text for text in texts if len(text) <= MAX_CHARACTERS])
        claims = {
            t: [claim.statement for claim in find_claims(parsed[t])] if t in parsed else [] for t in texts
        }
        found = {name: opinions(follows, pairs, claims) for name, follows in self._checkers.items()}
        reviews = {}
        for pair, result in zip(pairs, self._bench.verify([Pair(*pair) for pair in pairs]), strict=True):
            each = {name: by_pair[pair] for name, by_pair in found.items()}
            judged = each[JUDGE]
            reviews[pair] = Review(
                text=pair[1],
                accepted={name: o.accepts if o else None for name, o in each.items()}
                | {VERIFIER: result.verdict == "accept"},
                objections={name: o.lost + o.added for name, o in each.items() if o}
                | {VERIFIER: objections_of(result)},
                claims=judged.claims if judged else 0,
                kept=judged.claims - len(judged.lost) if judged else 0,
            )
        return reviews


def _rendering(
    reference: str,
    condition: Condition,
    sample: int,
    written: list[Attempt] | Failed,
    reviews: Mapping[Texts, Review],
) -> Rendering:
    if isinstance(written, Failed):
        return Rendering(condition=condition, sample=sample, state="error", error=written.reason)
    base = Rendering(condition=condition, sample=sample, state="none found", attempts=tuple(written))
    if written[-1].objections:
        return base
    review = reviews[reference, written[-1].text]
    if review.accepted[JUDGE] is None:
        return base.model_copy(update={"state": "error", "error": "The judge gave no answer on a claim."})
    return base.model_copy(update={"state": "delivered", "review": review})
