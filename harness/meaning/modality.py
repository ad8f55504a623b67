"""Modality: the force of a statement (must, may, will, need not) and its hedges."""

from collections.abc import Iterator
from functools import cache

from harness.meaning.comparing import Comparison, Pairing, changed, conflict, missing
from harness.meaning.facts import Fact, Stems, Text
from harness.meaning.lexicon import Glossary, Lexicon, phrases
from harness.meaning.links import around
from harness.meaning.records import Finding, Span

ALIKE = ({"permission", "possibility"}, {"prohibition", "inability"})


@cache
def _forces(lexicon: Lexicon) -> Glossary:
    return Glossary(lexicon.modality.forces)


def _event(text: Text, span: Span) -> Stems:
    """The first full verb after a modal or a hedge."""
    return text.stems([token for token in text.content(around(text, span)[1]) if token.pos == "VERB"][:1])


def facts(text: Text) -> Iterator[Fact]:
    for force, match in _forces(text.lexicon).find(text.raw):
        span = text.span(*match.span())
        words = text.under(span)
        inverted = words[0].lower == "should" and any(
            token.pos in ("DET", "PRON", "NOUN", "PROPN") for token in around(text, span)[1][:1]
        )  # "Should it rain" is "if".
        if (
            inverted
            or words[0].pos == "PROPN"
            or (words[0].pos == "NOUN" and words[0].kids("det", "poss") and len(words[0].text) < 6)
        ):
            continue

        yield Fact(
            dimension="modality",
            check="modality.force",
            span=span,
            form=force,
            sides=(_event(text, span),),
        )
    for match in phrases(text.lexicon.modality.hedges).finditer(text.raw):
        span = text.span(*match.span())
        if text.under(span)[0].pos != "NOUN":
            yield Fact(
                dimension="modality",
                check="modality.hedge",
                span=span,
                form="hedge",
                sides=(_event(text, span),),
            )


def _hedged(text: Text) -> bool:
    modality = text.lexicon.modality
    return bool(text.vocabulary & modality.hints) or text.mentions(modality.hedges)


def _compare_forces(comparison: Comparison) -> Iterator[Finding]:
    reference, rewrite = comparison.reference.text, comparison.rewrite.text
    conflicts = reference.lexicon.modality.conflicts
    olds, news = comparison.facts("modality.force")

    def alike(old: Fact, new: Fact) -> bool:
        return old.form == new.form or {old.form, new.form} in ALIKE

    def same_event(old: Fact, new: Fact) -> bool:
        return bool(old.sides[0] & new.sides[0]) or (len(olds) == len(news) and not comparison.may_drop)

    left = Pairing(olds, news)
    yield from left.kept(lambda old, new: alike(old, new) and old.sides == new.sides)
    yield from left.kept(alike)
    for old, new in left.take(lambda a, b: conflict(a.form, b.form, conflicts) and same_event(a, b)):
        # "Will probably" is a possibility, and "may only" or "may not ... until" an obligation.
        firm = [text for text, fact in ((reference, old), (rewrite, new)) if fact.form not in ALIKE[0]]
        softened = {"certainty", "possibility"} & {old.form, new.form} and all(map(_hedged, firm))
        weakened = (
            comparison.may_drop
            and old.form in ("obligation", "certainty", "prohibition")
            and new.form != "exemption"
        )
        yield changed(old, new, sure=not (softened or weakened or comparison.unevenly_turned(old, new)))
    yield from left.rest(comparison)


def compare(comparison: Comparison) -> Iterator[Finding]:
    yield from _compare_forces(comparison)
    left = Pairing(*comparison.facts("modality.hedge"))
    yield from left.kept(lambda old, new: True)
    # A summary may drop a hedged statement whole, or hedge a plain one.
    for old in left.old:
        if not comparison.may_drop or old.sides[0] & comparison.rewrite.text.counts.keys():
            yield missing(old, None, violates=None if _hedged(comparison.rewrite.text) else "modality.hedge")
    for new in left.new:
        sure = not comparison.may_drop and not _hedged(comparison.reference.text)
        yield missing(None, new, violates="modality.hedge" if sure else None)
