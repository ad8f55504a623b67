"""The four conditions. A step is given the text before it, and never the signal or its kernel."""

from dataclasses import replace

from harness.conservation.settings import Condition
from harness.generation.lockstep import Loop
from harness.generation.writing import Attempt, Writer
from harness.models.generators.requests import seed_of
from harness.trust.records import Model


class Step(Model):
    text: str
    attempts: tuple[Attempt, ...]  # Every generation behind it.
    cut: bool = False  # It ran over its word limit, and was cut to it.


def kernel(writer: Writer, signal: str) -> Loop[list[Step]]:
    """Drawn greedily, so that all seeds and conditions are held to one reference."""
    attempts = yield from replace(writer, temperature=0).write("extract", signal, seed=0)
    return [Step(text=attempts[-1].text, attempts=tuple(attempts))]


def recursion(
    writer: Writer, signal: str, condition: Condition, *, depth: int, seed: int
) -> Loop[list[Step]]:
    """The seed of a step ignores the condition, so `verified` is `baseline` until the verifier objects."""
    steps, text = [], signal
    for number in range(depth):
        steps.append((yield from _step(writer, text, condition, seed=seed_of(seed, signal, number))))
        text = steps[-1].text
    return steps


def compression(
    writer: Writer, signal: str, condition: Condition, *, limit: int, seed: int
) -> Loop[list[Step]]:
    """One step under a word limit. What is still too long after the retries is cut, in every condition."""
    step = yield from _step(
        writer, signal, condition, seed=seed_of(seed, signal, "limit", limit), limit=limit
    )
    words = step.text.split()
    if len(words) <= limit:
        return [step]
    return [Step(text=" ".join(words[:limit]), attempts=step.attempts, cut=True)]


def _step(
    writer: Writer, text: str, condition: Condition, *, seed: int, limit: int | None = None
) -> Loop[Step]:
    if condition == "verified":
        attempts = yield from writer.write(
            "paraphrase", text, seed=seed, limit=limit, verify="supported" if limit else "equivalent"
        )
        return Step(text=text if attempts[-1].objections else attempts[-1].text, attempts=tuple(attempts))
    task = "paraphrase" if condition == "baseline" else "summarise"
    attempts = yield from writer.write(task, text, seed=seed, limit=limit)
    if condition == "gate":
        attempts += yield from writer.write("extract", attempts[-1].text, seed=seed_of(seed, "extract"))
        attempts += yield from writer.write(
            "reconstruct", attempts[-1].text, seed=seed_of(seed, "reconstruct"), limit=limit
        )
    return Step(text=attempts[-1].text, attempts=tuple(attempts))
