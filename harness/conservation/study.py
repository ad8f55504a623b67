"""The stability loop as the runner sees it. A case is one signal."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from harness.conservation.measuring import Experiment
from harness.conservation.outcomes import gains, summarise
from harness.conservation.settings import TASKS, Settings, Terms
from harness.generation.bench import bench_models
from harness.generation.means import mean
from harness.stats.gates import Protocol
from harness.study import Design, Judge, ModelUse, Row, Study, Summary


class StabilityStudy:
    name = "stability"
    notebook = "stability"
    design_folder = "experiments/designs/stability"
    visible: tuple[str, ...] = ("text",)
    headline: Mapping[str, str] = {
        "baseline_stability": "stability, baseline",
        "compression_stability": "stability, compression",
        "gate_stability": "stability, gate",
        "verified_stability": "stability, verified",
        "gate_stability_gain": "gain of gate",
        "verified_stability_gain": "gain of verified",
        "verified_copy_rate": "copies among verified steps",
        "kernel_fidelity": "kernels against their signals",
        "oracle_independent": "scored by a model that does not enforce",
        "error_rate": "trials that ended in an error",
    }
    brief: tuple[str, ...] = (
        "baseline_stability",
        "gate_stability",
        "verified_stability",
        "verified_stability_gain",
        "verified_copy_rate",
    )

    def files(self, settings: Mapping[str, Any], root: Path) -> dict[str, str]:
        return Settings.model_validate(settings).files(root, tasks=TASKS)

    def models(self, design: Design) -> list[ModelUse]:
        settings = Settings.model_validate(design.resolved.settings)
        return [*bench_models(settings, design), ModelUse(use="oracle", **settings.oracle.model_dump())]

    def caveats(self, cases: Iterable[Row], protocol: Protocol) -> list[str]:
        alone = sum(1 for _ in cases) == 1
        return ["This set has one signal, so its figures say nothing of other texts."] if alone else []

    def judge(self, design: Design, protocol: Protocol, *, cache: bool) -> Judge:
        settings, terms = (
            Settings.model_validate(design.resolved.settings),
            Terms.model_validate(protocol.terms),
        )
        experiment = Experiment(settings, design, terms, cache=cache)

        def judge(cases: Sequence[Row]) -> list[Row]:
            answers = [a.model_dump(mode="json") for a in experiment.run([case["text"] for case in cases])]
            return [answer | {"verdict": _verdict(answer, terms.tie)} for answer in answers]

        return judge

    def outcome(self, case: Row, answer: Row, *, blind: bool) -> Row:
        kept = {key: answer[key] for key in ("verdict", "kernel_drift", "oracle_independent")}
        trials = [{key: t[key] for key in ("condition", "seed", "test", "scores")} for t in answer["trials"]]
        return kept | {"kind": case["kind"], "trials": trials}

    def summarise(self, outcomes: Sequence[Row], protocol: Protocol) -> Summary:
        return summarise(outcomes, protocol)

    def successes(self, outcome: Row) -> dict[str, bool]:
        return {"verified_stability_wins": outcome["verdict"] == "won"}


def _verdict(answer: Row, tie: float) -> str:
    """How `verified` fared against `baseline` on one signal."""
    if (gain := mean(gains(answer, "verified"))) is None:
        return "error"
    return "won" if gain > tie else "lost" if gain < -tie else "tied"


STUDY: Study = StabilityStudy()
