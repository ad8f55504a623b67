"""The pins of a workspace, and the only reader of pinned files.

Invariants:
- The journal of rulings decides. `pins.json` is its readable summary and must agree with it.
- `read` returns the very bytes that it hashed.
- A pinned file changes only after its ruling is in the journal. Its new bytes wait beside it until then, and
  whoever next opens the pins finishes a move that a crash interrupted.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from harness.errors import InputError, RefusedError
from harness.trust import chain, dsse
from harness.trust.digests import sha256
from harness.trust.files import locked, write_atomically
from harness.trust.keys import KEY_LIST, public_of
from harness.trust.limits import has_limits
from harness.trust.proposals import Proposals
from harness.trust.records import Model, now
from harness.trust.rulings import APPROVAL_TYPE, PROPOSAL_TYPE, Docket, Pin, Ruling

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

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
        self.proposals = Proposals(root)
        self._load()

    @property
    def pins(self) -> dict[str, Pin]:
        return self.docket.pins

    def names(self, prefix: str) -> list[str]:
        """What follows `prefix` in each key that has it, in the order of first pinning."""
        return [key.removeprefix(prefix) for key in self.pins if key.startswith(prefix)]

    def has_held(self, prefix: str, digest: str) -> bool:
        """Whether any ruling, in force or not, pinned this digest under a key that starts with `prefix`."""
        return any(r.key.startswith(prefix) and r.pin.sha256 == digest for r in self.rulings)

    def not_fetched(self, key: str) -> bool:
        return self.pins[key].outside and not (self.root / self.pins[key].path).exists()

    def read(self, key: str) -> bytes:
        if key not in self.pins:
            raise RefusedError(f"{key} has no pin in {PINS}.")
        return read_checked(self.root, self.pins[key].path, self.pins[key].sha256)

    def freeze(self, key: str, path: str, data: bytes, *, reason: str, **flags: bool) -> Pin:
        """Write `data` to `path` and pin it."""
        pin = Pin(path=path, sha256=sha256(data), **flags)
        self.rule(key, pin, reason=reason, data=data)
        return pin

    def freeze_all(self, files: Iterable[tuple[str, str, bytes]], *, reason: str) -> list[Pin]:
        """Freeze each key, path and data. One that is refused, or must wait, does not hold up the rest."""
        pins, refusals = [], []
        for key, path, data in files:
            try:
                pins.append(self.freeze(key, path, data, reason=reason))
            except RefusedError as error:
                refusals.append(str(error))
        if refusals:
            raise RefusedError("\n".join(refusals))
        return pins

    def rule(self, key: str, pin: Pin, *, reason: str, data: bytes | None = None) -> None:
        """Make or move a pin, and write `data` to its file. A pin that stands needs no ruling.

        Where two or more keys are listed, this only files a proposal, and refuses until that is signed.
        """
        if not reason.strip():
            raise InputError("A pin needs a reason: give --reason TEXT.")
        if reason.encode(errors="replace").decode() != reason:
            raise InputError("The reason is not valid UTF-8. Check the encoding of your terminal.")
        with locked(self.root / JOURNAL):
            self._load()
            if self.pins.get(key) == pin:
                if data is not None:
                    write_atomically(self.root / pin.path, data)
                return
            ruling = self._draft(key, pin, reason, data)
            if self.docket.keys.shared:
                self.docket.consider(ruling)
                name = self.proposals.put(ruling, data)
                raise RefusedError(
                    f"{key} is not pinned yet: here a ruling needs two keys. It waits as proposal {name}.\n"
                    f"  you:            harness rulings propose {name} --key PRIVATE\n"
                    f"  another signer: harness rulings approve {name} --key PRIVATE"
                )
            self._enter(ruling, data)

    def propose(self, name: str, key: "Ed25519PrivateKey") -> Ruling:
        """Sign a waiting ruling as its author."""
        ruling, _ = self.proposals.get(name)
        if ruling.proposer_signature:
            raise InputError(f"{ruling.proposer} has proposed {name} already. Another key must approve it.")
        ruling = ruling.model_copy(update={"proposer": self.docket.keys.name_of(public_of(key))})
        signature = dsse.sign(key, PROPOSAL_TYPE, ruling.proposed())
        ruling = ruling.model_copy(update={"proposer_signature": signature})
        self.proposals.put(ruling, None)
        return ruling

    def approve(self, name: str, key: "Ed25519PrivateKey") -> Ruling:
        """Sign someone else's proposal, and enter it in the journal."""
        with locked(self.root / JOURNAL):
            self._load()
            ruling, data = self.proposals.get(name)
            if not ruling.proposer_signature:
                raise RefusedError(f"Its author signs first: harness rulings propose {name} --key PRIVATE")
            approver = self.docket.keys.name_of(public_of(key))
            previous = chain.tip(self.root / JOURNAL, Ruling)
            ruling = ruling.model_copy(update={"approver": approver, "previous": previous})
            signature = dsse.sign(key, APPROVAL_TYPE, ruling.approved())
            self._enter(ruling.model_copy(update={"approver_signature": signature}), data)
            self.proposals.remove(name)
            return self.rulings[-1]

    def _draft(self, key: str, pin: Pin, reason: str, data: bytes | None) -> Ruling:
        old = self.pins.get(key)
        old_text = self.read(key).decode() if old and has_limits(key) else None
        return Ruling(
            date=now(),
            key=key,
            old_sha256=old.sha256 if old else None,
            pin=pin,
            reason=reason,
            old_text=old_text,
            text=data.decode() if data is not None and (old_text or key == KEY_LIST) else None,
        )

    def _enter(self, ruling: Ruling, data: bytes | None) -> None:
        self._summarise()  # Catch up first, so that the summary is never two rulings behind.
        self._require_own_file(ruling)
        self.docket.admit(ruling)
        if data is not None:
            write_atomically(self._staged(ruling.pin), data)
        self.rulings.append(chain.append(self.root / JOURNAL, ruling))
        self._settle(ruling.pin)
        self._summarise()

    def _require_own_file(self, ruling: Ruling) -> None:
        """An approval of one pin must not replace the journal, or the file of another pin."""
        others = [pin.path for key, pin in self.pins.items() if key != ruling.key]
        taken = {(self.root / path).resolve() for path in (*others, PINS, JOURNAL)}
        if (self.root / ruling.pin.path).resolve() in {*taken, chain.head_of(self.root / JOURNAL).resolve()}:
            raise RefusedError(
                f"The ruling on {ruling.key} would write {ruling.pin.path}, which is the journal's or "
                "another pin's."
            )

    def _staged(self, pin: Pin) -> Path:
        file = self.root / pin.path
        return file.with_name(f".{file.name}.{pin.sha256[:16]}.partial")

    def _settle(self, pin: Pin) -> None:
        if (staged := self._staged(pin)).exists():
            with locked(self.root / JOURNAL):
                if staged.exists():  # Its writer may have been alive, and finished while we waited.
                    staged.replace(self.root / pin.path)

    def _summarise(self) -> None:
        write_atomically(self.root / PINS, PinFile(rulings=len(self.rulings), pins=self.pins).to_bytes())

    def _load(self) -> None:
        file = self.root / PINS
        summary = PinFile(rulings=0, pins={})
        if file.exists():
            summary = PinFile.from_bytes(file.read_bytes(), source=PINS)
        self.rulings = chain.read(self.root / JOURNAL, Ruling)
        self.docket = Docket(self.rulings)
        # The journal is written first, so a crash may leave the summary behind it, never ahead.
        if summary.rulings > len(self.rulings):
            raise RefusedError(
                f"{PINS} sums up {summary.rulings} rulings, but {JOURNAL} has {len(self.rulings)}."
            )
        ruled = {ruling.key: ruling.pin for ruling in self.rulings[: summary.rulings]}
        for key in sorted(ruled.keys() | summary.pins.keys()):
            if (listed := summary.pins.get(key)) != (decided := ruled.get(key)):
                raise RefusedError(
                    f"{PINS} was changed without a ruling, at {key}.\n"
                    f"  ruled {decided.sha256 if decided else 'no pin'}\n"
                    f"  found {listed.sha256 if listed else 'no pin'}"
                )
        if self.rulings:
            self._settle(self.rulings[-1].pin)
