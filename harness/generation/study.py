"""The generation harness as the runner sees it. A case is a reference to render, or a labelled pair."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from harness.data.cases import group_of
from harness.generation.bench import bench_models
from harness.generation.outcomes import delivered, summarise, without_text
from harness.generation.settings import JUDGE, TASKS, Settings, Terms
from harness.generation.signals import Signal
from harness.models.generators.settings import provenance
from harness.models.refs import ModelRef
from harness.stats.gates import Protocol
from harness.study import Design, Judge, ModelUse, Row, Study, Summary


def cases_of(signals: Sequence[Signal], labelled: Iterable[Row] = ()) -> list[Row]:
    """References to render, then cases of the meaning study for the audit."""
    rows = [signal.model_dump() for signal in signals]
    rows += [
        {
            "id": f"audit/{case['id']}",
            "text": case["reference"],
            "rewrite": case["rewrite"],
            "label": case["label"],
        }
        for case in labelled
    ]
    return [row | {"group": group_of(row["text"])} for row in rows]


class GenerationStudy:
    name = "generation"
    notebook = "generate"
    design_folder = "experiments/designs/generation"
    visible: tuple[str, ...] = ("text", "rewrite")
    headline: Mapping[str, str] = {
        "prompt_facts_kept": "facts kept, prompt",
        "contract_facts_kept": "facts kept, contract",
        "verified_facts_kept": "facts kept, verified",
        "verified_delivered": "delivered, verified",
        "judge_reference_alarm_rate": "judge's alarms on the reference itself",
        "judge_false_alarm_rate": "judge's false alarms",
        "judge_miss_rate": "judge's misses",
        "judge_independent": "judged by a model that does not enforce",
        "error_rate": "renderings that ended in an error",
    }
    brief: tuple[str, ...] = (
        "prompt_facts_kept",
        "contract_facts_kept",
        "verified_facts_kept",
        "verified_delivered",
        "judge_miss_rate",
    )

    def files(self, settings: Mapping[str, Any], root: Path) -> dict[str, str]:
        return Settings.model_validate(settings).files(root, tasks=TASKS)

    def models(self, design: Design) -> list[ModelUse]:
        settings = Settings.model_validate(design.resolved.settings)
        return bench_models(settings, design) + [
            ModelUse(
                use=name if name == JUDGE else f"checker_{name}",
                **(checker.model_dump() if isinstance(checker, ModelRef) else provenance(checker)),
            )
            for name, checker in settings.every_checker.items()
        ]

    def caveats(self, cases: Iterable[Row], protocol: Protocol) -> list[str]:
        labelled = any("label" in case for case in cases)
        return [] if labelled else ["This set has no labelled cases, so the checkers' misses go unmeasured."]

    def judge(self, design: Design, protocol: Protocol, *, cache: bool) -> Judge:
        from harness.generation.measuring import Experiment

        settings, terms = (
            Settings.model_validate(design.resolved.settings),
            Terms.model_validate(protocol.terms),
        )
        experiment = Experiment(settings, design, terms, cache=cache)
        return lambda cases: [answer.model_dump(mode="json") for answer in experiment.run(cases)]

    def outcome(self, case: Row, answer: Row, *, blind: bool) -> Row:
        outcome = {"judge_independent": answer["judge_independent"], "itself": answer["itself"]["accepted"]}
        outcome |= without_text(case["text"], answer["renderings"])
        if "label" in case:
            given = answer["given"]["accepted"]
            verdict = {True: "accept", False: "reject", None: "error"}[given[JUDGE]]
            return outcome | {"label": case["label"], "given": given, "verdict": verdict}
        judged = [rendering["accepted"][JUDGE] for rendering in delivered(outcome, "verified")]
        return outcome | {
            "verdict": "none found" if not judged else "faithful" if all(judged) else "unfaithful"
        }

    def summarise(self, outcomes: Sequence[Row], protocol: Protocol) -> Summary:
        return summarise(outcomes, protocol)

    def successes(self, outcome: Row) -> dict[str, bool]:
        if "label" in outcome:
            return {
                "judge_right": outcome["verdict"] == ("accept" if outcome["label"] == "kept" else "reject")
            }
        return {"verified_faithful": outcome["verdict"] == "faithful"}


STUDY: Study = GenerationStudy()
