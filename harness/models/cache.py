"""A content-addressed cache of inference, so that designs share work and a killed run resumes.

Keys are stored as digests only. Each value carries a checksum bound to its key; one that fails it is a miss.
"""

import hashlib
import json
import logging
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock
from platformdirs import user_cache_path

from harness.errors import UnavailableError

log = logging.getLogger("harness")

Key = TypeVar("Key", bound=tuple[str, ...])
Result = TypeVar("Result")

STEP = 128  # A killed run loses at most this many results.
SCHEMA = "CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, value BLOB)"
DAMAGE = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR}


def cache_dir() -> Path:
    """Where everything that can be fetched or computed again is kept."""
    return Path(os.environ.get("HARNESS_CACHE_DIR") or user_cache_path("meaning-harness"))


def _seal(key: bytes, text: str) -> bytes:
    body = zlib.compress(text.encode())
    return hashlib.sha256(key + body).digest()[:8] + body


def _unseal(key: bytes, blob: bytes) -> str | None:
    intact = blob[:8] == hashlib.sha256(key + blob[8:]).digest()[:8]
    return zlib.decompress(blob[8:]).decode() if intact else None


class Cache:
    """One SQLite file. It holds no connection, so it can cross threads and processes."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)

    @classmethod
    def default(cls) -> "Cache":
        return cls(cache_dir() / "inference.sqlite")

    def get(self, keys: Iterable[bytes]) -> dict[bytes, str]:
        wanted = list(keys)
        query = "SELECT CAST(value AS BLOB) FROM results WHERE key = ?"
        rows = self._transact(lambda db: [db.execute(query, (key,)).fetchone() for key in wanted])
        texts = {key: _unseal(key, row[0] or b"") for key, row in zip(wanted, rows, strict=True) if row}
        return {key: text for key, text in texts.items() if text is not None}

    def put(self, values: Mapping[bytes, str]) -> None:
        rows = [(key, _seal(key, text)) for key, text in values.items()]
        self._transact(lambda db: db.executemany("INSERT OR REPLACE INTO results VALUES (?, ?)", rows))

    def _transact(self, work: Callable[[sqlite3.Connection], Result]) -> Result:
        def attempt() -> Result:
            with closing(sqlite3.connect(self.path)) as db, db:
                db.execute("PRAGMA synchronous = OFF")  # What a power cut damages is computed again.
                db.execute(SCHEMA)
                return work(db)

        try:
            self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            # SQLite's own locks would not stop one process from deleting the file under another.
            with FileLock(f"{self.path}.lock"):
                try:
                    return attempt()
                except sqlite3.DatabaseError as error:
                    if error.sqlite_errorcode & 0xFF not in DAMAGE:
                        raise
                    log.warning("The inference cache was damaged (%s); rebuilding it.", error)
                    self.path.unlink(missing_ok=True)
                    Path(f"{self.path}-journal").unlink(missing_ok=True)
                    return attempt()
        except (OSError, sqlite3.OperationalError) as error:
            raise UnavailableError(
                f"The cache at {self.path} cannot be used ({error}): "
                "set HARNESS_CACHE_DIR to a writable folder, or pass --no-cache."
            ) from error


def cached(
    cache: Cache | None,
    namespace: str,
    keys: Sequence[Key],
    compute: Callable[[list[Key]], Iterable[Any]],
) -> list[Any]:
    """A JSON value for each key, computing each distinct missing key once.

    `compute` gets a few keys of similar length at a time and gives their values in that order. The
    namespace must name everything else that the values depend on.
    """
    digests = {key: hashlib.sha256(json.dumps([namespace, key]).encode()).digest() for key in keys}
    found = cache.get(digests.values()) if cache and digests else {}
    missing = sorted(
        (key for key in digests if digests[key] not in found), key=lambda key: sum(map(len, key))
    )
    for start in range(0, len(missing), STEP):
        step = missing[start : start + STEP]
        fresh = {digests[key]: json.dumps(value) for key, value in zip(step, compute(step), strict=True)}
        if cache:
            cache.put(fresh)
        found |= fresh
    return [json.loads(found[digests[key]]) for key in keys]
