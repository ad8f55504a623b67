"""Rulings: the only way that a pin is made or moved."""

from collections.abc import Iterable

from harness.errors import RefusedError
from harness.trust.chain import Link
from harness.trust.records import Model


class Pin(Model):
    """A file, relative to the workspace, and the digest that it must have."""

    path: str
    sha256: str
    blind: bool = False
    spent: bool = False  # A blind set whose cases have been shown.
    outside: bool = False  # Other people's data: pinned here, fetched by each user.
    training: bool = False  # May be trained on. Every other dataset is an evaluation set.


class Ruling(Link):
    date: str
    key: str
    old_sha256: str | None = None
    pin: Pin
    reason: str
    proposer: str = "workspace"
    approver: str = "self-approved"


def replay(rulings: Iterable[Ruling]) -> dict[str, Pin]:
    """The pins in force after `rulings`."""
    pins: dict[str, Pin] = {}
    for ruling in rulings:
        old = pins[ruling.key].sha256 if ruling.key in pins else None
        if ruling.old_sha256 != old:
            raise RefusedError(
                f"A ruling moves {ruling.key} from {ruling.old_sha256}, but it stood at {old}."
            )
        pins[ruling.key] = ruling.pin
    return pins
