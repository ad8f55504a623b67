"""The pins of a workspace, and the only reader of pinned files.

Invariants:
- The journal of rulings decides. `pins.json` is its readable summary and must agree with it.
- `read` returns the very bytes that it hashed.
"""

from pathlib import Path
from typing import Literal

from harness.errors import InputError, RefusedError
from harness.trust import chain
from harness.trust.digests import sha256
from harness.trust.files import locked, write_atomically
from harness.trust.records import Model, now
from harness.trust.rulings import Pin, Ruling, replay

PINS = "frozen/pins.json"
JOURNAL = "frozen/rulings.jsonl"


class PinFile(Model):
    format: Literal[1] = 1
    rulings: int
    pins: dict[str, Pin]


def read_checked(root: Path, path: str, expected: str) -> bytes:
    file = root / path
    if not file.is_file():
        raise RefusedError(f"{path} is missing.\n  pinned {expected}\n  found  no file")
    data = file.read_bytes()
    if (found := sha256(data)) != expected:
        raise RefusedError(f"{path} is not the file that was pinned.\n  pinned {expected}\n  found  {found}")
    return data


class Pins:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._load()

    def names(self, prefix: str) -> list[str]:
        """What follows `prefix` in each key that has it, in the order of first pinning."""
        return [key.removeprefix(prefix) for key in self.pins if key.startswith(prefix)]

    def read(self, key: str) -> bytes:
        if key not in self.pins:
            raise RefusedError(f"{key} has no pin in {PINS}.")
        return read_checked(self.root, self.pins[key].path, self.pins[key].sha256)

    def freeze(self, key: str, path: str, data: bytes, *, reason: str, **flags: bool) -> Pin:
        """Write `data` to `path` and pin it."""
        pin = Pin(path=path, sha256=sha256(data), **flags)
        self.rule(key, pin, reason=reason, data=data)
        return pin

    def rule(self, key: str, pin: Pin, *, reason: str, data: bytes | None = None) -> None:
        """Make or move a pin, first writing `data` to its file. A pin that stands needs no ruling."""
        if not reason.strip():
            raise InputError("A pin needs a reason: give --reason TEXT.")
        with locked(self.root / JOURNAL):
            self._load()
            if data is not None:
                write_atomically(self.root / pin.path, data)
            old = self.pins.get(key)
            if old == pin:
                return
            self._summarise()  # Catch up first, so that the summary is never two rulings behind.
            ruling = Ruling(
                date=now(), key=key, old_sha256=old.sha256 if old else None, pin=pin, reason=reason
            )
            self.rulings.append(chain.append(self.root / JOURNAL, ruling))
            self.pins[key] = pin
            self._summarise()

    def _summarise(self) -> None:
        write_atomically(self.root / PINS, PinFile(rulings=len(self.rulings), pins=self.pins).to_bytes())

    def _load(self) -> None:
        file = self.root / PINS
        summary = PinFile(rulings=0, pins={})
        if file.exists():
            summary = PinFile.from_bytes(file.read_bytes(), source=PINS)
        self.rulings = chain.read(self.root / JOURNAL, Ruling)
        self.pins = replay(self.rulings)
        # The journal is written first, so a crash may leave the summary behind it, never ahead.
        if summary.rulings > len(self.rulings):
            raise RefusedError(
                f"{PINS} sums up {summary.rulings} rulings, but {JOURNAL} has {len(self.rulings)}."
            )
        ruled = replay(self.rulings[: summary.rulings])
        for key in sorted(ruled.keys() | summary.pins.keys()):
            if (listed := summary.pins.get(key)) != (decided := ruled.get(key)):
                raise RefusedError(
                    f"{PINS} was changed without a ruling, at {key}.\n"
                    f"  ruled {decided.sha256 if decided else 'no pin'}\n"
                    f"  found {listed.sha256 if listed else 'no pin'}"
                )
