"""The words that cases, verifiers and reports share."""

from typing import Literal, get_args

Label = Literal["kept", "broken"]
Relation = Literal["equivalent", "supported"]
Dimension = Literal["entity", "value", "role", "scope", "modality", "order", "polarity"]
Verdict = Literal["accept", "reject", "abstain"]

DIMENSIONS: tuple[Dimension, ...] = get_args(Dimension)
RELATIONS: tuple[Relation, ...] = get_args(Relation)
