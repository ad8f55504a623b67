"""The meaning study: its method, its ladder and its results."""

from collections import defaultdict
from collections.abc import Sequence

from harness.reports import ladder_figures
from harness.reports.cases import quotable_cases
from harness.reports.drawing import draw
from harness.reports.evidence import Evidence, Sheet
from harness.reports.ladder_figures import Panel
from harness.reports.leader import RULE, Leader, drawn
from harness.reports.paper import Paper
from harness.reports.sections.steps import add_steps
from harness.reports.tables import designs_table, protocol_table, results_table
from harness.reports.wording import counted, listed, metric_name, percent

_MOST_PANELS = 6
_USES = {"blind": "blind", "open": "", "spent": "once blind, now spent", "fitted": "fitted on, so no test"}


class Ladder:
    def __init__(self, paper: Paper, evidence: Evidence, leader: Leader) -> None:
        self.paper, self.evidence, self.leader = paper, evidence, leader
        self.study = leader.sheet.study
        self.sheets = evidence.sheets_of(self.study)
        self.drawn = drawn(evidence.designs(self.study), leader)
        drawable = [
            sheet
            for sheet in self.sheets
            if sheet.latest.record.metrics["n_broken"] and sheet.runs.keys() & self.drawn
        ]
        self.risky = [sheet for sheet in drawable if sheet.use != "fitted"] or drawable

    def add_forest(self) -> None:
        if panels := self._panels(self.risky):
            self.paper.figure(
                "false-accepts",
                draw(lambda: ladder_figures.forest(panels)),
                f"False accepts with their {self.leader.run.protocol.confidence:.0%} Wilson intervals. To "
                "pass, a whole interval must lie left of the dashed line. A filled point passes every gate. "
                f"The axis is linear up to 1% and logarithmic above.{self._left_out(self.risky)}",
            )

    def add_method(self) -> None:
        paper = self.paper
        protocol = self.evidence.protocol(self.study)
        bar = [f"“{metric_name(self.study, metric)}”" for metric in protocol.published_bar]
        paper.section("Method")
        paper.text(
            "A case is a reference and a rewrite, labelled kept if the rewrite states the same facts and "
            "broken if it does not. Under the relation equivalent nothing may be changed, added or dropped; "
            "under supported, facts may be dropped. A design sees the two texts and the relation, never the "
            "label. A wrong accept is the failure that matters, so a design may abstain, and its abstentions "
            "stay in every denominator."
        )
        paper.text(
            "The protocol, each design and each dataset were pinned by SHA-256 before they were scored, and "
            f"a run is refused if one byte differs. {paper.coming('Table')} gives the figures and the "
            f"{counted(len(protocol.gates), 'gate')}; intervals are at {protocol.confidence:.0%} confidence.",
            f"The published bar, which earlier work was held to, is the gates on {listed(bar)}."
            if bar
            else "",
            "A blind set can be scored but not read. Datasets are never pooled, and neither are relations.",
        )
        paper.table(protocol_table(self.study, protocol))
        paper.text("Each design is reported by its latest run on each dataset.", RULE)

    def add_designs(self) -> None:
        self.paper.section("The ladder")
        self.paper.text(
            "A design differs from its parent in exactly one setting, so a difference between their results "
            f"has one cause. {self.paper.coming('Table')} lists every design that was scored, failed or not."
        )
        self.paper.table(designs_table(self.evidence, self.study, leader=self.leader.sha256))

    def add_results(self) -> None:
        self.paper.section("Results")
        self.paper.text(
            "Figure 1 sets the false accepts against their gate." if self.risky else "",
            f"The figures on each dataset follow, from {self.paper.coming('Table')} on.",
            *self._who_passes(),
        )
        for sheet in self.sheets:
            about = self._about(sheet)
            self.paper.table(
                results_table(
                    self.evidence, sheet, list(self.study.headline), about=about, leader=self.leader.sha256
                )
            )
        self._add_risk()
        self._add_dimensions()
        add_steps(self.paper, self.evidence, self.study)

    def panel(self, sheet: Sheet) -> Panel:
        runs = {digest: run for digest, run in sheet.runs.items() if digest in self.drawn}
        leading = runs.get(self.leader.sha256)
        return Panel(
            title=sheet.title,
            records={self.evidence.flagged(run): run.record for run in runs.values()},
            limits={gate.metric: gate.limit for gate in sheet.latest.protocol.gates},
            leader=self.evidence.flagged(leading) if leading else None,
        )

    def _add_risk(self) -> None:
        if not (panels := self._panels(self.risky)):
            return
        sheet = self.leader.sheet if self.leader.sheet in self.risky else self.risky[0]
        metrics = {self.evidence.flagged(run): run.record.metrics for run in sheet.runs.values()}
        least, most = (pick(metrics, key=lambda name: metrics[name]["coverage"] or 0) for pick in (min, max))
        ends = [
            f"{name} decides {percent(metrics[name]['coverage'])} of the cases with "
            f"{percent(metrics[name]['false_accept_rate'])} false accepts"
            for name in dict.fromkeys([most, least])
        ]
        self.paper.subsection("Risk against coverage")
        self.paper.text(
            f"A design can lower its risk by deciding less, so {self.paper.coming('Figure')} shows the two "
            f"together. On {sheet.name}, {' and, at the other end, '.join(ends)}."
        )
        self.paper.figure(
            "risk-against-coverage",
            draw(lambda: ladder_figures.risk_against_coverage(panels)),
            "False accepts against coverage: lower and further right is better. A filled point passes every "
            f"gate. The dashed line is the limit on the upper bound.{self._left_out(self.risky)}",
        )

    def _add_dimensions(self) -> None:
        sheets = [
            sheet
            for sheet in self.risky
            if any(part["n_broken"] for part in sheet.latest.record.breakdowns.get("dimension", {}).values())
        ]
        if not sheets:
            return
        self.paper.subsection("By dimension")
        self.paper.text(
            f"A broken case changes one fact, on one dimension. {self.paper.coming('Figure')} counts the "
            "false accepts on each.",
            *(self._weakest(sheet) for sheet in sheets[:_MOST_PANELS] if self.leader.sha256 in sheet.runs),
        )
        self.paper.figure(
            "dimensions",
            draw(lambda: ladder_figures.heat_map(self._panels(sheets))),
            "False accepts by dimension, of the broken cases named above each column. The darker the cell, "
            f"the higher the rate.{self._left_out(sheets)}",
        )

    def _weakest(self, sheet: Sheet) -> str:
        run = sheet.runs[self.leader.sha256]
        parts, name = run.record.breakdowns["dimension"], self.evidence.flagged(run)
        if not (worst := max(part["false_accept_rate"] or 0 for part in parts.values())):
            return f"On {sheet.name}, {name} has none on any dimension."
        weakest = [
            f"{dimension} ({part['false_accepts']} of {part['n_broken']})"
            for dimension, part in parts.items()
            if part["false_accept_rate"] == worst
        ]
        return f"On {sheet.name}, {name} is weakest on {listed(weakest)}."

    def _who_passes(self) -> list[str]:
        places = defaultdict(list)
        for sheet in self.sheets:
            names = tuple(self.evidence.flagged(run) for run in sheet.runs.values() if run.record.passed)
            places[names].append(sheet.title)
        return [
            f"{listed(names)} {'passes' if len(names) == 1 else 'pass'} every gate on {listed(titles)}."
            if names
            else f"No design passes every gate on {listed(titles, last='or')}."
            for names, titles in places.items()
        ]

    def _about(self, sheet: Sheet) -> str:
        relation = sheet.origin.relation
        if not relation:
            cases = quotable_cases(self.evidence.workspace, sheet.latest).values()
            relation = next((case["relation"] for case in cases), None)
        broken = sheet.latest.record.metrics["n_broken"]
        size = f"{counted(sheet.size, 'case')}, {broken:,} of them broken"
        return "; ".join(filter(None, [size, relation and f"relation {relation}", _USES[sheet.use]]))

    def _panels(self, sheets: Sequence[Sheet]) -> list[Panel]:
        return [self.panel(sheet) for sheet in sheets[:_MOST_PANELS]]

    def _left_out(self, sheets: Sequence[Sheet]) -> str:
        runs = sum(len(sheet.runs) for sheet in sheets)
        shown = sum(len(panel.records) for panel in self._panels(sheets))
        return f" There is room for {shown} of {runs} runs; the tables have all." if shown < runs else ""
