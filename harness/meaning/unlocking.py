"""Setting aside the change to an unlocked fact, and no other.

The reference is amended, never the rewrite, and only in the fact's own words: they give way to a fact of the
same kind from the rewrite, or go. So whichever counterpart is picked, the amended reference is one that the
contract permits, and the whole rewrite must still be proved against it. A wrong pick costs only an accept.
"""

from collections.abc import Iterator, Sequence
from functools import cache

from harness.data.vocabulary import Dimension
from harness.meaning.comparing import Comparison, distinct
from harness.meaning.facts import Fact, Reading, Stems, Text
from harness.meaning.records import Span
from harness.meaning.wording import Edit, Wording, overlap
from harness.models.syntax import Token

SAME_SENTENCE = 0.25  # The share of their content words that two sentences have in common.
NEIGHBOURS = 3
POSITIVE_FORCES = frozenset({"obligation", "advice", "permission", "possibility", "certainty", "hedge"})


def _counterparts(comparison: Comparison, check: str) -> dict[Fact, Fact]:
    """Facts of one kind, paired one to one by how alike their surroundings are."""

    @cache
    def sentence(text: Text, root: Token) -> Stems:
        return text.stems(root.subtree())

    def surroundings(reading: Reading) -> Iterator[tuple[Fact, Stems, set[tuple[int, str]]]]:
        text = reading.text
        for fact in reading.of(check):
            words = text.under(fact.span)
            near = [(-n, words[0].index - n) for n in range(1, NEIGHBOURS + 1)]
            near += [(n, words[-1].index + n) for n in range(1, NEIGHBOURS + 1)]
            neighbours = {(n, text.tokens[i].lower) for n, i in near if 0 <= i < len(text.tokens)}
            yield fact, sentence(text, words[0].root), neighbours

    ranked, news = [], list(surroundings(comparison.rewrite))
    for old, old_words, old_near in surroundings(comparison.reference):
        for new, new_words, new_near in news:
            shared = len(old_words & new_words) / max(1, min(len(old_words), len(new_words)))
            if shared >= SAME_SENTENCE:
                beside = sum(1 / abs(n) for n, _ in old_near & new_near)
                ranked.append((2 * shared + beside + (old.form == new.form), old, new))
    pairs: dict[Fact, Fact] = {}
    taken: set[Fact] = set()
    for _, old, new in sorted(ranked, key=lambda entry: -entry[0]):
        if old not in pairs and new not in taken:
            pairs[old] = new
            taken.add(new)
    return pairs


def _own_words(fact: Fact, text: Text) -> Span:
    """A quantifier, a connective or a negation without the words that it bears on."""
    tokens = text.under(fact.span)
    if fact.check == "scope.quantifier":
        return text.cover(tokens[:1])
    if fact.check == "scope.connective":
        phrases = text.lexicon.scope.connectives[fact.form]
        wording = Wording(text.raw)
        found = (span for phrase in phrases for span in wording.find(phrase, any_case=True))
        return next((span for span in found if overlap(span, fact.span)), fact.span)
    if fact.check == "polarity.negation":
        return text.cover([token for token in tokens if token.lower in text.lexicon.polarity.negators][:1])
    return fact.span


def _dropped(fact: Fact, text: Text) -> Edit:
    """Remove the fact's words, with the preposition or the half of a contraction that would be left."""
    span = _own_words(fact, text)
    tokens = text.under(span)
    before, top = text.tokens[max(tokens[0].index - 1, 0)], text.top(span)
    if fact.check == "polarity.negation" and before is not tokens[0] and before.end == span.start:
        return Edit(text.cover([before, *tokens]), before.lemma if before.tag == "MD" else before.text)
    if top.dep == "pobj" and top.head is before and set(top.subtree()) <= set(tokens):
        span = text.cover([before, *tokens])
    return Edit(text.span(len(text.raw[: span.start].rstrip(" ")), span.end), "")


def _parties_exchanged(fact: Fact, text: Text) -> list[Edit]:
    tokens = text.content(text.under(fact.span))
    parties = [[token for token in tokens if text.stem(token) in side] for side in distinct(fact.sides)]
    if not all(parties):
        return []
    first, second = map(text.cover, parties)
    return [] if overlap(first, second) else [Edit(first, second.text), Edit(second, first.text)]


def _reversed(fact: Fact, text: Text) -> list[Edit]:
    """Turn the marker round, so that each event keeps its own values and modals."""
    order = text.lexicon.order
    markers, words = order.time if fact.check == "order.swap" else order.cause, fact.span.text.lower()
    if words in markers.backward:
        return [Edit(fact.span, (*markers.forward, *markers.forward_adverbs)[0])]
    if words in (*markers.forward, *markers.forward_adverbs):
        return [Edit(fact.span, " " * words.startswith(",") + markers.backward[0])]
    return []


def _amendment(old: Fact, new: Fact | None, comparison: Comparison, *, may_negate: bool) -> list[Edit]:
    reference, rewrite = comparison.reference.text, comparison.rewrite.text
    if old.dimension in ("role", "order"):
        if new and "overlap" in (old.form, new.form):
            return [Edit(old.span, new.span.text)]
        if not new or old.form != new.form or comparison.alignment(old, new) >= 0:
            return []
        return (_reversed if old.dimension == "order" else _parties_exchanged)(old, reference)
    if old.dimension == "modality" and not may_negate:
        was, now = (fact is None or fact.form in POSITIVE_FORCES for fact in (old, new))
        if was != now:  # "Must" to "must not" is also a change of polarity.
            return []
    if new is None:
        return [] if old.check == "scope.connective" else [_dropped(old, reference)]
    if old.dimension == "entity" and any(Wording(reference.raw).find(new.span.text)):
        return []  # Another party of the reference in this one's place is a change of role.
    if old.dimension == "polarity":
        return []
    return [Edit(_own_words(old, reference), _own_words(new, rewrite).text)]


def amendments(comparison: Comparison, unlocked: Sequence[Fact]) -> list[Edit]:
    """The edits that bring the unlocked facts of the reference into line with the rewrite."""
    counterparts = {check: _counterparts(comparison, check) for check in {fact.check for fact in unlocked}}
    names: dict[str, Fact] = {}
    edits = []
    for old in unlocked:
        new = counterparts[old.check].get(old)
        if new and old.dimension == "entity":  # One party must not become two.
            new = names.setdefault(old.form, new)
        may_negate = any(f.dimension == "polarity" and overlap(f.span, old.span) for f in unlocked)
        edits += _amendment(old, new, comparison, may_negate=may_negate)
    return edits


def facts_at(reading: Reading, dimension: Dimension, span: Span) -> list[Fact]:
    """The facts that a term of a contract names: those with just its words, or else those that it touches."""
    touched = [fact for fact in reading.facts if fact.dimension == dimension and overlap(fact.span, span)]
    return [fact for fact in touched if fact.span == span] or touched
