"""Failure modes of the leading design, with marked examples from a dataset that may be quoted."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from harness.data.vocabulary import DIMENSIONS
from harness.reports import ladder_figures
from harness.reports.cases import (
    RESULTS,
    SIDES,
    Marked,
    by_check,
    marked,
    quotable_cases,
    varied,
    why_unquoted,
)
from harness.reports.drawing import draw
from harness.reports.evidence import Sheet
from harness.reports.leader import choose
from harness.reports.paper import Table
from harness.reports.sections.ladder import Ladder
from harness.reports.tables import breakdown_table
from harness.reports.wording import counted, listed
from harness.runs.store import StoredRun
from harness.trust.digests import json_line

_EXAMPLES = {
    "false accept": ("False accepts", 4),
    "false reject": ("False rejects", 3),
    "kept, abstained": ("Abstentions on faithful rewrites", 2),
    "break caught": ("For contrast, breaks that were caught", 2),
}
_LONGEST_EXAMPLE = 1200  # Characters, of both texts.
_BROWSER_BYTES = 1_000_000


def add_failures(ladder: Ladder) -> None:
    paper, evidence, leader = ladder.paper, ladder.evidence, ladder.leader
    paper.section("Failure modes")
    reasons = {sheet.name: why_unquoted(evidence.workspace, sheet.latest) for sheet in ladder.sheets}
    sheets = [sheet for sheet in ladder.sheets if not reasons[sheet.name]]
    if not sheets:
        paper.text(f"No case can be quoted: {listed([str(reason) for reason in reasons.values()])}.")
        return
    lead = next((s for s in sheets if leader.sha256 in s.runs), None)
    sheet, run = (lead, lead.runs[leader.sha256]) if lead else (sheets[0], choose(sheets[:1]).run)
    texts = quotable_cases(evidence.workspace, run)
    cases, name = marked(texts, run), evidence.flagged(run)
    counts = Counter(case.result for case in cases)
    paper.text(
        f"Blind sets and other people's data are never quoted, so this section reads {name} on {sheet.name}. "
        f"Of {counted(len(cases), 'case')}, it accepted {counts['false accept']:,} broken, rejected "
        f"{counts['false reject']:,} kept, and abstained on {counts['kept, abstained']:,} kept and "
        f"{counts['broken, abstained']:,} broken."
    )
    _add_checks(ladder, name, sheet, cases)
    if len(run.record.breakdowns.get("domain", {})) > 1:
        paper.text(
            f"{paper.coming('Table')} splits the figures by domain. A smaller part has a wider interval."
        )
        paper.table(breakdown_table(evidence, sheet, run, "domain"))
    _add_thresholds(ladder, sheet, run)
    _add_examples(ladder, cases)
    runs = [run, *(r for digest, r in sheet.runs.items() if digest in ladder.drawn and r is not run)]
    answers = {evidence.flagged(other): marked(texts, other) for other in runs}
    paper.browser({"dataset": sheet.name, "total": len(cases), **_browsable(answers)})


def _add_checks(ladder: Ladder, name: str, sheet: Sheet, cases: Sequence[Marked]) -> None:
    results = ["false reject", "kept, abstained", "break caught"]
    counted_by_check = by_check(cases, results)
    checks = {check: counted_by_check[check] for check in by_check(cases, results[:2])}
    if not checks:
        return
    costliest = next(iter(checks))
    ladder.paper.text(
        f"{ladder.paper.coming('Table')} traces the faithful rewrites that were not accepted to the checks "
        f"that objected. The first, {costliest}, had a part in {sum(checks[costliest][:2]):,} of them."
    )
    ladder.paper.table(
        Table(
            "meaning-checks",
            f"The checks that cost {name} a faithful rewrite of {sheet.name}. A case can count under "
            "several.",
            [
                ("check", "name"),
                *((t, "number") for t in ("kept, rejected", "kept, abstained", "broken, rejected")),
            ],
            [[check, *map(str, counts)] for check, counts in checks.items()],
        )
    )


def _add_thresholds(ladder: Ladder, sheet: Sheet, run: StoredRun) -> None:
    panel, metrics = ladder.panel(sheet), run.record.metrics
    first = next(iter(sheet.runs.values()))
    outcomes = {
        ladder.evidence.flagged(r): r.outcomes() for r in (first, run) if r.design_sha256 in ladder.drawn
    }
    if not (outcomes and metrics["n_kept"] and metrics["n_broken"]):
        return
    ladder.paper.text(
        f"Would a stricter threshold do? {ladder.paper.coming('Figure')} withdraws accepts in the order of "
        "the model's support for them. It describes these cases after the fact, and no threshold on it has "
        "been tested."
    )
    ladder.paper.figure(
        "stricter-thresholds",
        draw(lambda: ladder_figures.stricter_thresholds(panel, outcomes, confidence=run.protocol.confidence)),
        f"What a stricter threshold would do to {listed(list(outcomes))}. A point is the design as it was "
        "scored. A design can pass only inside the shaded corner.",
    )


def _add_examples(ladder: Ladder, cases: Sequence[Marked]) -> None:
    paper = ladder.paper
    short = [case for case in cases if sum(len(case.case[side]) for side in SIDES) <= _LONGEST_EXAMPLE]
    chosen = {
        heading: varied((case for case in short if case.result == result), limit)
        for result, (heading, limit) in _EXAMPLES.items()
    }
    if any(chosen.values()):
        paper.text(
            "The examples are the first of each dimension in the dataset's order, among cases of up to "
            f"{_LONGEST_EXAMPLE:,} characters. The spans that the design objected to are marked; an accept "
            "has none."
        )
    for heading, examples in chosen.items():
        if examples:
            paper.subsection(heading)
            paper.examples(examples)


def _browsable(answers: Mapping[str, Sequence[Marked]]) -> dict[str, Any]:
    """Each case once, with every design's answer, for as many as fit. The first design's worst come first."""
    results = list(RESULTS.values())
    rows, room = [], _BROWSER_BYTES
    for same in sorted(zip(*answers.values(), strict=True), key=lambda same: results.index(same[0].result)):
        case = same[0].case
        row = {key: case[key] for key in ("id", *SIDES)}
        row["change"] = str(case["change"]) if same[0].is_described else ""
        row["answers"] = [
            [results.index(one.result), list(map(DIMENSIONS.index, one.dimensions))]
            + ([", ".join(one.checks), *map(one.cuts, SIDES)] if one.checks else [])
            for one in same
        ]
        if (size := len(json_line(row))) <= room:
            rows.append(row)
            room -= size
    return {"designs": list(answers), "results": results, "dimensions": DIMENSIONS, "rows": rows}
