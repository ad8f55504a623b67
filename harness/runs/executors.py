"""Where a design's batches are judged."""

from collections.abc import Iterable, Iterator

from harness.runs.inputs import Inputs
from harness.study import Row


def execute(inputs: Inputs, batches: Iterable[list[Row]], *, cache: bool) -> Iterator[list[Row]]:
    """The answers to each batch, in order."""
    return map(inputs.study.judge(inputs.design, inputs.protocol, cache=cache), batches)
