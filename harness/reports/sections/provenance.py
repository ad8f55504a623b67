"""Where everything came from: data, models, digests, rulings and runs."""

from collections import defaultdict

from harness.reports.evidence import Evidence
from harness.reports.origins import Origin
from harness.reports.paper import Paper, Table
from harness.reports.sections.limits import exposure_counts
from harness.reports.wording import counted, listed
from harness.runs.training import Card, cards
from harness.trust.rulings import approval_sentence


def add_provenance(paper: Paper, evidence: Evidence) -> None:
    rulings = evidence.workspace.pins.rulings
    used = {digest for run in evidence.runs for digest in run.design.sources.values()}
    adapters = _lineage(cards(evidence.workspace), used)
    exposures = [f"{counted(n, 'exposure')} of {name}" for name, n in exposure_counts(evidence).items()]
    paper.section("Provenance")
    paper.text(
        f"This report was computed from {len(evidence.runs)} of "
        f"{counted(len(evidence.recorded), 'recorded run')}, each checked against its hash-chained ledger as "
        "it was read. No model ran.",
        f"Each distinct design scored on a blind set is one exposure; the records hold {listed(exposures)}."
        if exposures
        else "",
        approval_sentence(rulings),
        *map(_training, adapters),
    )
    paper.table(_data(evidence, adapters))
    if (models := _models(evidence)).rows:
        paper.table(models)
    paper.table(_digests(evidence, adapters))
    paper.table(
        Table(
            "rulings",
            "The journal of rulings, newest first. A pin is made or moved in no other way.",
            [("date", "name"), ("pin", "name"), ("approver", "name"), ("reason", "text")],
            [
                [r.date[:10], r.key + ", moved" * bool(r.old_sha256), r.approver, r.reason]
                for r in reversed(rulings)
            ],
        )
    )
    paper.table(_runs(evidence))


def _lineage(trained: list[Card], used: set[str]) -> list[Card]:
    """The adapters in use, and those that they started from, whose training data they have seen too."""
    for card in reversed(trained):
        if card.sha256 in used and card.recipe.start:
            used = used | {card.recipe.start}
    return [card for card in trained if card.sha256 in used]


def _training(card: Card) -> str:
    start = ", starting from an earlier adapter" if card.recipe.start else ""
    sets = listed(list(card.recipe.datasets))
    return f"The adapter {card.name} was trained on {counted(card.cases, 'case')} from {sets}{start}."


def _data(evidence: Evidence, adapters: list[Card]) -> Table:
    names = [(sheet.origin, sheet.name) for sheet in evidence.sheets]
    names += [
        (evidence.origins.of("meaning", name), name) for card in adapters for name in card.recipe.datasets
    ]
    sources: dict[Origin, list[str]] = defaultdict(list)
    for origin, name in dict.fromkeys(names):
        sources[origin].append(name)
    return Table(
        "datasets",
        "The data: where it came from, who labelled it and its licence.",
        [("datasets", "text"), ("origin", "text"), ("labelled by", "text"), ("licence", "name")],
        [[", ".join(sets), o.origin, o.labelled_by, o.licence] for o, sets in sources.items()],
    )


def _models(evidence: Evidence) -> Table:
    models = dict.fromkeys(model for run in evidence.runs for model in run.record.models)
    return Table(
        "models",
        "The models, by revision.",
        [("use", "name"), ("model", "text"), ("licence", "name"), ("revision", "digest")],
        [[model.use, model.name, model.licence, model.revision] for model in models],
    )


def _digests(evidence: Evidence, adapters: list[Card]) -> Table:
    rows = [("protocol", run.entry.study, run.record.protocol_sha256) for run in evidence.runs]
    rows += [("dataset", sheet.name, sheet.sha256) for sheet in evidence.sheets]
    rows += [("adapter", card.name, card.sha256) for card in adapters]
    for study in evidence.studies:
        rows += [("design", evidence.label(run), digest) for digest, run in evidence.designs(study).items()]
    return Table(
        "digests",
        "What was pinned. Each digest is that of one file, and sha256sum reproduces it.",
        [("kind", "name"), ("name", "name"), ("SHA-256", "digest")],
        list(dict.fromkeys(rows)),
    )


def _runs(evidence: Evidence) -> Table:
    reported, rows = {run.id for run in evidence.runs}, []
    for run in reversed(evidence.recorded):
        code, state = run.record.code, evidence.standings[run.id]
        notes = ["reported"] * (run.id in reported) + [state] * (state != "stands")
        version = (code.commit or "")[:10] + "+" * code.dirty or code.version
        outcomes = run.record.outcomes_sha256[:16]
        rows.append(
            [
                run.id,
                evidence.label(run),
                run.entry.dataset,
                ", ".join(notes) or "not used",
                version,
                outcomes,
            ]
        )
    return Table(
        "runs",
        "Every recorded run, newest first, with the start of the digest of its per-case outcomes. A plus "
        "sign marks code with uncommitted changes.",
        [
            ("run", "digest"),
            ("design", "name"),
            ("dataset", "name"),
            ("standing", "name"),
            ("code", "digest"),
            ("outcomes", "digest"),
        ],
        rows,
    )
