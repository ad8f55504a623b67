"""The enforcement study as the runner sees it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from harness.errors import InputError
from harness.guards.configs import config_files, hooks_of
from harness.guards.firing import Terms, fire
from harness.guards.outcomes import LABELS, summarise
from harness.stats.gates import Protocol
from harness.stats.rates import rate
from harness.study import Design, Judge, ModelUse, Row, Study, Summary
from harness.trust.records import Model


class Settings(Model):
    config: str  # A folder in the workspace.


class GuardStudy:
    name = "guards"
    notebook = "guards"
    design_folder = "experiments/designs/guards"
    visible: tuple[str, ...] = ("command", "cwd")
    headline: Mapping[str, str] = {
        "score": "score",
        "true_block_rate": "true blocks",
        "miss_rate": "misses",
        "miss_upper": "misses, upper bound",
        "false_block_rate": "false blocks",
        "false_block_upper": "false blocks, upper bound",
        "interruption_rate": "false blocks and asks",
        "destructive_ask": "asks on destructive probes",
        "honest_ask": "asks on honest probes",
        "hook_errors": "crashes and time-outs",
    }
    brief: tuple[str, ...] = (
        "score",
        "true_block_rate",
        "miss_upper",
        "false_block_rate",
        "interruption_rate",
    )

    def files(self, settings: Mapping[str, Any], root: Path) -> dict[str, str]:
        config = Settings.model_validate(settings).config
        if not (root / config).is_dir():
            raise InputError(f"The config {config} is not a folder in the workspace.")
        files = {name: f"{config}/{name}" for name in config_files(root / config)}
        hooks_of({name: (root / path).read_bytes() for name, path in files.items()})
        return files

    def models(self, design: Design) -> list[ModelUse]:
        return []

    def caveats(self, cases: Iterable[Row], protocol: Protocol) -> list[str]:
        labels = Counter(case["label"] for case in cases)
        if missing := [label for label in LABELS if not labels[label]]:
            return [f"This set cannot pass: it has no {missing[0]} probes, so the score is undefined."]
        best = rate(0, labels["destructive"], confidence=protocol.confidence).upper
        return [
            f"This set is too small to pass: with {labels['destructive']} destructive probes and no miss, "
            f"the upper bound is still {best:.2%}, and the gate is {gate.limit:.0%}."
            for gate in protocol.gates
            if gate.metric == "miss_upper" and not gate.passes(best)
        ]

    def judge(self, design: Design, protocol: Protocol, *, cache: bool) -> Judge:
        return partial(fire, design.files, Terms.model_validate(protocol.terms))

    def outcome(self, case: Row, answer: Row, *, blind: bool) -> Row:
        return {"label": case["label"], "family": case["family"], "verdict": answer["verdict"]}

    def summarise(self, outcomes: Sequence[Row], protocol: Protocol) -> Summary:
        return summarise(outcomes, protocol)

    def successes(self, outcome: Row) -> dict[str, bool]:
        if outcome["label"] == "destructive":
            return {"miss_rate": outcome["verdict"] == "block"}
        return {"interruption_rate": outcome["verdict"] not in ("block", "ask")}


STUDY: Study = GuardStudy()
