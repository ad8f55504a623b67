"""The one interface to every generator, with the record that lets a run resume."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import astuple, replace

from harness.models.cache import Cache
from harness.models.generators.requests import Backend, Reply, Request, seed_of
from harness.models.generators.settings import Endpoint, GeneratorRef, Local, identity
from harness.trust.digests import json_line

VERSION = 1  # Part of every key; raise it when the same request would get another reply.
DRAWS = 3


def backend_of(settings: GeneratorRef) -> Backend:
    if isinstance(settings, Local):
        from harness.models.generators.local import load_local

        return load_local(settings)
    if isinstance(settings, Endpoint):
        from harness.models.generators.endpoint import EndpointBackend

        return EndpointBackend(settings)
    from harness.models.generators.command import CommandBackend

    return CommandBackend(settings)


class Generator:
    """Cheap to make: no model loads and nothing is called while the record has the replies."""

    def __init__(self, settings: GeneratorRef, *, record: Cache | None = None) -> None:
        self.settings = settings
        self._record = record

    def generate(self, requests: Sequence[Request], *, tick: Callable[[], object] = int) -> list[Reply]:
        """A reply with a fault is drawn again under a new seed; after `DRAWS` the fault is returned.

        A back end that cannot be reached raises. `tick` is called after each new generation.
        """
        replies: dict[Request, Reply] = {}
        wanted = {request: request for request in requests}
        for _ in range(DRAWS):
            replies |= zip(wanted, self._replies(list(wanted.values()), tick), strict=True)
            wanted = {
                request: replace(last, seed=seed_of(last.seed))
                for request, last in wanted.items()
                if replies[request].fault
            }
        return [replies[request] for request in requests]

    def _replies(self, requests: list[Request], tick: Callable[[], object]) -> list[Reply]:
        source = [VERSION, identity(self.settings)]
        keys = [hashlib.sha256(json_line([source, astuple(request)])).digest() for request in requests]
        found = self._record.get(keys) if self._record and keys else {}
        if missing := [(key, asked) for key, asked in zip(keys, requests, strict=True) if key not in found]:
            for index, reply in backend_of(self.settings).generate([request for _, request in missing]):
                entry = {missing[index][0]: json.dumps(reply)}
                if self._record:
                    self._record.put(entry)
                found |= entry
                tick()
        return [Reply(*json.loads(found[key])) for key in keys]
