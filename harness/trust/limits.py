"""Gates and floors only tighten. This reads them from a protocol or a spec, and compares two versions."""

import json
import tomllib

from harness.errors import RefusedError

Limits = dict[str, tuple[str, float]]  # Each limit's direction and value, by what it limits.

SPECS = "spec/"
PROTOCOL = "/protocol"


def has_limits(key: str) -> bool:
    return key.startswith(SPECS) or key.split("/")[1:] == [PROTOCOL[1:]]


def require_no_looser(key: str, old: str, new: str) -> None:
    after = _limits(key, new)
    for name, (bound, limit) in _limits(key, old).items():
        if name not in after:
            change = f"drops {name} ({bound} {limit:g})"
        else:
            new_bound, new_limit = after[name]
            if new_bound == bound and (new_limit <= limit if bound == "at most" else new_limit >= limit):
                continue
            change = f"takes {name} from {bound} {limit:g} to {new_bound} {new_limit:g}"
        raise RefusedError(f"Gates and floors only tighten, and this ruling on {key} {change}.")


def _limits(key: str, text: str) -> Limits:
    try:
        if key.startswith(SPECS):
            return {"the floor": ("at least", float(tomllib.loads(text)["floor"]))}
        protocol = json.loads(text)
        gates = {f"the gate on {g['metric']}": (g["bound"], float(g["limit"])) for g in protocol["gates"]}
        # A lower confidence narrows every interval, and so loosens each gate on a bound.
        return gates | {"the confidence": ("at least", float(protocol["confidence"]))}
    except (ValueError, KeyError, TypeError) as error:
        raise RefusedError(f"The limits of {key} cannot be read: {error!r}") from None
