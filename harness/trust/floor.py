"""The trust floor: a check is shown at the lower of how it binds and how good its evidence is."""

from typing import Literal

Binding = Literal["enforced", "advisory", "observed"]
Grade = Literal["A", "B", "C"]  # It can be executed again; it is an immutable artifact; it is someone's word.

_SHOWN = {
    "enforced": {"A": "enforced", "B": "surfaced", "C": "observed"},
    "advisory": {"A": "advisory", "B": "advisory", "C": "observed"},
    "observed": {"A": "observed", "B": "observed", "C": "observed"},
}


def shown_as(binding: Binding, grade: Grade) -> str:
    return _SHOWN[binding][grade]


def lower(one: Grade, other: Grade) -> Grade:
    return max(one, other)
