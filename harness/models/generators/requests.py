"""What a back end is asked, and what it answers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from harness.trust.digests import json_line, sha256


class Message(NamedTuple):
    role: str
    content: str


@dataclass(frozen=True, kw_only=True)
class Request:
    """Only the last message holds a user's text. Those before it are the same for every request of a task."""

    messages: tuple[Message, ...]
    seed: int
    temperature: float
    max_tokens: int  # Binds the local model alone: a remote one may spend tokens on reasoning.


class Reply(NamedTuple):
    text: str
    finished: bool = True

    @property
    def fault(self) -> str | None:
        """Why the reply must not be scored."""
        if not self.finished:
            return "did not end within its limit"
        return None if any(map(str.isalnum, self.text)) else "was empty"


class Backend(Protocol):
    def generate(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        """Each request's index and reply, as soon as it is there."""


def seed_of(*parts: str | int) -> int:
    """A seed from what a draw is for, never from its place in a batch. Endpoints take 31 bits."""
    return int(sha256(json_line(parts))[:8], 16) >> 1
