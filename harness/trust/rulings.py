"""Rulings: the only way that a pin is made or moved.

`Docket.admit` holds the rules, for a new ruling and for each line of the journal as it is read:
- A ruling starts from the digest at which its pin stands.
- While two or more keys are listed, its proposer signs it and another listed key approves it. Otherwise it is
  marked self-approved. A change to the list is judged by the list as it stood.
- One that moves a protocol or a spec quotes both versions, and loosens no limit.
"""

from collections.abc import Iterable, Sequence

from harness.errors import RefusedError
from harness.trust import dsse
from harness.trust.chain import Link
from harness.trust.digests import json_line, sha256
from harness.trust.keys import KEY_LIST, KeyList
from harness.trust.limits import has_limits, require_no_looser
from harness.trust.records import Model

SELF_APPROVED = "self-approved"
PROPOSAL_TYPE = "application/vnd.meaning-harness.proposal+json"
APPROVAL_TYPE = "application/vnd.meaning-harness.approval+json"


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
    approver: str = SELF_APPROVED
    # The file before and after, where the rules depend on what it says: the journal can be judged alone.
    old_text: str | None = None
    text: str | None = None
    proposer_signature: str | None = None
    approver_signature: str | None = None

    def proposed(self) -> bytes:
        """What the proposer signs. Other rulings may be entered while this one waits."""
        return self._without("previous", "approver", "proposer_signature", "approver_signature")

    def approved(self) -> bytes:
        """What the approver signs: all the rest, and so the whole journal up to here."""
        return self._without("approver_signature")

    def _without(self, *fields: str) -> bytes:
        return json_line(self.model_dump(mode="json", exclude=set(fields), exclude_defaults=True))


class Docket:
    """The pins and keys in force after some rulings."""

    def __init__(self, rulings: Iterable[Ruling] = ()) -> None:
        self.pins: dict[str, Pin] = {}
        self.keys = KeyList(keys={})
        self._proposals: set[bytes] = set()
        for ruling in rulings:
            self.admit(ruling)

    def admit(self, ruling: Ruling) -> None:
        keys = self.consider(ruling)
        if self.keys.shared:
            self._require_two_signers(ruling)
            self._proposals.add(ruling.proposed())
        elif ruling.approver != SELF_APPROVED:
            raise RefusedError(
                f"The ruling on {ruling.key} names the approver {ruling.approver!r}, but fewer than two keys "
                "were listed, so it can only be self-approved."
            )
        self.pins[ruling.key], self.keys = ruling.pin, keys

    def consider(self, ruling: Ruling) -> KeyList:
        """Apply every rule but that of signatures, and return the keys that would be listed afterwards."""
        old = self.pins[ruling.key].sha256 if ruling.key in self.pins else None
        if ruling.old_sha256 != old:
            raise RefusedError(
                f"A ruling moves {ruling.key} from {ruling.old_sha256}, but it stood at {old}."
            )
        if old and has_limits(ruling.key):
            before = _quoted(ruling.key, ruling.old_text, old)
            require_no_looser(ruling.key, before, _quoted(ruling.key, ruling.text, ruling.pin.sha256))
        if ruling.key != KEY_LIST:
            return self.keys
        text = _quoted(ruling.key, ruling.text, ruling.pin.sha256)
        return KeyList.from_bytes(text.encode(), source="The list of keys")

    def _require_two_signers(self, ruling: Ruling) -> None:
        if ruling.approver == ruling.proposer:
            raise RefusedError(
                f"{ruling.proposer} proposed the ruling on {ruling.key}, so another key must approve it."
            )
        if ruling.proposed() in self._proposals:
            raise RefusedError(f"The ruling on {ruling.key} repeats a proposal that was entered before.")
        for role, name, signature, kind, payload in (
            ("proposer", ruling.proposer, ruling.proposer_signature, PROPOSAL_TYPE, ruling.proposed()),
            ("approver", ruling.approver, ruling.approver_signature, APPROVAL_TYPE, ruling.approved()),
        ):
            public = self.keys.keys.get(name)
            if not (public and signature and dsse.holds(bytes.fromhex(public), signature, kind, payload)):
                raise RefusedError(
                    f"The ruling on {ruling.key} lacks a valid signature of its {role}, {name!r}. "
                    f"The keys listed at that point: {', '.join(self.keys.keys)}"
                )


def approval_sentence(rulings: Sequence[Ruling]) -> str:
    """Who stood behind the pins, as every report says it."""
    alone = sum(ruling.approver == SELF_APPROVED for ruling in rulings)
    if alone == len(rulings):
        return f"All {alone} rulings are self-approved: no second key signed them."
    return (
        f"Of {len(rulings)} rulings, a second key approved {len(rulings) - alone}; {alone} are self-approved."
    )


def _quoted(key: str, text: str | None, digest: str) -> str:
    if text is None or sha256(text.encode()) != digest:
        raise RefusedError(f"The ruling on {key} must quote the file that has the digest {digest}.")
    return text
