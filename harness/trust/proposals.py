"""Rulings that wait for signatures. They are files, so that they can travel in a pull request."""

from pathlib import Path

from harness.errors import InputError, RefusedError
from harness.trust.digests import sha256
from harness.trust.files import write_atomically
from harness.trust.rulings import Ruling

FOLDER = "frozen/proposals"


class Proposals:
    """Each is `<id>.json`, with the bytes that it would pin in `<id>.data`. Ids are digests."""

    def __init__(self, root: Path) -> None:
        self.folder = root / FOLDER

    def ids(self) -> list[str]:
        return sorted(file.stem for file in self.folder.glob("*.json"))

    def put(self, ruling: Ruling, data: bytes | None) -> str:
        name = _id_of(ruling)
        if name in self.ids() and not ruling.proposer_signature:
            return name  # Asking again must not undo a signature.
        if data is not None:
            write_atomically(self.folder / f"{name}.data", data)
        write_atomically(self.folder / f"{name}.json", ruling.to_bytes())
        return name

    def get(self, name: str) -> tuple[Ruling, bytes | None]:
        if name not in (ids := self.ids()):
            raise InputError(f"There is no proposal {name!r}. Waiting: {', '.join(ids) or 'none'}")
        ruling = Ruling.from_bytes((self.folder / f"{name}.json").read_bytes(), source=f"Proposal {name}")
        file = self.folder / f"{name}.data"
        data = file.read_bytes() if file.exists() else None
        digest = ruling.old_sha256 if data is None else sha256(data)
        if _id_of(ruling) != name or digest != ruling.pin.sha256:
            raise RefusedError(f"Proposal {name} or its data was changed after it was made.")
        root = self.folder.parent.parent
        if not (root / ruling.pin.path).resolve().is_relative_to(self.folder.parent.resolve()):
            raise RefusedError(f"Proposal {name} would write {ruling.pin.path}, which is outside frozen/.")
        return ruling, data

    def remove(self, name: str) -> None:
        for suffix in ("json", "data"):
            (self.folder / f"{name}.{suffix}").unlink(missing_ok=True)


def _id_of(ruling: Ruling) -> str:
    """Signing changes no id, and neither does asking for the same ruling again."""
    return sha256(ruling.model_copy(update={"date": "", "proposer": ""}).proposed())[:16]
