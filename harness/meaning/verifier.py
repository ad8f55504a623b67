"""A design at work: pairs in, verdicts with their grounds out."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from harness.data.vocabulary import Dimension
from harness.meaning.adapted import AdapterProver
from harness.meaning.checks import Checker
from harness.meaning.claims import Claim, find_claims
from harness.meaning.combination import out_of_scope, with_proof, without_model
from harness.meaning.comparing import Comparison
from harness.meaning.documents.verifier import DocumentVerifier
from harness.meaning.doubts import doubts, lost_condition, lost_sequence
from harness.meaning.entailment import EntailmentProver
from harness.meaning.facts import Reading, Text
from harness.meaning.lexicon import read_lexicon
from harness.meaning.plugin import Plugin
from harness.meaning.private_cache import PrivateCache
from harness.meaning.proof import Obligation, Prover, Task
from harness.meaning.records import Pair, Result, Span
from harness.meaning.settings import Settings
from harness.models.cache import Cache

log = logging.getLogger("harness")

MAX_CHARACTERS = 4000
Side = Literal["reference", "rewrite"]


def _unreadable(pair: Pair) -> Result | None:
    for side, text in (("reference", pair.reference), ("rewrite", pair.rewrite)):
        if len(text) > MAX_CHARACTERS:
            return out_of_scope(f"The {side} has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}.")
        if not any(character.isalnum() for character in text):
            return out_of_scope(f"The {side} has no words.")
    return None


def _sides(pair: Pair) -> tuple[Side, ...]:
    """The texts whose claims need proof."""
    return ("rewrite",) if pair.relation == "supported" else ("rewrite", "reference")


def _whole_texts(pair: Pair) -> Iterator[Obligation]:
    for side in _sides(pair):
        text = getattr(pair, side)
        yield Obligation(side, Claim(text, Span(start=0, end=len(text), text=text)), frozenset({"role"}))


def _claims(side: Side, reading: Reading, locked: Sequence[Dimension]) -> Iterator[Obligation]:
    for claim in find_claims(reading.text):
        inside = {
            fact.dimension for fact in reading.facts if claim.span.start <= fact.span.start < claim.span.end
        }
        yield Obligation(side, claim, frozenset(inside.intersection(locked) | {"role"}))


class Verifier:
    """`files` holds the bytes of each of `settings.files()`. Models load when they are first needed."""

    def __init__(self, settings: Settings, files: Mapping[str, bytes], *, cache: Cache | None = None) -> None:
        self.settings = settings
        parses = PrivateCache(cache.path) if cache else None
        self.checker = Checker(settings, read_lexicon(files["lexicon"]), cache=parses)
        self.plugin = Plugin(settings.checker, files["checker"]) if settings.checker else None
        self.prover: Prover = (
            AdapterProver(settings, files["adapter"], cache=cache)
            if settings.adapter
            else EntailmentProver(settings, cache=cache)
        )
        self.documents: DocumentVerifier | None = None
        if settings.documents is not None:
            own = {"documents": None, "thresholds": settings.thresholds | settings.documents}
            units = Verifier(settings.model_copy(update=own), files, cache=cache)
            self.documents = DocumentVerifier(
                short=self._check_pairs,
                units=units.check_many,
                parse=self.checker.parse,
                parser=settings.parser,
            )

    def check_many(self, pairs: Sequence[Pair]) -> list[Result]:
        if self.plugin:
            return self.plugin.check_many(pairs)
        return self.documents.check_many(pairs) if self.documents else self._check_pairs(pairs)

    def _check_pairs(self, pairs: Sequence[Pair]) -> list[Result]:
        refusals = {pair: _unreadable(pair) for pair in pairs}
        readable = [pair for pair, refusal in refusals.items() if refusal is None]
        raws = [text for pair in readable for text in (pair.reference, pair.rewrite)]
        texts = self.checker.parse(raws if self.checker.dimensions else [])
        results = {pair: refusal for pair, refusal in refusals.items() if refusal}
        tasks = []
        for pair in readable:
            try:
                step = self._examine(pair, texts)
            except Exception as error:  # One odd text must not end a run, and must not be accepted.
                log.warning("A check failed with %s; the case abstains.", type(error).__name__)
                step = out_of_scope(f"A check failed on this text ({type(error).__name__}).")
            if isinstance(step, Task):
                tasks.append(step)
            else:
                results[pair] = step
        for task, proof in zip(tasks, self.prover.prove(tasks), strict=True):
            results[task.pair] = with_proof(task.findings, proof, self.settings)
        return [results[pair] for pair in pairs]

    def _examine(self, pair: Pair, texts: Mapping[str, Text]) -> Result | Task:
        """The result if the checks decide it, or else what is left for the model to prove."""
        if not self.checker.dimensions:
            return Task(pair, tuple(_whole_texts(pair)))
        reference, rewrite = (self.checker.read(texts[raw]) for raw in (pair.reference, pair.rewrite))
        comparison = Comparison(reference, rewrite, pair.relation)
        findings, locked = self.checker.compare(comparison), self.checker.locked(comparison)
        if result := without_model(findings, self.settings, any_locked=bool(locked)):
            return result
        if self.settings.doubts:
            findings += doubts(reference.text, rewrite.text, bare_steps=self.settings.bare_steps)
        if self.settings.time_words and pair.relation == "equivalent":
            findings += lost_sequence(reference.text, rewrite.text, self.settings.time_words)
        if self.settings.condition_words and pair.relation == "supported":
            findings += lost_condition(reference.text, rewrite.text, self.settings.condition_words)
        if self.settings.representation == "text":
            return Task(pair, tuple(_whole_texts(pair)), tuple(findings))
        claims = (
            claim for side in _sides(pair) for claim in _claims(side, getattr(comparison, side), locked)
        )
        return Task(pair, tuple(claims), tuple(findings))
