"""Differences that a model can be confidently wrong about. They cannot reject, and no proof settles them."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import combinations, product

from harness.data.vocabulary import Dimension
from harness.meaning.facts import Text
from harness.meaning.lexicon import Words, phrases
from harness.meaning.records import Finding
from harness.models.syntax import Token

_PREFIX = "doubt."
_ALIKE = 0.75  # The share of letters that two look-alike words have in common, in order.


def is_doubt(check: str) -> bool:
    return check.startswith(_PREFIX)


def doubts(reference: Text, rewrite: Text, *, bare_steps: bool = False) -> Iterator[Finding]:
    def doubt(
        dimension: Dimension, check: str, old: Sequence[Token], new: Sequence[Token], why: str
    ) -> Finding:
        before, after = reference.cover(old), rewrite.cover(new)
        return Finding(
            dimension=dimension,
            status="unknown",
            check=_PREFIX + check,
            reason=why.format(old=f'"{before.text}"', new=f'"{after.text}"'),
            reference_spans=(before,),
            rewrite_spans=(after,),
        )

    for old, new in product(_own_nouns(reference, rewrite), _own_nouns(rewrite, reference)):
        kinds = all(noun.dep == "compound" and not noun.kids("nummod") for noun in (old, new))
        if kinds and old.head and new.head and old.head.lemma == new.head.lemma:
            yield doubt(
                "entity", "kind", [old, old.head], [new, new.head], "{new} may not be the same as {old}"
            )
        elif _look_alike(reference.stem(old), rewrite.stem(new)):
            yield doubt("entity", "look_alike", [old], [new], "{new} looks like {old}, but is another word")
    if crossed := _crossed_steps(reference, rewrite, bare=bare_steps):
        yield doubt("order", "steps", *crossed, "the step {old} has changed places with another")


def lost_sequence(reference: Text, rewrite: Text, words: Words) -> Iterator[Finding]:
    """One text says "after", and the other has no word of time at all: often a sequence told as a cause."""
    order = reference.lexicon.order
    following = (*order.time.backward, *order.time.forward_adverbs)
    for side, text, other in (("reference", reference, rewrite), ("rewrite", rewrite, reference)):
        found = phrases(following).search(text.raw)
        if found and not other.mentions((*following, *order.time.forward, *order.overlap, *words)):
            reason = f'only the {side} gives an order in time, with "{found[0]}"'
            fields = {
                "check": f"{_PREFIX}sequence",
                "reason": reason,
                f"{side}_spans": [text.span(*found.span())],
            }
            yield Finding.model_validate({"dimension": "order", "status": "unknown", **fields})


def lost_condition(reference: Text, summary: Text, words: Words) -> Iterator[Finding]:
    """A summary repeats most of a clause that held on a condition, and has no word of condition itself."""
    conditions = reference.lexicon.scope.conditions
    markers = (*conditions["sufficient"], *conditions["necessary"], *conditions["exception"])
    if summary.mentions((*markers, *words)):
        return
    for found in phrases(markers).finditer(reference.raw):
        marker = reference.under(reference.span(*found.span()))[-1]
        condition = next((token for token in marker.ancestors() if token.dep == "advcl"), None)
        if condition and (verb := condition.head):
            clause = reference.stems(verb.subtree(without=[condition, *verb.kids("conj", "ccomp")]))
            if 2 * len(clause & summary.counts.keys()) > len(clause):
                span = reference.cover(condition.subtree())
                yield Finding(
                    dimension="scope",
                    status="unknown",
                    check=f"{_PREFIX}condition",
                    reason=f'the summary leaves out the condition "{span.text}"',
                    reference_spans=(span,),
                )


def _own_nouns(text: Text, other: Text) -> list[Token]:
    """Nouns that the other text has in no form."""
    nouns = [token for token in text.content(text.tokens) if token.pos in ("NOUN", "PROPN")]
    absent = [noun for noun in nouns if noun.text.isalpha() and text.stem(noun) not in other.counts]
    return [noun for noun in absent if noun.lower not in other.raw.lower()]


def _look_alike(one: str, other: str) -> bool:
    """One word that begins with most of the other is taken for a form of it."""
    shorter, longer = sorted((one, other), key=len)
    related = longer.startswith(shorter[:-1])
    return len(shorter) > 4 and not related and SequenceMatcher(None, one, other).ratio() >= _ALIKE


def _steps(text: Text, *, bare: bool) -> list[list[Token]]:
    """The words of each instruction, in order. With `bare`, any sentence with no subject is one."""
    verbs = [
        token
        for token in text.tokens
        if token.tag == "VB"
        and token.dep in ("ROOT", "conj", "ccomp", "advcl")
        and not any(verb.kids("nsubj", "nsubjpass", "aux") for verb in (token, *token.ancestors()))
    ]
    if bare:  # The parser often takes an opening "Rinse" or "Close" for a noun or an adverb.
        stepless = [root for root in text.tree.roots if not set(verbs) & set(root.subtree())]
        verbs += [root for root in stepless if not root.kids("nsubj", "nsubjpass", "csubj", "expl")]
        verbs.sort(key=lambda token: token.index)
    return [verb.subtree(without=verbs + verb.kids("cc", "punct")) for verb in verbs]


def _crossed_steps(reference: Text, rewrite: Text, *, bare: bool) -> tuple[list[Token], list[Token]] | None:
    """An instruction that has changed places with another, where no word says which comes first."""
    time = reference.lexicon.order.time
    if rewrite.mentions((*time.forward, *time.backward)) or reference.mentions(time.backward):
        return None
    steps, places = _steps(rewrite, bare=bare), []
    for step in _steps(reference, bare=bare):
        shared = [len(reference.stems(step) & rewrite.stems(other)) for other in steps]
        if any(shared) and shared.count(max(shared)) == 1:
            places.append((step, shared.index(max(shared))))
    return next(((step, steps[at]) for (step, at), (_, later) in combinations(places, 2) if at > later), None)
