"""Gates and floors only tighten. This reads them from a protocol or a spec, and compares two versions."""

import json
import tomllib
from typing import Any, NamedTuple

from harness.errors import RefusedError

SPECS = "spec/"
PROTOCOL = "/protocol"

# Each bound's side (1 for a floor, -1 for a ceiling), and whether a figure on the limit itself fails.
_BOUNDS = {"at least": (1, False), "at most": (-1, False), "under": (-1, True)}


class Limit(NamedTuple):
    bound: str
    value: float

    def __str__(self) -> str:
        return f"{self.bound} {self.value}"

    def within(self, old: "Limit") -> bool:
        """Whether every figure that meets this limit met the old one."""
        if not {self.bound, old.bound} <= _BOUNDS.keys():
            return self == old
        (side, strict), (old_side, old_strict) = _BOUNDS[self.bound], _BOUNDS[old.bound]
        return side == old_side and (side * self.value, strict) >= (side * old.value, old_strict)


def has_limits(key: str) -> bool:
    return key.startswith(SPECS) or key.split("/")[1:] == [PROTOCOL[1:]]


def require_no_looser(key: str, old: str, new: str) -> None:
    (limits, terms), (new_limits, new_terms) = _rules(key, old), _rules(key, new)
    changes = []
    for name, limit in limits.items():
        if name not in new_limits:
            changes.append(f"drops {name} ({limit})")
        elif not new_limits[name].within(limit):
            changes.append(f"takes {name} from {limit} to {new_limits[name]}")
    # A term, such as the probability that counts as entailment, has no direction that we could judge.
    changes += [
        f"changes the term {name}, on which the gated figures rest"
        for name, term in terms.items()
        if name not in new_terms or new_terms[name] != term
    ]
    if changes:
        raise RefusedError(f"Gates and floors only tighten, and this ruling on {key} {'; '.join(changes)}.")


def _rules(key: str, text: str) -> tuple[dict[str, Limit], dict[str, Any]]:
    """The limits by what they limit, and the terms."""
    try:
        if key.startswith(SPECS):
            return {"the floor": Limit("at least", int(tomllib.loads(text)["floor"]))}, {}
        protocol = json.loads(text)
        limits = {
            f"the gate on {gate['metric']}": Limit(str(gate["bound"]), float(gate["limit"]))
            for gate in protocol["gates"]
        }
        # A lower confidence narrows every interval, and so loosens each gate on a bound.
        limits["the confidence"] = Limit("at least", float(protocol["confidence"]))
        return limits, dict(protocol.get("terms", {}))
    except (ValueError, KeyError, TypeError, OverflowError) as error:
        raise RefusedError(f"The limits of {key} cannot be read: {error!r}") from None
