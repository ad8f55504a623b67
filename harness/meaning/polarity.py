"""Polarity: negations lost, added or moved, and words turned into their opposites."""

from collections.abc import Iterator

from harness.meaning.comparing import Comparison, Pairing, changed, conflict, missing
from harness.meaning.facts import Fact, Reading, Stems, Text
from harness.meaning.records import Finding
from harness.models.syntax import Token


def _negated(word: Token) -> list[Token]:
    """What a negator bears on: its head, or the complement of a head such as "be"."""
    head = word.head or word
    return [head, *head.kids("acomp", "attr", "xcomp")]


def _context(text: Text, word: Token) -> Stems:
    """The words that `word` is said of: its dependents, and for a modifier its head and the head's."""
    near = [word] if word.pos == "VERB" or word.head is None else [word, word.head]
    return text.stems([*near[1:], *(kid for token in near for kid in token.children if kid is not word)])


def facts(text: Text) -> Iterator[Fact]:
    polarity = text.lexicon.polarity
    opposable = {word for pair in polarity.antonyms for word in pair}
    for token in text.tokens:
        following = text.tokens[token.index + 1 : token.index + 3]
        # "No more than" is an operator, "not only" a conjunction and "No. 4" a label.
        idiom = any(word.lower in polarity.idioms for word in following) or token.text == "No."
        if token.lower in polarity.negators and not idiom and token.pos != "INTJ":
            target = _negated(token)
            span, sides = text.cover([token, target[0]]), (text.stems(target),)
            yield Fact(dimension="polarity", check="polarity.negation", span=span, form="not", sides=sides)
        word = token.lemma.lower()
        if token.pos in ("VERB", "ADJ", "ADV") or word in opposable:
            span = text.cover([token])
            yield Fact(
                dimension="polarity",
                check="polarity.antonym",
                span=span,
                form=word,
                sides=(_context(text, token),),
                locked=False,
            )


def _novel(text: Text, other: Text) -> list[Token]:
    return [token for token in text.tokens if token.lemma.lower() not in other.vocabulary]


def _may_negate(text: Text, other: Text) -> bool:
    """Whether a word that only `text` has could do the work of a negation."""
    polarity, novel = text.lexicon.polarity, _novel(text, other)
    return bool(text.turns(text.tokens)) or any(
        token.lemma.lower() in polarity.hints
        or token.lower.endswith(polarity.suffixes)
        or (token.lower.startswith(polarity.prefixes) and len(token.lower) > 4)
        for token in novel
    )


def _flipped(negation: Fact, own: Reading, other: Reading) -> bool:
    """Whether the other text plainly asserts what this, the only negation, denies."""
    (target,) = negation.sides
    asserted = bool(target) and target <= other.text.counts.keys()
    verbal = own.text.top(negation.span).pos in ("VERB", "AUX")
    alone = len(own.text.turns(own.text.tokens)) == 1 and all(own.text.counts[stem] == 1 for stem in target)
    governed = own.text.stems(own.text.top(negation.span).subtree()) - other.text.counts.keys()
    return asserted and verbal and alone and len(governed) <= 1 and not _may_negate(other.text, own.text)


def _compare_antonyms(comparison: Comparison) -> Iterator[Finding]:
    reference, rewrite = comparison.reference.text, comparison.rewrite.text
    polarity = reference.lexicon.polarity

    def opposed(old: Fact, new: Fact) -> bool:
        short, long = sorted((old.span.text.lower(), new.span.text.lower()), key=len)
        prefixed = len(short) > 3 and long.endswith(short) and long.removesuffix(short) in polarity.prefixes
        false = {long, old.form, new.form} & polarity.false_opposites
        return (prefixed and not false) or conflict(old.form, new.form, polarity.antonyms)

    olds, news = comparison.facts("polarity.antonym")
    left = Pairing(
        [fact for fact in olds if fact.form not in rewrite.vocabulary],
        [fact for fact in news if fact.form not in reference.vocabulary],
    )
    for old, new in left.take(opposed):
        # Where a text has two such words, the opposite may answer to the other one.
        simple = len(reference.tree.roots) == 1 and not comparison.may_drop
        same_topic = simple or len(old.sides[0] & new.sides[0]) > 1
        compared = reference.mentions(("than",)) or rewrite.mentions(("than",))
        yield changed(old, new, sure=same_topic and not compared and not comparison.turned(old, new))


def compare(comparison: Comparison) -> Iterator[Finding]:
    reference, rewrite = comparison.reference, comparison.rewrite
    left = Pairing(*comparison.facts("polarity.negation"))
    yield from left.kept(lambda old, new: old.sides[0] & new.sides[0] or old.span.text == new.span.text)
    for old in left.old:
        if _flipped(old, reference, rewrite):
            yield missing(old, None, violates="polarity.negation")
        elif not comparison.may_drop:
            yield missing(old, None)
    for new in left.new:
        yield missing(None, new, violates="polarity.negation" if _flipped(new, rewrite, reference) else None)
    yield from _compare_antonyms(comparison)
