"""A pinned file of prompts. Values follow their labels as they are: no template ever reads them."""

import tomllib
from collections.abc import Collection, Mapping
from typing import Literal, Self

from pydantic import ValidationError, model_validator

from harness.errors import InputError
from harness.models.generators.requests import Message
from harness.trust.records import Model, explain


class Labels(Model):
    """What stands before each value of a question, in this order."""

    text: str
    claim: str
    facts: str
    findings: str
    limit: str


class Objections(Model):
    """How a retry is told what was wrong. The words in question follow `lost` and `added`."""

    lost: str
    added: str
    same_words: str
    too_long: str


class Task(Model):
    instruction: str
    question: str  # The last line of every question.
    examples: tuple[dict[str, str], ...] = ()  # Values by label, and the `reply`.

    @model_validator(mode="after")
    def _examples_are_whole(self) -> Self:
        if not all("reply" in e and e.keys() <= {"reply", *Labels.model_fields} for e in self.examples):
            raise ValueError(f"an example has a reply, and any of {', '.join(Labels.model_fields)}")
        return self


class Prompts(Model):
    format: Literal[1] = 1
    labels: Labels
    objections: Objections
    tasks: dict[str, Task]

    @classmethod
    def read(cls, data: bytes, *, needs: Collection[str] = ()) -> Self:
        try:
            prompts = cls.model_validate(tomllib.loads(data.decode()))
        except ValueError as error:
            reason = explain(error) if isinstance(error, ValidationError) else error
            raise InputError(f"The file of prompts is not valid: {reason}") from None
        if missing := [task for task in needs if task not in prompts.tasks]:
            raise InputError(f"The prompts lack {', '.join(missing)}. They have: {', '.join(prompts.tasks)}")
        return prompts

    def messages(self, name: str, values: Mapping[str, str]) -> tuple[Message, ...]:
        task = self.tasks[name]

        def question(given: Mapping[str, str]) -> Message:
            lines = [f"{label}: {given[key]}" for key, label in self.labels if given.get(key)]
            return Message("user", "\n".join([*lines, task.question]))

        shown = (turn for e in task.examples for turn in (question(e), Message("assistant", e["reply"])))
        return (Message("system", task.instruction), *shown, question(values))
