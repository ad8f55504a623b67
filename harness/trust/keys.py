"""Ed25519 keys, and the list of those that may sign a workspace's rulings.

A public key is its 32 raw bytes. `cryptography` loads only when there is a key to read or use.
"""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import StringConstraints, model_validator

from harness.errors import InputError
from harness.trust.records import Model

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

PRIVATE, PUBLIC = "private.pem", "public.pem"
KEY_LIST = "keys"  # The key of the list's pin.
KEY_LIST_PATH = "frozen/keys.json"
_LONGEST_PEM = 4096


class KeyList(Model):
    """Each signer's name and public key, in hex."""

    format: Literal[1] = 1
    keys: dict[
        Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.@-]{0,63}$")],
        Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")],
    ]

    @model_validator(mode="after")
    def _one_name_a_key(self) -> Self:
        if len(set(self.keys.values())) < len(self.keys):
            raise ValueError("one key is listed under two names")
        return self

    @property
    def shared(self) -> bool:
        """Whether there is someone other than an author to approve their work."""
        return len(self.keys) >= 2

    def name_of(self, public: bytes) -> str:
        for name, listed in self.keys.items():
            if listed == public.hex():
                return name
        raise InputError(f"That key is not listed in {KEY_LIST_PATH}. Listed: {', '.join(self.keys)}")


def generate(folder: Path) -> None:
    """Write a new pair. The private half is its owner's alone from its first byte, and git ignores it."""
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
    from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

    for name in (PRIVATE, PUBLIC):
        if os.path.lexists(folder / name):
            raise InputError(f"{folder / name} exists, and a key is never overwritten. Use another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".gitignore").open("ab") as ignored:
        ignored.write(f"\n/{PRIVATE}\n".encode())
    key = Ed25519PrivateKey.generate()
    with open(folder / PRIVATE, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        file.write(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    (folder / PUBLIC).write_bytes(public_pem(public_of(key)).encode())


def read_private(path: Path) -> "Ed25519PrivateKey":
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
    from cryptography.hazmat.primitives.serialization import load_pem_private_key

    try:
        if isinstance(key := load_pem_private_key(_read(path), password=None), Ed25519PrivateKey):
            return key
    except (ValueError, TypeError, UnsupportedAlgorithm):
        pass
    raise InputError(f"{path} is not an unencrypted Ed25519 private key in PEM. Make one: harness keygen DIR")


def read_public(path: Path) -> bytes:
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
    from cryptography.hazmat.primitives.serialization import load_pem_public_key

    try:
        if isinstance(key := load_pem_public_key(_read(path)), Ed25519PublicKey):
            return key.public_bytes_raw()
    except (ValueError, UnsupportedAlgorithm):
        pass
    raise InputError(f"{path} is not an Ed25519 public key in PEM, such as the {PUBLIC} of harness keygen.")


def public_of(key: "Ed25519PrivateKey") -> bytes:
    return key.public_key().public_bytes_raw()


def public_der(public: bytes) -> bytes:
    return _encoded(public, "DER")


def public_pem(public: bytes) -> str:
    return _encoded(public, "PEM").decode()


def _encoded(public: bytes, form: Literal["DER", "PEM"]) -> bytes:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
    from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

    key = Ed25519PublicKey.from_public_bytes(public)
    return key.public_bytes(getattr(Encoding, form), PublicFormat.SubjectPublicKeyInfo)


def _read(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_LONGEST_PEM)
