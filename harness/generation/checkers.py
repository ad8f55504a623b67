"""Checking a rewrite claim by claim, with an NLI model or with a generator that answers yes or no."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from harness.generation.bench import recorded
from harness.generation.overlap import words
from harness.generation.settings import CheckerRef
from harness.models.cache import Cache
from harness.models.generators.prompts import Prompts
from harness.models.generators.requests import Request
from harness.models.nli import Nli
from harness.models.refs import ModelRef

Texts = tuple[str, str]
# For each text and claim, whether the claim follows; None where the checker could not say.
Follows = Callable[[Sequence[Texts]], list[bool | None]]

ANSWER_TOKENS = 48
ANSWERS = {"yes": True, "no": False}


class Opinion(NamedTuple):
    claims: int  # Of the reference.
    lost: tuple[str, ...]  # Those that the rewrite does not carry.
    added: tuple[str, ...]  # Claims of the rewrite that the reference does not carry.

    @property
    def accepts(self) -> bool:
        return not self.lost and not self.added


def checker_of(checker: CheckerRef, prompts: Prompts, *, entails_at: float, cache: bool) -> Follows:
    if isinstance(checker, ModelRef):
        nli = Nli(checker, cache=Cache.default() if cache else None)
        return lambda pairs: [
            scores.entailment >= entails_at if scores else None
            for scores in nli.score(pairs, thresholds=[entails_at])
        ]
    generator = recorded(checker, cache=cache)

    def follows(pairs: Sequence[Texts]) -> list[bool | None]:
        asked = (prompts.messages("check", {"text": text, "claim": claim}) for text, claim in pairs)
        requests = [Request(messages=m, seed=0, temperature=0, max_tokens=ANSWER_TOKENS) for m in asked]
        return [None if r.fault else ANSWERS.get(words(r.text)[0]) for r in generator.generate(requests)]

    return follows


def opinions(
    follows: Follows, pairs: Sequence[Texts], claims: Mapping[str, Sequence[str]]
) -> dict[Texts, Opinion | None]:
    """For each reference and rewrite. There is no opinion if a claim went unanswered, or a text has none."""
    sides = [side for reference, rewrite in pairs for side in ((reference, rewrite), (rewrite, reference))]
    questions = list(dict.fromkeys((text, claim) for text, other in sides for claim in claims[other]))
    answers = dict(zip(questions, follows(questions), strict=True))

    def opinion(reference: str, rewrite: str) -> Opinion | None:
        carried = [(claim, answers[rewrite, claim]) for claim in claims[reference]]
        grounded = [(claim, answers[reference, claim]) for claim in claims[rewrite]]
        if not carried or not grounded or any(answer is None for _, answer in carried + grounded):
            return None
        lost, added = (tuple(claim for claim, yes in side if not yes) for side in (carried, grounded))
        return Opinion(len(carried), lost, added)

    return {pair: opinion(*pair) for pair in pairs}
