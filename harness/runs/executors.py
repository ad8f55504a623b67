"""Where a design's batches are judged: in this process, or on the Ray cluster that RAY_ADDRESS names."""

import os
from collections.abc import Iterable, Iterator
from importlib.util import find_spec

from harness.errors import InputError, UnavailableError
from harness.runs.inputs import Inputs
from harness.study import Row


def execute(inputs: Inputs, batches: Iterable[list[Row]], *, cache: bool) -> Iterator[list[Row]]:
    """The answers to each batch, in order."""
    if not (address := os.environ.get("RAY_ADDRESS")):
        return map(inputs.study.judge(inputs.design, inputs.protocol, cache=cache), batches)
    if address == "local":
        raise InputError("RAY_ADDRESS=local would start a cluster. Start one yourself, and give its address.")
    if not find_spec("ray"):
        raise UnavailableError('RAY_ADDRESS is set, but Ray is not installed: pip install ".[ray]"')
    from harness.runs.cluster import execute_on_cluster

    return execute_on_cluster(address, inputs, batches, cache=cache)
