"""Role: who acts on whom, from where to where, and which side of a comparison is which."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

from harness.meaning.claims import Frame, find_frames, phrase
from harness.meaning.comparing import Comparison, Pairing, conflict, distinct, finding
from harness.meaning.facts import Fact, Text
from harness.meaning.links import around
from harness.meaning.records import Finding
from harness.models.syntax import Token


def _fact(text: Text, check: str, form: str, anchor: Token, *nouns: Token, locked: bool = True) -> Fact:
    phrases = [phrase(noun) for noun in nouns]
    span = text.cover([anchor, *(token for words in phrases for token in words)])
    sides = tuple(text.stems(words) for words in phrases)
    return Fact(dimension="role", check=check, span=span, form=form, sides=sides, locked=locked)


def _parsed_plainly(frame: Frame, text: Text) -> bool:
    """False for the shapes that the parser gets wrong: two verbs side by side, an active verb with "by"."""
    words = frame.predicate.root.subtree()
    stacked = any(a.pos == b.pos == "VERB" for a, b in pairwise(words))
    reduced = any(token.lower == "by" and not (token.head and token.head.kids("auxpass")) for token in words)
    return (
        frame.predicate.pos == "VERB"
        and not stacked
        and not reduced
        and text.counts[text.stem(frame.predicate)] == 1
    )


def _frame_facts(text: Text, frame: Frame) -> Iterator[Fact]:
    verb, roles = frame.predicate, frame.roles
    name = verb.lemma.lower()
    if name in text.lexicon.roles.symmetric:
        return
    for role in ("patient", "recipient", "source"):
        if "agent" in roles and role in roles:
            yield _fact(text, "role.swap", name, verb, roles["agent"], roles[role])
    for role in ("agent", "patient") if _parsed_plainly(frame, text) else ():
        if role in roles and roles[role].pos in ("NOUN", "PROPN"):
            yield _fact(text, "role.participant", f"{role} of {name}", verb, roles[role], locked=False)


def _directions(text: Text) -> Iterator[Fact]:
    """One "from" with one "to" in the same sentence."""
    for root in text.tree.roots:
        links = [token for token in root.subtree() if token.kids("pobj")]
        sources = [link for link in links if link.lower == "from"]
        goals = [link for link in links if link.lower in ("to", "into", "onto")]
        if len(sources) == len(goals) == 1:
            ends = [link.kids("pobj")[0] for link in (*sources, *goals)]
            yield _fact(text, "role.direction", "from, to", sources[0], *ends)


def _comparisons(text: Text) -> Iterator[Fact]:
    for than in text.tokens:
        if than.lower != "than":
            continue
        before, after = around(text, text.cover([than]))
        degrees = [token for token in before if token.tag in ("JJR", "RBR")]
        if len(degrees) == 1 and after and not after[0].text[0].isdigit():
            degree = degrees[0]
            quality = (
                text.stems(before[before.index(degree) + 1 :][:1])
                if degree.lower in text.lexicon.roles.degrees
                else ()
            )
            yield Fact(
                dimension="role",
                check="role.comparison",
                span=text.cover([*before, *after]),
                form=" ".join([degree.lower, *quality]),
                sides=(text.stems(before[: before.index(degree)]), text.stems(after)),
            )


def _attributes(text: Text, frames: Sequence[Frame]) -> Iterator[Fact]:
    """What an adjective or a possessive is said of, before its noun or through "is"."""
    said = [(word, word.head) for word in text.tokens if word.dep in ("amod", "poss") and word.head]
    said += [
        (f.roles["attribute"], f.roles["theme"]) for f in frames if {"theme", "attribute"} <= f.roles.keys()
    ]
    for word, noun in said:
        if noun.lemma != "one" and text.counts[text.stem(word)] == text.counts[text.stem(noun)] == 1:
            span, sides = text.cover([word, noun]), (text.stems([noun]),)
            yield Fact(
                dimension="role",
                check="role.attribute",
                span=span,
                form=text.stem(word),
                sides=sides,
                locked=False,
            )


def facts(text: Text) -> Iterator[Fact]:
    frames = list(find_frames(text))
    for frame in frames:
        yield from _frame_facts(text, frame)
    yield from _attributes(text, frames)
    yield from _directions(text)
    yield from _comparisons(text)


def _compare_actions(comparison: Comparison) -> Iterator[Finding]:
    converses = comparison.reference.text.lexicon.roles.converses
    left = Pairing(*comparison.facts("role.swap"))

    def converse(old: Fact, new: Fact) -> bool:
        return conflict(old.form, new.form, converses)

    def unmoved(old: Fact, new: Fact) -> bool:
        """The same two parties in the same places, which under a converse verb is a swap."""
        agent_stays = old.sides[0] & new.sides[0] and not old.sides[0] & new.sides[1]
        verbs = (
            old.form not in comparison.rewrite.text.vocabulary
            and new.form not in comparison.reference.text.vocabulary
        )
        return bool(
            agent_stays and verbs and old.sides[1] & new.sides[1] and comparison.alignment(old, new) > 0
        )

    yield from left.kept(lambda old, new: old.form == new.form and comparison.alignment(old, new) > 0)
    yield from left.kept(lambda old, new: converse(old, new) and comparison.alignment(old, new) < 0)
    yield from left.changed(lambda old, new: old.form == new.form and comparison.alignment(old, new) < 0)
    yield from left.changed(lambda old, new: converse(old, new) and unmoved(old, new))
    yield from left.rest(comparison)


def _compare_participants(comparison: Comparison) -> list[Finding]:
    """In a rewrite with no new word, a verb whose subject or object is now someone else."""
    olds, news = comparison.facts("role.participant")
    rewrite = comparison.rewrite.text
    if not rewrite.counts.keys() <= comparison.reference.text.counts.keys():
        return []

    def displaced(old: Fact, new: Fact) -> bool:
        (was,), (now,) = old.sides, new.sides
        # "She melted the butter" gives "the butter melted"; a party still named may have kept its role.
        object_before = any(
            fact.form == new.form.replace("agent", "patient", 1) and fact.sides[0] & now for fact in olds
        )
        still_named = was & rewrite.counts.keys() and not comparison.may_drop
        return old.form == new.form and bool(was and now) and not (was & now or object_before or still_named)

    return Pairing(olds, news).changed(displaced)


def _compare_attributes(comparison: Comparison) -> Iterator[Finding]:
    moved = Pairing(*comparison.facts("role.attribute")).take(
        lambda a, b: a.form == b.form and a.sides != b.sides
    )
    for (old_a, new_a), (old_b, new_b) in combinations(moved, 2):
        if old_a.sides == new_b.sides and old_b.sides == new_a.sides:
            reason = (
                f'"{old_a.span.text}" became "{new_b.span.text}", and "{old_b.span.text}" "{new_a.span.text}"'
            )
            yield finding("violated", "role.attribute", reason, [old_a, old_b], [new_a, new_b])


def _compare_comparisons(comparison: Comparison) -> Iterator[Finding]:
    opposites = comparison.reference.text.lexicon.roles.comparatives

    def agreement(old: Fact, new: Fact) -> int:
        (old_degree, *old_quality), (new_degree, *new_quality) = old.form.split(), new.form.split()
        if old_quality != new_quality or comparison.turned(old, new):
            return 0
        (a, b), (c, d) = distinct(old.sides), distinct(new.sides)
        # The first side also holds what is compared, which stays put when the two change places.
        order = bool(b & d and a & c and not b & c - d) - bool(b & c and a & d and not b & d)
        return order * ((old_degree == new_degree) - conflict(old_degree, new_degree, opposites))

    left = Pairing(*comparison.facts("role.comparison"))
    yield from left.kept(lambda old, new: agreement(old, new) > 0)
    yield from left.changed(lambda old, new: agreement(old, new) < 0)
    yield from left.rest(comparison)


def compare(comparison: Comparison) -> Iterator[Finding]:
    yield from _compare_actions(comparison)
    yield from _compare_participants(comparison)
    yield from _compare_attributes(comparison)
    directions = Pairing(*comparison.facts("role.direction"))
    yield from directions.kept(lambda old, new: comparison.alignment(old, new) > 0)
    yield from directions.changed(lambda old, new: comparison.alignment(old, new) < 0)
    yield from directions.rest(comparison)
    yield from _compare_comparisons(comparison)
