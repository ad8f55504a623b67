"""A cache for values that would give the text away, as the lemmas of a parse do."""

import hashlib
from base64 import b64decode, b64encode
from collections.abc import Iterable, Mapping
from zlib import compress, decompress

from cryptography.hazmat.primitives.ciphers.aead import AESSIV

from harness.models.cache import Cache


def _address(key: bytes) -> bytes:
    return hashlib.sha256(key).digest()


class PrivateCache(Cache):
    """Encrypts each value under its key, a digest of the text, and stores only a digest of that key.

    So an entry can be read by someone who has the text already, and by no one else.
    """

    def get(self, keys: Iterable[bytes]) -> dict[bytes, str]:
        secrets = {_address(key): key for key in keys}
        return {
            secrets[address]: decompress(AESSIV(secrets[address]).decrypt(b64decode(value), None)).decode()
            for address, value in super().get(secrets).items()
        }

    def put(self, values: Mapping[bytes, str]) -> None:
        sealed = {key: AESSIV(key).encrypt(compress(text.encode()), None) for key, text in values.items()}
        super().put({_address(key): b64encode(value).decode() for key, value in sealed.items()})
