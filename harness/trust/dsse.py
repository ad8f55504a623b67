"""DSSE signatures. The signed bytes state their type, so a seal can never pass for a ruling."""

import base64
import hashlib
from typing import TYPE_CHECKING

from harness.trust.keys import public_der

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey


def pae(payload_type: str, payload: bytes) -> bytes:
    """The bytes that are signed: DSSE's pre-authentication encoding."""
    from securesystemslib.dsse import Envelope

    return bytes(Envelope(payload, payload_type, {}).pae())


def sign(key: "Ed25519PrivateKey", payload_type: str, payload: bytes) -> str:
    return encode(key.sign(pae(payload_type, payload)))


def holds(public: bytes, signature: str, payload_type: str, payload: bytes) -> bool:
    """An envelope's `keyid` is not signed, so it has no say in which key is tried."""
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    try:
        Ed25519PublicKey.from_public_bytes(public).verify(decode(signature), pae(payload_type, payload))
    except (InvalidSignature, ValueError):
        return False
    return True


def encode(data: bytes) -> str:
    """Standard, padded base64: cosign reads no other."""
    return base64.b64encode(data).decode()


def decode(text: str) -> bytes:
    """DSSE has verifiers accept both the standard and the URL-safe alphabet."""
    return base64.b64decode(text + "=" * (-len(text) % 4), altchars=b"-_", validate=True)


def cosign_bundle(envelope: dict[str, object], public: bytes) -> dict[str, object]:
    return {
        "mediaType": "application/vnd.dev.sigstore.bundle.v0.3+json",
        "verificationMaterial": {"publicKey": {"hint": encode(hashlib.sha256(public_der(public)).digest())}},
        "dsseEnvelope": envelope,
    }
