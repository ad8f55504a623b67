"""Any server that speaks OpenAI's chat completions. The key goes into one header and nowhere else."""

import json
import os
import time
from collections.abc import Iterator, Sequence
from functools import partial
from urllib.parse import urlsplit

import httpx

from harness.errors import InputError, RunError
from harness.models.generators.remote import MAX_REPLY_BYTES, TransientError, ask_each
from harness.models.generators.requests import Reply, Request
from harness.models.generators.settings import Endpoint

LOOPBACK = ("localhost", "127.0.0.1", "::1")


class EndpointBackend:
    def __init__(self, settings: Endpoint) -> None:
        self._settings, address = settings, urlsplit(settings.url)
        self._on_this_machine = address.hostname in LOOPBACK
        self._key = os.environ.get(settings.key_variable, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"{settings.key_variable} holds characters that no key has.")
        if self._key and address.scheme == "http" and not self._on_this_machine:
            raise InputError(
                f"{settings.url} would get the key unencrypted. Use https, or unset {settings.key_variable}."
            )

    def generate(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        settings, headers = self._settings, {"Authorization": f"Bearer {self._key}"} if self._key else {}
        # A proxy in the environment is for other machines.
        with httpx.Client(
            headers=headers, timeout=settings.timeout, trust_env=not self._on_this_machine
        ) as client:
            yield from ask_each(partial(self._ask, client), requests, settings, name=settings.url)

    def _ask(self, client: httpx.Client, request: Request) -> Reply:
        response, body = self._post(client, request)
        status = response.status_code
        if status in (408, 429) or status >= 500:
            asked = response.headers.get("Retry-After", "")
            raise TransientError(f"answered {status}", pause=int(asked) if asked.isdecimal() else 0)
        if status in (401, 403):  # The body of these may quote a part of the key.
            raise InputError(f"{self._settings.url} answered {status}. Check {self._settings.key_variable}.")
        if status != 200:
            raise InputError(f"{self._settings.url} answered {status}: {self._without_key(body)[:300]!r}")
        try:
            choice = json.loads(body)["choices"][0]
            text = (choice["message"]["content"] or "").encode(errors="replace").decode()
        except (ValueError, LookupError, TypeError, AttributeError):
            raise TransientError("answered with something that is not a chat completion") from None
        cut = choice.get("finish_reason") in ("length", "content_filter")
        return Reply(self._without_key(text).strip(), finished=not cut)

    def _post(self, client: httpx.Client, request: Request) -> tuple[httpx.Response, str]:
        settings, body = self._settings, b""
        fields = {
            "model": settings.model,
            "messages": [message._asdict() for message in request.messages],
            "temperature": request.temperature,
            "seed": request.seed,
        }
        late = TransientError(f"did not answer within {settings.timeout:g} s")
        deadline = time.monotonic() + settings.timeout  # The client's own time-out restarts at every byte.
        try:
            with client.stream(
                "POST", f"{settings.url}/chat/completions", json=fields | settings.body
            ) as got:
                for chunk in got.iter_bytes():
                    body += chunk
                    if time.monotonic() > deadline:
                        raise late
                    if len(body) > MAX_REPLY_BYTES:
                        raise RunError(f"{settings.url} sent more than {MAX_REPLY_BYTES:,} bytes at once.")
        except httpx.TimeoutException:
            raise late from None
        except httpx.HTTPError as error:
            raise TransientError(f"could not be reached ({type(error).__name__})") from None
        return got, body.decode(errors="replace")

    def _without_key(self, text: str) -> str:
        """A short key is a placeholder such as "none", and may well be a word of the reply."""
        return text.replace(self._key, "[key]") if len(self._key) >= 12 else text
