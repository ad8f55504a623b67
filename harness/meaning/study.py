"""The meaning study as the runner sees it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.meaning.outcomes import BREAKDOWNS, is_right, summarise
from harness.meaning.records import Finding, Pair, Result
from harness.stats.gates import Protocol
from harness.stats.rates import rate
from harness.study import Design, Judge, ModelUse, Row, Study, Summary

if TYPE_CHECKING:
    from harness.meaning.verifier import Verifier


def verifier_of(design: Design, *, cache: bool) -> "Verifier":
    from harness.meaning.settings import Settings
    from harness.meaning.verifier import Verifier
    from harness.models.cache import Cache

    settings = Settings.model_validate(design.resolved.settings)
    return Verifier(settings, design.files, cache=Cache.default() if cache else None)


class MeaningStudy:
    name = "meaning"
    notebook = "ladder"
    design_folder = "experiments/designs"
    visible: tuple[str, ...] = ("reference", "rewrite", "relation")
    headline: Mapping[str, str] = {
        "false_accept_rate": "false accepts",
        "false_accept_upper": "false accepts, upper bound",
        "false_accept_upper_by_group": "the same, allowing for groups",
        "decided_correctly": "decided correctly",
        "kept_accepted": "kept accepted",
        "false_reject_rate": "false rejects",
        "abstention_rate": "abstained",
        "coverage": "coverage",
        "in_scope": "in scope",
    }
    brief: tuple[str, ...] = (
        "false_accept_rate",
        "false_accept_upper",
        "decided_correctly",
        "kept_accepted",
        "false_reject_rate",
        "coverage",
    )

    def files(self, settings: Mapping[str, Any], root: Path) -> dict[str, str]:
        from harness.meaning.settings import Settings

        return Settings.model_validate(settings).files()

    def models(self, design: Design) -> list[ModelUse]:
        from harness.meaning.settings import Settings

        settings = Settings.model_validate(design.resolved.settings)
        if settings.checker:  # Whatever models a plug-in loads, we cannot see them.
            return []
        nli, parser = settings.nli, settings.parser
        return [
            ModelUse(use="nli", name=nli.name, revision=nli.revision, licence=nli.licence),
            ModelUse(use="parser", name=parser.name, revision=parser.sha256, licence=parser.licence),
        ]

    def caveats(self, cases: Iterable[Row], protocol: Protocol) -> list[str]:
        labels = Counter(case["label"] for case in cases)
        best = rate(0, labels["broken"], confidence=protocol.confidence).upper
        caveats = [
            f"This set is too small to pass: with {labels['broken']} broken cases and no false accept, the "
            f"upper bound is still {'undefined' if best is None else f'{best:.2%}'}, and the gate is "
            f"{gate.limit:.0%}."
            for gate in protocol.gates
            if gate.metric == "false_accept_upper" and not gate.passes(best)
        ]
        if not labels["kept"]:
            caveats.append("This set cannot pass: it has no kept cases.")
        return caveats

    def judge(self, design: Design, protocol: Protocol, *, cache: bool) -> Judge:
        verifier = verifier_of(design, cache=cache)
        return lambda cases: [
            result.model_dump(mode="json") for result in verifier.check_many([Pair(**case) for case in cases])
        ]

    def outcome(self, case: Row, answer: Row, *, blind: bool) -> Row:
        outcome = {key: case[key] for key in ("label", *BREAKDOWNS) if key in case}
        outcome |= {"verdict": answer["verdict"], "in_scope": answer["in_scope"]}
        if blind:
            return outcome
        support = answer["support"]
        return outcome | {
            "support": None if support is None else round(support, 6),
            "grounds": [_without_text(finding) for finding in Result.model_validate(answer).grounds],
        }

    def summarise(self, outcomes: Sequence[Row], protocol: Protocol) -> Summary:
        return summarise(outcomes, protocol)

    def successes(self, outcome: Row) -> dict[str, bool]:
        tests = {"decided_correctly": is_right(outcome)}
        if outcome["label"] == "broken":
            return tests | {"false_accepts": outcome["verdict"] != "accept"}
        return tests | {"kept_accepted": outcome["verdict"] == "accept"}


def _without_text(finding: Finding) -> Row:
    sides = {"reference": finding.reference_spans, "rewrite": finding.rewrite_spans}
    offsets = {side: [[span.start, span.end] for span in spans] for side, spans in sides.items()}
    return {"dimension": finding.dimension, "check": finding.check, **offsets}


STUDY: Study = MeaningStudy()
