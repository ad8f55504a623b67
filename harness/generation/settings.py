"""What a design of the generation harness sets, and what its protocol fixes."""

from typing import Annotated, Literal, Self, get_args

from pydantic import Field, model_validator

from harness.generation.bench import VERIFIER, BenchSettings
from harness.models.generators.settings import GeneratorRef, Local, identity
from harness.models.refs import ModelRef
from harness.trust.records import Model

Condition = Literal["prompt", "contract", "verified"]
CONDITIONS: tuple[Condition, ...] = get_args(Condition)
TASKS = ("render", "check")
JUDGE = "judge"

CheckerRef = ModelRef | GeneratorRef  # An NLI model, or a generator that answers yes or no.


class Settings(BenchSettings):
    samples: int = Field(ge=1, le=200)  # Renderings of each reference under each condition.
    judge: CheckerRef
    checkers: dict[Annotated[str, Field(pattern=r"^[a-z0-9-]+$")], CheckerRef] = {}  # noqa: RUF012
    """Further checkers, by name. They are audited and compared, and decide no figure of a condition."""

    @property
    def every_checker(self) -> dict[str, CheckerRef]:
        return {JUDGE: self.judge} | self.checkers

    @model_validator(mode="after")
    def _checkers_stand_apart(self) -> Self:
        if taken := self.checkers.keys() & {JUDGE, VERIFIER}:
            raise ValueError(f"the name {min(taken)} is taken; give the checker another")
        for name, checker in self.every_checker.items():
            if not isinstance(checker, ModelRef) and _model(checker) == _model(self.generator):
                raise ValueError(f"{name} is the renderer itself; a different model must check")
        return self


def _model(generator: GeneratorRef) -> object:
    return generator.model.revision if isinstance(generator, Local) else identity(generator)


class Terms(Model):
    entails_at: float
