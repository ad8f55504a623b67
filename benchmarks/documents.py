"""The figures of docs/documents.md: `python -m benchmarks documents {figures,alignment,cost,summedits}`."""

import argparse
import time
from collections import Counter
from collections.abc import Iterable, Sequence

from harness.errors import InputError
from harness.meaning.documents.plan import Plan
from harness.meaning.documents.sentences import split
from harness.meaning.records import Pair
from harness.meaning.study import STUDY, verifier_of
from harness.models.cache import Cache
from harness.models.nli import Nli
from harness.models.refs import ModelRef
from harness.runs.datasets import load_dataset
from harness.runs.designs import load_design
from harness.runs.store import StoredRun
from harness.runs.workspace import Workspace
from harness.stats.rates import rate
from harness.study import Row
from harness.trust.digests import sha256

SIDES = ("reference", "rewrite")
CHUNK_WORDS = 250


def show(name: str, count: int, total: int) -> None:
    found = rate(count, total)
    share = f"{found.value:.1%} (95%: {found.lower:.2%} to {found.upper:.2%})" if total else "undefined"
    print(f"{name:<52}{count:>6} / {total:<6} {share}")


def _scored(workspace: Workspace, run: StoredRun) -> list[tuple[Row, Row]]:
    cases = {case["id"]: case for case in load_dataset(workspace, STUDY, run.entry.dataset).cases()}
    print(f"{run.entry.design} on {run.entry.dataset}, run {run.id}")
    return [(cases[outcome["id"]], outcome) for outcome in run.outcomes()]


def _touches(outcome: Row, side: str, start: int, end: int) -> bool:
    return any(a < end and start < b for ground in outcome["grounds"] for a, b in ground[side])


def figures(workspace: Workspace, options: argparse.Namespace) -> None:
    scored = _scored(workspace, workspace.run(options.run))
    if "parts" not in scored[0][0]:
        raise InputError("This run is not on a set that datasets/documents/build.py assembled.")
    broken, kept = ([row for row in scored if row[0]["label"] == label] for label in ("broken", "kept"))
    show("broken: accepted", sum(outcome["verdict"] == "accept" for _, outcome in broken), len(broken))
    located = Counter(
        outcome["verdict"]
        for case, outcome in broken
        if any(_touches(outcome, side, *case["parts"][case["planted"]][side]) for side in SIDES)
    )
    show("broken: rejected at the planted case", located["reject"], len(broken))
    show("broken: located (rejected there, or left to read)", located.total(), len(broken))
    verdicts = Counter(outcome["verdict"] for _, outcome in kept)
    show("faithful: accepted", verdicts["accept"], len(kept))
    show("faithful: rejected", verdicts["reject"], len(kept))
    # The outcome of a rejection holds only its violations, so it cannot tell what else was left to read.
    unread = [
        _touches(outcome, side, sentence.span.start, sentence.span.end)
        for case, outcome in kept
        if outcome["verdict"] != "reject"
        for side in SIDES
        for sentence in split(case[side])
    ]
    show("faithful and not rejected: sentences left to read", sum(unread), len(unread))


def _faithful(workspace: Workspace, dataset: str) -> list[Row]:
    return [case for case in load_dataset(workspace, STUDY, dataset).cases() if case["label"] == "kept"]


def alignment(workspace: Workspace, options: argparse.Namespace) -> None:
    documents = verifier_of(load_design(workspace, STUDY, options.design), cache=True).documents
    if documents is None:
        raise InputError(f"{options.design} does not set `documents`.")
    cases, counts = _faithful(workspace, options.dataset), Counter[str]()
    for case in cases:
        plan = documents.examine(Pair(case["reference"], case["rewrite"]))
        units = plan.pairs() if isinstance(plan, Plan) else []
        for part in case["parts"]:
            old, new = (case[side][slice(*part[side])] for side in SIDES)
            counts["cases"] += 1
            counts["exact"] += old == new or Pair(old, new) in units
            counts["whole"] += old == new or any(old in u.reference and new in u.rewrite for u in units)
        counts.update(
            {finding.status for finding in plan.findings} if isinstance(plan, Plan) else {"unknown"}
        )
    show("cases that are exactly one unit", counts["exact"], counts["cases"])
    show("cases that lie whole in one unit", counts["whole"], counts["cases"])
    show("documents rejected by alignment alone", counts["violated"], len(cases))
    show("documents with a doubt from alignment", counts["unknown"], len(cases))


