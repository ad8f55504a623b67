"""Scope: quantifiers, "and" against "or", and conditions."""

from collections.abc import Iterator
from functools import cache

from harness.meaning.comparing import Comparison, Pairing, changed, conflict
from harness.meaning.facts import Fact, Text
from harness.meaning.lexicon import Glossary, Lexicon
from harness.meaning.links import around, main_and_dependent
from harness.meaning.records import Finding

REACH = 3


@cache
def _glossaries(lexicon: Lexicon) -> tuple[Glossary, Glossary, Glossary]:
    scope = lexicon.scope
    return Glossary(scope.quantifiers), Glossary(scope.conditions), Glossary(scope.connectives)


def _quantifiers(text: Text) -> Iterator[Fact]:
    for name, match in _glossaries(text.lexicon)[0].find(text.raw):
        word = text.tree.between(*match.span())[0]
        parts = [noun for link in word.kids("prep") if link.lower == "of" for noun in link.kids("pobj")]
        noun = word.head if word.dep in ("det", "predet", "amod") else next(iter(parts), None)
        if noun is None or noun.pos not in ("NOUN", "PROPN") or name == "none":
            continue
        # "Nearly all" is "most", "a few" is "some", and "every week" is a rate.
        previous = text.tokens[word.index - 1] if word.index else None
        if previous and (
            previous.lower in ("a", "of") or (previous.dep == "advmod" and previous.head in (word, noun))
        ):
            continue
        if noun.lemma not in text.lexicon.units:
            span, sides = text.cover([word, noun]), (text.stems([noun]),)
            yield Fact(dimension="scope", check="scope.quantifier", span=span, form=name, sides=sides)


def _connectives(text: Text) -> Iterator[Fact]:
    """Each "and" and "or", with the few words on either side of it."""
    for name, match in _glossaries(text.lexicon)[2].find(text.raw):
        before, after = (text.content(side) for side in around(text, text.span(*match.span())))
        if before and after and before[-1].pos != "NUM":
            yield Fact(
                dimension="scope",
                check="scope.connective",
                span=text.cover([before[-1], after[0]]),
                form=name,
                sides=(text.stems(before[-REACH:]), text.stems(after[:REACH])),
                locked=name == "or",
            )


def facts(text: Text) -> Iterator[Fact]:
    yield from _quantifiers(text)
    yield from _connectives(text)
    for name, match in _glossaries(text.lexicon)[1].find(text.raw):
        span = text.span(*match.span())
        yield Fact(
            dimension="scope",
            check="scope.condition",
            span=span,
            form=name,
            sides=main_and_dependent(text, span),
        )


def _compare_quantifiers(comparison: Comparison) -> Iterator[Finding]:
    conflicts = comparison.reference.text.lexicon.scope.quantifier_conflicts
    left = Pairing(*comparison.facts("scope.quantifier"))
    yield from left.kept(lambda old, new: old.form == new.form and old.sides == new.sides)
    yield from left.kept(lambda old, new: old.form == new.form)
    for old, new in left.take(lambda a, b: a.sides == b.sides and conflict(a.form, b.form, conflicts)):
        # The first of a conflicting pair is the stronger, and a summary may weaken.
        weakened = comparison.may_drop and (old.form, new.form) in conflicts
        yield changed(old, new, sure=not weakened and not comparison.turned(old, new))
    yield from left.rest(comparison)


def _compare_connectives(comparison: Comparison) -> Iterator[Finding]:
    def same_items(old: Fact, new: Fact) -> bool:
        (a, b), (c, d) = old.sides, new.sides
        return bool((a & c and b & d) or (a & d and b & c))

    def choice(fact: Fact, text: Text) -> bool:
        """Under "any", "may" or a plural subject, "or" lists cases just as "and" does."""
        first = text.top(fact.span)
        listed = first.dep.startswith("nsubj") or first.tag == "NNS"
        return listed or text.mentions(text.lexicon.scope.free_choice)

    reference, rewrite = comparison.reference.text, comparison.rewrite.text
    left = Pairing(*comparison.facts("scope.connective"))
    yield from left.kept(lambda old, new: old.form == new.form and same_items(old, new))
    for old, new in left.take(same_items):
        joint = any(text.mentions(text.lexicon.scope.joint) for text in (reference, rewrite))
        listed = not joint and (choice(old, reference) or choice(new, rewrite))
        # The same word elsewhere in the other text may be the true counterpart.
        elsewhere = any(fact.form == "or" for fact in (*left.old, *left.new))
        unsure = listed or elsewhere or comparison.turned(old, new)
        yield changed(old, new, sure=not unsure)
    yield from left.kept(lambda old, new: old.form == new.form)
    yield from left.rest(comparison)


def _compare_conditions(comparison: Comparison) -> Iterator[Finding]:
    reference, rewrite = comparison.reference.text, comparison.rewrite.text
    left = Pairing(*comparison.facts("scope.condition"))
    yield from left.kept(lambda old, new: old.form == new.form and comparison.alignment(old, new) >= 0)
    for old, new in left.take(lambda old, new: old.form != new.form and comparison.alignment(old, new) > 0):
        # "Unless" is "if not", in however many ways the "not" can be put.
        sure = "exception" not in (old.form, new.form) or reference.counts.keys() == rewrite.counts.keys()
        yield changed(old, new, sure=sure and not comparison.turned(old, new))
    yield from left.rest(comparison)


def compare(comparison: Comparison) -> Iterator[Finding]:
    yield from _compare_quantifiers(comparison)
    yield from _compare_connectives(comparison)
    yield from _compare_conditions(comparison)
