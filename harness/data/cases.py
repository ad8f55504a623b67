"""A labelled case, and the canonical bytes of a set of them."""

from collections import Counter
from collections.abc import Sequence

from pydantic import BaseModel, ConfigDict

from harness.data.vocabulary import Dimension, Label, Relation
from harness.errors import InputError
from harness.trust.digests import json_line, sha256


class Case(BaseModel):
    """Other columns are carried through."""

    model_config = ConfigDict(frozen=True, extra="allow")

    id: str
    reference: str
    rewrite: str
    label: Label
    relation: Relation = "equivalent"
    dimension: Dimension | None = None
    group: str | None = None
    domain: str | None = None


def group_of(reference: str) -> str:
    """The group of cases that share a reference."""
    return "g" + sha256(reference.encode())[:12]


def canonical(cases: Sequence[Case]) -> bytes:
    """JSON Lines with sorted keys and no empty columns. A case with no group joins its reference's."""
    relations = Counter(case.relation for case in cases)
    if not cases:
        raise InputError("There are no cases to freeze.")
    if len(relations) > 1:
        counts = " and ".join(f"{count} {relation}" for relation, count in relations.items())
        raise InputError(
            f"The cases are {counts}. The two relations are never pooled: freeze each on its own."
        )
    return b"".join(
        json_line({"group": group_of(case.reference)} | case.model_dump(mode="json", exclude_none=True))
        for case in cases
    )
