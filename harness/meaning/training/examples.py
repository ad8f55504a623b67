"""From a labelled case to what the adapter should say about it."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import TypeAdapter, ValidationError

from harness.errors import InputError
from harness.meaning.heads import TOKEN_CLASSES
from harness.models.tokens import Encoded
from harness.study import Row

UNKNOWN = -100  # The target that torch's losses leave out.

Marks = Sequence[tuple[int, int]]
_MARKS: TypeAdapter[Marks | None] = TypeAdapter(Marks | None)

# A change on these dimensions says something new. On the others it may only say less, which still follows.
_NEVER_FOLLOWS = ("entity", "value", "role", "order", "polarity")


@dataclass(frozen=True)
class Example:
    """`marks` holds, for each text, the characters that differ, or None where that is not known."""

    texts: tuple[str, str]
    pair_targets: tuple[int, int]  # In the order of PAIR_OUTPUTS: 1 broken, 0 kept, or UNKNOWN.
    marks: tuple[Marks | None, Marks | None]
    token_class: int

    def token_targets(self, encoded: Encoded) -> list[int]:
        targets = []
        for side, (start, end) in zip(encoded.sides, encoded.offsets, strict=True):
            marks = None if side is None else self.marks[side]
            if marks is None:
                targets.append(UNKNOWN)
            else:
                targets.append(self.token_class if any(a < end and start < b for a, b in marks) else 0)
        return targets


def _marks(case: Row, side: str) -> Marks | None:
    """From a spreadsheet, they come as the text of a JSON list."""
    given = case.get(f"{side}_marks")
    try:
        marks = (
            _MARKS.validate_json(given or "null") if isinstance(given, str) else _MARKS.validate_python(given)
        )
        if all(0 <= start < end <= len(case[side]) for start, end in marks or ()):
            return marks
    except ValidationError:
        pass
    raise InputError(
        f"Case {case['id']}: {side}_marks must list [start, end] places in the {side}, not {given!r}."
    )


def example_of(case: Row, *, flip: bool) -> Example:
    """Equivalence has no direction, so with `flip` such a case is shown rewrite first."""
    kept, equivalent = case["label"] == "kept", case["relation"] == "equivalent"
    texts = case["reference"], case["rewrite"]
    marks = ((), ()) if kept else (_marks(case, "reference"), _marks(case, "rewrite"))
    if not kept and not case.get("dimension"):
        marks = None, None
    token_class = TOKEN_CLASSES.index(case.get("dimension"))
    if not equivalent:  # What a summary leaves out is no fault, so the reference's tokens teach nothing.
        return Example(texts, (UNKNOWN, 0) if kept else (1, 1), (None, marks[1]), token_class)
    if flip:
        texts, marks = texts[::-1], marks[::-1]
    if kept:
        return Example(texts, (0, 0), marks, token_class)
    says_something_new = marks[1] and case["dimension"] in _NEVER_FOLLOWS
    return Example(texts, (1, 1 if says_something_new else UNKNOWN), marks, token_class)
