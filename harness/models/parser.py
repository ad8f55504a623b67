"""Dependency parses from a spaCy pipeline that is pinned by digest and fetched on first use."""

import asyncio
import hashlib
import logging
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic import BaseModel, ConfigDict, Field

from harness.errors import InputError, RefusedError, UnavailableError
from harness.models.cache import Cache, cache_dir, cached
from harness.models.syntax import Row, Tree

log = logging.getLogger("harness")

CHANNEL = "conda-forge"


class ParserRef(BaseModel):
    """A spaCy pipeline, with the SHA-256 of its conda-forge archive."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str = Field(pattern=r"^[a-z_]+$")
    version: str = Field(pattern=r"^\d+(\.\d+)*$")
    sha256: str = Field(pattern=r"^[0-9a-f]{64}$")
    licence: str


async def _download(ref: ParserRef, folder: Path) -> Path:
    from rattler import Client, Gateway
    from rattler.package_streaming import download_to_path

    gateway = Gateway(cache_dir=folder / "index")
    spec = f"spacy-model-{ref.name} =={ref.version}"
    (records,) = await gateway.query([CHANNEL], ["noarch"], [spec], recursive=False)
    for record in records:
        if record.sha256 and record.sha256.hex() == ref.sha256:
            log.info("Fetching the parser %s %s (%.0f MB).", ref.name, ref.version, (record.size or 0) / 1e6)
            await download_to_path(Client(), record.url, folder / record.file_name)
            return folder / record.file_name
    raise InputError(f"{CHANNEL} has no {spec} with the digest {ref.sha256}; check the design's parser.")


def _install(ref: ParserRef, target: Path) -> None:
    from rattler.package_streaming import extract

    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        try:
            # A thread of its own, because a notebook's thread already runs an event loop.
            with ThreadPoolExecutor(1) as pool:
                archive = pool.submit(asyncio.run, _download(ref, Path(scratch))).result()
        except InputError:
            raise
        except Exception as error:  # rattler's errors share no narrower base.
            raise UnavailableError(
                f"The parser {ref.name} is not cached and {CHANNEL} cannot be reached: "
                "connect to the network once, and it will work offline afterwards."
            ) from error
        actual = hashlib.sha256(archive.read_bytes()).hexdigest()
        if actual != ref.sha256:
            raise RefusedError(f"The parser {ref.name} is pinned as {ref.sha256} but arrived as {actual}.")
        unpacked = Path(scratch) / "unpacked"
        extract(archive, unpacked)
        (unpacked / "site-packages" / ref.name / f"{ref.name}-{ref.version}").rename(target)


def fetch_parser(ref: ParserRef) -> Path:
    """The folder of the pipeline. It appears whole or not at all."""
    target = cache_dir() / "parsers" / ref.sha256
    if not target.is_dir():
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{target}.lock"):
            if not target.is_dir():
                _install(ref, target)
    return target


@cache
def _pipeline(ref: ParserRef) -> Any:
    folder = fetch_parser(ref)
    import spacy

    return spacy.load(folder, exclude=["ner", "senter"])


class Parser:
    """Cheap to make: spaCy loads, once per process, when a text is not in the cache."""

    def __init__(self, ref: ParserRef, *, cache: Cache | None = None) -> None:
        self.ref = ref
        self.cache = cache

    def parse(self, texts: Sequence[str]) -> list[Tree]:
        parses = cached(self.cache, f"parse/1/{self.ref.sha256}", [(text,) for text in texts], self._rows)
        return [Tree.from_rows(text, rows) for text, rows in zip(texts, parses, strict=True)]

    def _rows(self, keys: list[tuple[str]]) -> list[list[Row]]:
        return [
            [(t.idx, t.idx + len(t), t.lemma_, t.pos_, t.tag_, t.dep_, t.head.i) for t in doc]
            for doc in _pipeline(self.ref).pipe(text for (text,) in keys)
        ]
