"""Order: which of two events comes first, and which causes which."""

from collections.abc import Iterator

from harness.meaning.claims import find_frames
from harness.meaning.comparing import Comparison, Pairing, changed, finding
from harness.meaning.facts import Fact, Stems, Text
from harness.meaning.lexicon import Markers, phrases
from harness.meaning.links import around, main_and_dependent, previous_and_next
from harness.meaning.records import Finding, Span


def _links(text: Text, markers: Markers) -> Iterator[tuple[Span, tuple[Stems, ...]]]:
    """Each marker with its two sides, the earlier or the cause first."""
    for match in phrases((*markers.forward, *markers.backward, *markers.forward_adverbs)).finditer(text.raw):
        span, words = text.span(*match.span()), match[0].lower()
        marker = text.under(span)[-1]
        if words in markers.forward_adverbs:
            before, after = around(text, span)
            purpose = words.endswith("so") and after and after[0].lower in ("that", "as")
            reply = before and before[-1].text == ":"
            if (
                not purpose
                and not reply
                and not any(token.lower in text.lexicon.order.not_steps for token in before)
            ):
                yield span, previous_and_next(text, span)
        elif marker.pos not in ("ADV", "ADJ", "NOUN", "PART") and marker.dep != "amod":
            yield span, main_and_dependent(text, span)[:: 1 if words in markers.forward else -1]
    for frame in find_frames(text):
        verb, roles = frame.predicate, frame.roles
        if verb.pos != "VERB" or "agent" not in roles:
            continue
        others = {verb.lemma: roles.get("patient")} | {
            f"{verb.lemma} {link.lower}": noun for link in verb.kids("prep") for noun in link.kids("pobj")
        }
        for words, other in others.items():
            if other and words in (*markers.forward_verbs, *markers.backward_verbs):
                sides = tuple(text.stems(noun.subtree(without=[verb])) for noun in (roles["agent"], other))
                yield text.cover([verb]), sides[:: 1 if words in markers.forward_verbs else -1]


def facts(text: Text) -> Iterator[Fact]:
    order = text.lexicon.order
    for check, form, markers in (
        ("order.swap", "sequence", order.time),
        ("order.cause", "cause", order.cause),
    ):
        for span, sides in _links(text, markers):
            telling = tuple(frozenset(stem for stem in side if text.counts[stem] == 1) for side in sides)
            yield Fact(dimension="order", check=check, span=span, form=form, sides=telling)
    for match in phrases(order.overlap).finditer(text.raw):
        yield Fact(
            dimension="order",
            check="order.swap",
            span=text.span(*match.span()),
            form="overlap",
            sides=(frozenset(),) * 2,
        )


def _mostly_crossed(old: Fact, new: Fact, verbs: Stems) -> bool:
    """Looser than `alignment`: one event may be reworded past recognition, or the subject stay in front."""
    (a, b), (c, d) = old.sides, new.sides
    crossed, stayed = a & d | b & c, a & c | b & d
    return len(crossed) > max(len(stayed), 1) and bool(crossed & verbs) and not stayed & verbs


def compare(comparison: Comparison) -> Iterator[Finding]:
    texts = comparison.reference.text, comparison.rewrite.text
    verbs = frozenset().union(*(text.stems(t for t in text.tokens if t.pos == "VERB") for text in texts))
    for check, what in (("order.swap", "the order of events"), ("order.cause", "cause and effect")):
        left = Pairing(*comparison.facts(check))
        yield from left.kept(
            lambda old, new: comparison.alignment(old, new) > 0 or old.form == new.form == "overlap"
        )
        crossed = left.take(lambda old, new: comparison.alignment(old, new) < 0)
        if len(left.old) == len(left.new) == 1 and not comparison.may_drop:
            crossed += left.take(lambda old, new: _mostly_crossed(old, new, verbs))
        for old, new in crossed:
            if comparison.unevenly_turned(old, new):  # "Not before" is "only after".
                yield changed(old, new, sure=False)
            else:
                reason = f'"{new.span.text}" reverses {what} given by "{old.span.text.strip(", ")}"'
                yield finding("violated", check, reason, [old], [new])
        yield from left.rest(comparison)
