"""The check inside other tools. In both, only an accept passes."""

from collections.abc import Mapping
from typing import Any

from harness.data.vocabulary import Relation
from harness.errors import InputError
from harness.meaning.records import Pair
from harness.runs.checking import Checking, ContractSource, check


def assert_kept(reference: str, rewrite: str, **options: Any) -> None:
    """For pytest. It takes the options of `harness.check`, and fails with the marked texts."""
    __tracebackhide__ = True
    if not (checked := check(reference, rewrite, **options)):
        raise AssertionError(str(checked))


def mlflow_scorer(
    *,
    reference: str = "reference",
    relation: Relation = "equivalent",
    contract: ContractSource = None,
    design: str | None = None,
    cache: bool = True,
    name: str = "meaning_kept",
) -> Any:
    """A scorer for `mlflow.genai.evaluate`. `reference` names the input that the output rewrites."""
    from mlflow.entities import Feedback
    from mlflow.genai.scorers import scorer

    checking = Checking(design, cache=cache)

    def meaning_kept(inputs: Mapping[str, Any], outputs: Any) -> Any:
        if reference not in inputs:
            raise InputError(
                f"The inputs have no {reference!r}. Pass one of these as `reference`: {list(inputs)}"
            )
        [checked] = checking.check_many([Pair(inputs[reference], outputs, relation)], contract=contract)
        return Feedback(
            name=name,
            value=bool(checked),
            rationale="\n".join([checked.verdict, *map(checked.describe, checked.grounds)]),
            metadata=checked.model_dump(include={"verdict", "design", "design_sha256"}),
        )

    return scorer(meaning_kept, name=name)
