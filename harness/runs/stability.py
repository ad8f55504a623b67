"""One signal through one condition, from Python. No workspace is needed, and no run is recorded."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from harness.conservation.measuring import Experiment, Test
from harness.conservation.records import Answer, Score
from harness.conservation.settings import CONDITIONS, Condition, Settings, Terms
from harness.conservation.study import STUDY
from harness.errors import InputError, RunError
from harness.generation.signals import own_signals
from harness.runs.variations import anywhere, changes_of, pinned_protocol


class _Measured(list[float]):
    """A figure for each step, with the texts and the other scores behind it."""

    def __init__(self, values: Sequence[float], answer: Answer) -> None:
        super().__init__(values)
        self.kernel = answer.kernel
        self.texts = [step.text for step in answer.trials[0].steps]
        self.scores: Sequence[Score] = answer.trials[0].scores


class Drifts(_Measured):
    """The drift at each step."""

    @property
    def stability(self) -> float:
        return 1 - self[-1]


class Fidelities(_Measured):
    """The fidelity at each target length. `limits` has the targets, in words."""

    def __init__(self, values: Sequence[float], answer: Answer) -> None:
        super().__init__(values, answer)
        self.limits = answer.limits

    @property
    def mean(self) -> float:
        return fmean(self)


def recursion_test(
    signal: str,
    depth: int | None = None,
    enforce: bool = False,
    *,
    condition: Condition | None = None,
    seed: int = 0,
    generator: str | None = None,
    oracle: str | None = None,
    design: str | None = None,
    cache: bool = True,
) -> Drifts:
    """Rewrite a signal `depth` times over. `enforce` picks gate or baseline; `condition` picks any."""
    changes = changes_of(depth=depth, generator=generator, oracle=oracle)
    answer = _trial("recursion", signal, _chosen(enforce, condition), seed, design, changes, cache)
    return Drifts([score.drift for score in answer.trials[0].scores], answer)


def compression_sweep(
    signal: str,
    enforce: bool = False,
    *,
    condition: Condition | None = None,
    lengths: Sequence[float] | None = None,
    seed: int = 0,
    generator: str | None = None,
    oracle: str | None = None,
    design: str | None = None,
    cache: bool = True,
) -> Fidelities:
    """Rewrite a signal once for each of `lengths`, which are shares of its words."""
    changes = changes_of(lengths=lengths, generator=generator, oracle=oracle)
    answer = _trial("sweep", signal, _chosen(enforce, condition), seed, design, changes, cache)
    return Fidelities([1 - score.drift for score in answer.trials[0].scores], answer)


def _chosen(enforce: bool, condition: Condition | None) -> Condition:
    if condition not in (None, *CONDITIONS):
        raise InputError(f"There is no condition {condition!r}. The conditions are: {', '.join(CONDITIONS)}")
    if enforce and condition in ("baseline", "compression"):
        raise InputError(f"{condition} enforces nothing. Leave out `enforce`, or choose gate or verified.")
    return condition or ("gate" if enforce else "baseline")


def _trial(
    test: Test,
    text: str,
    condition: Condition,
    seed: int,
    name: str | None,
    changes: dict[str, Any],
    cache: bool,
) -> Answer:
    [signal] = own_signals([text])
    workspace, design = anywhere(STUDY, name, changes)
    terms = Terms.model_validate(pinned_protocol(workspace, STUDY).terms)
    experiment = Experiment(Settings.model_validate(design.resolved.settings), design, terms, cache=cache)
    [answer] = experiment.run([signal.text], conditions=[condition], tests=[test], seeds=[seed])
    if error := answer.trials[0].error:
        raise RunError(error)
    return answer
