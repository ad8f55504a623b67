"""Speed never changes a verdict: what a quick pass leaves in doubt goes to a more exact one.

The reference is `exact`: a pair alone, in fp32, on one thread. Every other pass has a margin, a bound on how
far it moves any logit from the reference's. docs/speed.md gives the measurements behind the margins.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

from harness.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

ENGINE_VERSION = 1  # Part of every cache key; raise it when results or their layout change.
MARGINS = {"int8": 2.0, "bf16": 0.5, "fp32": 0.001, "exact": 0.0}


def check_precision(precision: str) -> str:
    if precision not in ("auto", *MARGINS):
        raise InputError(f"Unknown precision {precision!r}. Available: auto, {', '.join(MARGINS)}.")
    return precision


def settle(
    items: Sequence[Item],
    run: Callable[[Sequence[Item], str], list[Result | None]],
    *,
    precision: str,
    margin: Callable[[Result], float],
    in_doubt: Callable[[Result], bool],
) -> list[Result | None]:
    """Run the items at `precision`, then those still in doubt in fp32, then those still in doubt exactly."""
    results = run(items, precision)
    for finer in ("fp32", "exact"):
        again = [
            index
            for index, result in enumerate(results)
            if result is not None and margin(result) > MARGINS[finer] and in_doubt(result)
        ]
        for index, result in zip(again, run([items[index] for index in again], finer), strict=True):
            results[index] = result
    return results
