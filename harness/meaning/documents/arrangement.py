"""Meaning that lies in how sentences are arranged: their order, their headings and their numbers."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from harness.meaning.documents.alignment import SIDES, Unit
from harness.meaning.documents.grammar import sequence_kind
from harness.meaning.documents.plan import Documents, about, quote
from harness.meaning.documents.words import WORDS
from harness.meaning.lexicon import alternatives
from harness.meaning.records import Finding

_CROSS_REFERENCE = re.compile(rf"{alternatives(WORDS.item_names)}\s*(?:\d|\(\w+\))", re.IGNORECASE)


def _reordered(units: Sequence[Unit]) -> bool:
    return any(one.sides[1] > other.sides[1] for one, other in pairwise(units))


def swapped_steps(documents: Documents, units: Sequence[Unit]) -> Iterator[Finding]:
    """`units` are paired, and in the reference's order.

    The steps under one heading form a sequence, and so do the items of a numbered list and the events of a
    paragraph. Only numbered steps are certain to have an order, so only they reject.
    """
    if not _reordered(units):
        return
    parsed = [
        document.parse(document.wordings[number] for unit in units for number in unit.sides[side])
        for side, document in enumerate(documents)
    ]
    last: dict[tuple[str, int | None], tuple[Unit, bool]] = {}
    for unit in units:
        first = documents[0].sentences[unit.sides[0][0]]
        if first.kind == "heading":
            continue
        kinds = {sequence_kind(parsed[s][documents[s].wordings[n]]) for s in SIDES for n in unit.sides[s]}
        certain = "step" in kinds and first.label is not None
        sequences = [("steps", first.parent)] if "step" in kinds or first.label else []
        sequences += [("events", first.paragraph)] if "event" in kinds else []
        for sequence in sequences:
            earlier, also_certain = last.get(sequence, (unit, False))
            if earlier.sides[0] < unit.sides[0] and earlier.sides[1] > unit.sides[1]:
                overtaken = documents[0].wordings[earlier.sides[0][0]]
                reason = f"{quote(first.text)} now comes before {quote(overtaken)}"
                if certain and also_certain and (earlier | unit).sure:
                    yield about(documents, earlier | unit, "violated", "order", reason, "order")
                else:
                    reason = f"left to read: {reason}, and their order may matter"
                    yield about(documents, earlier | unit, "unknown", "order", reason, "order")
            last[sequence] = unit, certain


def changed_headings(documents: Documents, units: Sequence[Unit]) -> Iterator[Finding]:
    """Sentences that a move has put under another heading or lead-in."""
    if not _reordered(units):
        return
    owners = [{number: unit for unit in units for number in unit.sides[side]} for side in SIDES]
    for unit in units:
        parents = [documents[side].sentences[unit.sides[side][0]].parent for side in SIDES]
        old, new = (None if p is None else owners[side].get(p) for side, p in enumerate(parents))
        if old != new:
            was, now = (
                "no heading" if p is None else quote(documents[s].wordings[p]) for s, p in enumerate(parents)
            )
            reason = f"left to read: this stood under {was} and now stands under {now}"
            yield about(documents, unit, "unknown", "moved", reason, "scope")


def changed_numbers(documents: Documents, units: Sequence[Unit]) -> Iterator[Finding]:
    """Items may be renumbered in turn, unless the text refers to them or the number may be a quantity."""
    cited = any(_CROSS_REFERENCE.search(document.text) for document in documents)
    counted = [
        (n, int(s.label)) for n, s in enumerate(documents[1].sentences) if s.label and s.label.isdecimal()
    ]
    out_of_turn = {
        n for (_, before), (n, label) in pairwise([(0, 0), *counted]) if label not in (1, before + 1)
    }
    for unit in units:
        old, new = (
            [label for n in unit.sides[side] if (label := documents[side].sentences[n].label)]
            for side in SIDES
        )
        if old != new and (cited or "." in "".join(old + new) or out_of_turn.intersection(unit.sides[1])):
            was, now = (", ".join(labels) or "absent" for labels in (old, new))
            reason = f"left to read: the number was {was} and is {now}"
            yield about(documents, unit, "unknown", "number", reason, "value")
