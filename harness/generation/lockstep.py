"""Many loops at once. Each is written as if it ran alone, and their questions are answered in batches."""

from collections import abc
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from harness.errors import RunError
from harness.meaning.records import Pair, Result
from harness.models.generators.generator import DRAWS, Generator
from harness.models.generators.requests import Request
from harness.notices import progress_bar

T = TypeVar("T")

# A loop yields a request and is sent the text, or yields a pair and is sent the verifier's result.
Loop = abc.Generator[Request | Pair, Any, T]
Verify = Callable[[Sequence[Pair]], Sequence[Result]]


@dataclass(frozen=True)
class Failed:
    """A loop that ended on a generation which must not be scored."""

    reason: str


def required(result: T | Failed) -> T:
    if isinstance(result, Failed):
        raise RunError(result.reason)
    return result


def in_lockstep(loops: Sequence[Loop[T]], generator: Generator, verify: Verify) -> list[T | Failed]:
    """Checks are answered first, so that every unfinished loop takes part in each batch of generations."""
    results: dict[int, T | Failed] = {}
    answers: dict[int, Any] = dict.fromkeys(range(len(loops)))
    requests: dict[int, Request] = {}
    with progress_bar("generated", 0, unit=" texts") as progress:
        while answers or requests:
            pairs = {}
            for index, answer in answers.items():
                try:
                    question = loops[index].send(answer)
                except StopIteration as end:
                    results[index] = end.value
                    continue
                if isinstance(question, Pair):
                    pairs[index] = question
                else:
                    requests[index] = question
            if pairs:
                answers = dict(zip(pairs, verify(list(pairs.values())), strict=True))
                continue
            replies = generator.generate(list(requests.values()), tick=progress.update)
            answers = {}
            for index, reply in zip(requests, replies, strict=True):
                if reply.fault:
                    results[index] = Failed(f"No usable reply in {DRAWS} draws: the last {reply.fault}.")
                else:
                    answers[index] = reply.text
            requests = {}
    return [results[index] for index in range(len(loops))]