def _of_length(cases: Iterable[Row], words: int) -> Pair:
    """No reference is used twice, since a repeated unit would cost nothing."""
    parts = {
        case["reference"][slice(*part["reference"])]: case["rewrite"][slice(*part["rewrite"])]
        for case in cases
        for part in case["parts"]
    }
    reference = rewrite = ""
    for number, (old, new) in enumerate(parts.items(), 1):
        gap = " " if number % 4 else "\n\n"
        reference, rewrite = reference + old + gap, rewrite + new + gap
        if len(reference.split()) >= words:
            return Pair(reference, rewrite)
    raise InputError(f"The set has fewer than {words:,} words of distinct cases.")


def cost(workspace: Workspace, options: argparse.Namespace) -> None:
    verifier = verifier_of(load_design(workspace, STUDY, options.design), cache=False)
    cases = _faithful(workspace, options.dataset)
    verifier.check_many([_of_length(cases[::-1], 100)])  # Loads the models.
    seconds = []
    for words in (options.words, 10 * options.words):
        pair, start, cpu = _of_length(cases, words), time.perf_counter(), time.process_time()
        verifier.check_many([pair])
        seconds.append((time.perf_counter() - start, time.process_time() - cpu))
        print(f"{words:>6,} words: {seconds[-1][0]:.1f} s, {seconds[-1][1]:.1f} s of CPU")
    print(f"ratio: {seconds[1][0] / seconds[0][0]:.1f}, {seconds[1][1] / seconds[0][1]:.1f} in CPU time")


def _chunks(text: str) -> list[str]:
    chunks: list[str] = []
    for sentence in split(text):
        if chunks and len(f"{chunks[-1]} {sentence.text}".split()) <= CHUNK_WORDS:
            chunks[-1] += f" {sentence.text}"
        else:
            chunks.append(sentence.text)
    return chunks


def _chunked_nli(nli: Nli, case: Row) -> float:
    """The entailment of the summary's weakest sentence, each by its best chunk of the source."""
    chunks = _chunks(case["reference"])
    rows = (nli.score([(chunk, sentence.text) for chunk in chunks]) for sentence in split(case["rewrite"]))
    return min(max(scores.entailment if scores else 0 for scores in row) for row in rows)


def summedits(workspace: Workspace, options: argparse.Namespace) -> None:
    run = workspace.run(options.run)
    scored = sorted(_scored(workspace, run), key=lambda row: sha256(row[0]["id"].encode()))[: options.limit]
    nli = Nli(ModelRef.model_validate(run.design.settings["nli"]), cache=Cache.default())
    kept, broken = (
        sorted((_chunked_nli(nli, case) for case, _ in scored if case["label"] == label), reverse=True)
        for label in ("kept", "broken")
    )
    ours = Counter(case["label"] for case, outcome in scored if outcome["verdict"] == "accept")
    if not ours["kept"]:
        raise InputError("The design accepts no kept case here, so there is no share to compare at.")
    threshold = kept[ours["kept"] - 1]
    show("design: kept accepted", ours["kept"], len(kept))
    show("design: false accepts", ours["broken"], len(broken))
    for name, scores in (("kept accepted", kept), ("false accepts", broken)):
        show(f"chunked NLI at {threshold:.4f}: {name}", sum(s >= threshold for s in scores), len(scores))


def main(arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks documents")
    commands = parser.add_subparsers(required=True)
    for function in (figures, alignment, cost, summedits):
        command = commands.add_parser(function.__name__)
        command.set_defaults(function=function)
        if function in (figures, summedits):
            command.add_argument("run", help="a run id, or `latest`")
        else:
            command.add_argument("design")
            command.add_argument("--dataset", default="documents")
    commands.choices["cost"].add_argument("--words", type=int, default=500, help="the shorter pair's length")
    commands.choices["summedits"].add_argument("--limit", type=int, help="cases, by the digest of the id")
    options = parser.parse_args(arguments)
    options.function(Workspace.find(), options)
