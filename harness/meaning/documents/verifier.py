"""Pairs of any length. A short pair goes to the pair verifier whole, and a long one unit by unit."""

import logging
from collections.abc import Callable, Sequence

from harness.meaning.combination import out_of_scope
from harness.meaning.documents.document import Document, Parse
from harness.meaning.documents.equivalent import plan_equivalent
from harness.meaning.documents.language import foreign_language
from harness.meaning.documents.overlap import overlap
from harness.meaning.documents.plan import Plan
from harness.meaning.documents.supported import plan_supported
from harness.meaning.records import Finding, Pair, Result
from harness.models.parser import ParserRef

log = logging.getLogger("harness")

MAX_CHARACTERS = 100_000
MAX_SENTENCES = 2_000
SHORT_SENTENCES = 3
SHORT_WORDS = 80

Check = Callable[[Sequence[Pair]], list[Result]]

_SAME = Finding(
    dimension=None, status="proved", check="document.same", reason="the texts are the same, word for word"
)
_IDENTICAL = Result(verdict="accept", in_scope=True, findings=(_SAME,))


def _sides(pair: Pair) -> tuple[tuple[str, str], ...]:
    return ("reference", pair.reference), ("rewrite", pair.rewrite)


def _if_foreign(pair: Pair) -> Result | None:
    for side, text in _sides(pair):
        if language := foreign_language(text):
            if pair.reference.split() == pair.rewrite.split():
                return _IDENTICAL
            return out_of_scope(
                f"The {side} is not in English (it reads as `{language}`); only English is checked."
            )
    return None


def _is_short(document: Document) -> bool:
    return len(document.sentences) <= SHORT_SENTENCES and len(document.text.split()) <= SHORT_WORDS


class DocumentVerifier:
    """`short` judges a pair at the design's thresholds, and `units` at the documents' own."""

    def __init__(self, *, short: Check, units: Check, parse: Parse, parser: ParserRef) -> None:
        self._short, self._units, self._parse, self._parser = short, units, parse, parser

    def check_many(self, pairs: Sequence[Pair]) -> list[Result]:
        steps = {pair: self._guarded(pair) for pair in dict.fromkeys(pairs)}
        short = [pair for pair, step in steps.items() if step is None]
        results = dict(zip(short, self._short(short), strict=True))
        plans = {pair: step for pair, step in steps.items() if isinstance(step, Plan)}
        refusals = {unit: _if_foreign(unit) for plan in plans.values() for unit in plan.pairs()}
        asked = [unit for unit, refusal in refusals.items() if refusal is None]
        answers = {unit: refusal for unit, refusal in refusals.items() if refusal}
        answers |= zip(asked, self._units(asked), strict=True)
        results |= {pair: plan.result(answers) for pair, plan in plans.items()}
        results |= {pair: step for pair, step in steps.items() if isinstance(step, Result)}
        return [results[pair] for pair in pairs]

    def _guarded(self, pair: Pair) -> Result | Plan | None:
        try:
            return self.examine(pair)
        except (ValueError, LookupError) as error:  # One odd text must not end a run, nor be accepted.
            log.warning("Alignment failed with %s; the case abstains.", type(error).__name__)
            return out_of_scope(f"Alignment failed on this text ({type(error).__name__}).")

    def examine(self, pair: Pair) -> Result | Plan | None:
        """The result if no unit need be judged, None for a short pair, or else the plan."""
        for side, text in _sides(pair):
            if len(text) > MAX_CHARACTERS:
                return out_of_scope(
                    f"The {side} has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}."
                )
        documents = Document(pair.reference, self._parse), Document(pair.rewrite, self._parse)
        if all(map(_is_short, documents)):
            return _if_foreign(pair)
        for (side, text), document in zip(_sides(pair), documents, strict=True):
            if (count := len(document.sentences)) > MAX_SENTENCES:
                return out_of_scope(f"The {side} has {count:,} sentences; the limit is {MAX_SENTENCES:,}.")
            if not count or not any(map(str.isalnum, text)):
                return out_of_scope(f"The {side} has no words.")
        if pair.reference.split() == pair.rewrite.split():
            return _IDENTICAL
        if refusal := _if_foreign(pair):
            return refusal
        carried = overlap(documents[0].wordings, documents[1].wordings, self._parser)
        return (plan_supported if pair.relation == "supported" else plan_equivalent)(documents, carried)
