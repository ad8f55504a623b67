"""An outside checker as a design: a function of the two texts, run from the bytes that were hashed."""

import logging
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from functools import cached_property
from types import ModuleType

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from harness.data.vocabulary import Dimension, Verdict
from harness.errors import InputError
from harness.meaning.combination import out_of_scope
from harness.meaning.records import Finding, Pair, Result, Status
from harness.trust.digests import sha256
from harness.trust.records import explain

log = logging.getLogger("harness")

STATUS: dict[Verdict, Status] = {"accept": "proved", "reject": "violated", "abstain": "unknown"}


class Answer(BaseModel):
    """What the function returns: a verdict, or a dict with these keys."""

    model_config = ConfigDict(extra="forbid", strict=True)

    verdict: Verdict
    reason: str | None = None
    dimension: Dimension | None = None
    support: float | None = Field(default=None, ge=0, le=1)


class Plugin:
    """The file runs, in this process and with the user's rights, when the first pair is checked."""

    def __init__(self, name: str, source: bytes) -> None:
        self._name, self._source = name, source
        self._warned: set[str] = set()

    @cached_property
    def _function(self) -> Callable[[str, str, str], object]:
        path, _, name = self._name.partition(":")
        module = ModuleType(f"harness_plugin_{sha256(self._source)[:16]}")
        module.__file__ = path
        sys.modules[module.__name__] = module  # Dataclasses and pickling look a module up by name.
        try:
            exec(compile(self._source, path, "exec", dont_inherit=True), vars(module))
        except (Exception, SystemExit) as error:
            raise InputError(f"The plug-in {path} failed to load: {error!r}") from error
        functions = {key: value for key, value in vars(module).items() if callable(value)}
        if name not in functions:
            raise InputError(f"{path} has no function {name!r}. It has: {', '.join(functions) or 'none'}")
        return functions[name]

    def check_many(self, pairs: Sequence[Pair]) -> list[Result]:
        with redirect_stdout(sys.stderr):  # Standard output may be carrying JSON.
            return [self._check(self._function, pair) for pair in pairs]

    def _check(self, function: Callable[[str, str, str], object], pair: Pair) -> Result:
        try:
            returned = function(pair.reference, pair.rewrite, pair.relation)
        except (Exception, SystemExit) as error:
            return self._failed(f"raised {type(error).__name__}", str(error))
        try:
            answer = Answer.model_validate(returned if isinstance(returned, dict) else {"verdict": returned})
        except ValidationError as error:
            return self._failed("returned no valid verdict", explain(error))
        finding = Finding(
            dimension=answer.dimension,
            status=STATUS[answer.verdict],
            check="plugin",
            reason=answer.reason or f"{self._name} says {answer.verdict}",
        )
        return Result(verdict=answer.verdict, in_scope=True, findings=(finding,), support=answer.support)

    def _failed(self, fault: str, detail: str) -> Result:
        """The detail may quote a blind case, so it stays out of the log."""
        if fault not in self._warned:
            self._warned.add(fault)
            log.warning("%s %s; such cases abstain.", self._name, fault)
        return out_of_scope(f"{self._name} {fault}: {detail}")
