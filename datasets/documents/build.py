"""Assembles documents from a frozen set of pairs, and freezes them.

    python datasets/documents/build.py calibration --name documents

A document joins cases of one domain, no two with the same reference. In a broken one, exactly one case is
broken. `parts` gives each case's id and its characters in the two texts; `planted` is the broken one's index.
"""

import argparse
import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from harness.data.cases import Case, canonical
from harness.errors import InputError
from harness.meaning.documents.sentences import split
from harness.meaning.study import STUDY
from harness.runs.datasets import dataset_pin, freeze_dataset, load_dataset
from harness.runs.workspace import Workspace
from harness.study import Row

SENTENCES = 10
MOVED_PARAGRAPH = SWAPPED_CASES = 0.125  # Shares of the documents, the same for both labels.
# After an unrelated case these would point to it, and the label would no longer hold.
_DANGLING = re.compile(r"(He|She|It|They|His|Her|Its|Their|This|That|These|Those|Then)\b")

Paragraphs = list[list[Row]]


def _stands_alone(case: Row) -> bool:
    texts = case["reference"], case["rewrite"]
    return all(re.fullmatch(r"[^a-z].*[.!?][\"”’']?", text) and not _DANGLING.match(text) for text in texts)


def _laid_out(paragraphs: Paragraphs, side: str) -> tuple[str, dict[str, list[int]]]:
    text, places = "", {}
    for paragraph in paragraphs:
        for number, case in enumerate(paragraph):
            text += " " if number else "\n\n" if text else ""
            places[case["id"]] = [len(text), len(text) + len(case[side])]
            text += case[side]
    return text, places


def _reordered(paragraphs: Paragraphs, rng: random.Random) -> Paragraphs:
    moved, draw = [list(paragraph) for paragraph in paragraphs], rng.random()
    if draw < MOVED_PARAGRAPH and len(moved) > 1:
        moved.append(moved.pop(rng.randrange(len(moved) - 1)))
    elif MOVED_PARAGRAPH <= draw < MOVED_PARAGRAPH + SWAPPED_CASES:
        paragraph = rng.choice(moved)
        paragraph.insert(0, paragraph.pop())
    return moved


def document(name: str, cases: Sequence[Row], rng: random.Random) -> Case:
    """The cases in paragraphs of two to four, which the rewrite may reorder."""
    cuts = [0]
    while cuts[-1] < len(cases):
        cuts.append(cuts[-1] + rng.randint(2, 4))
    paragraphs = [list(cases[start:end]) for start, end in pairwise(cuts)]
    moved = _reordered(paragraphs, rng)
    (reference, old), (rewrite, new) = _laid_out(paragraphs, "reference"), _laid_out(moved, "rewrite")
    row = {
        "id": name,
        "reference": reference,
        "rewrite": rewrite,
        "label": "kept",
        "domain": cases[0].get("domain"),
        "reordered": moved != paragraphs,
        "parts": [{"id": c["id"], "reference": old[c["id"]], "rewrite": new[c["id"]]} for c in cases],
    }
    for number, case in enumerate(cases):
        if case["label"] == "broken":
            row |= {
                "label": "broken",
                "planted": number,
                "dimension": case.get("dimension"),
                "group": case["group"],
            }
    return Case.model_validate(row)


def _filled(first: Row, kept: dict[str, list[Row]], rng: random.Random) -> list[Row] | None:
    cases, groups = [first], [group for group in kept if group != first["group"]]
    for group in rng.sample(groups, len(groups)):
        cases.append(rng.choice(kept[group]))
        if sum(len(split(case["reference"])) for case in cases) >= SENTENCES:
            return rng.sample(cases, len(cases))
    return None


def assemble(cases: Iterable[Row], *, each: int, seed: int) -> Iterator[Case]:
    """No broken case is planted twice. Kept cases recur, so faithful documents are not independent."""
    rng = random.Random(seed)
    usable = [case for case in cases if case["relation"] == "equivalent" and _stands_alone(case)]
    kept: dict[str | None, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for case in usable:
        if case["label"] == "kept":
            kept[case.get("domain")][case["group"]].append(case)
    for label in ("kept", "broken"):
        firsts = [case for case in usable if case["label"] == label]
        rng.shuffle(firsts)
        filled = filter(None, (_filled(first, kept[first.get("domain")], rng) for first in firsts))
        for number in range(each):
            if (chosen := next(filled, None)) is None:
                raise InputError(f"These cases fill {number} {label} documents, not {each}. Lower --each.")
            yield document(f"{label}-{number:03}", chosen, rng)


def main() -> None:
    parser = argparse.ArgumentParser(description="Assemble documents from a frozen set of pairs.")
    parser.add_argument("source", help="a frozen set of `equivalent` pairs, never trained on")
    parser.add_argument("--name", default="documents")
    parser.add_argument("--each", type=int, default=400, help="documents of each label")
    parser.add_argument("--seed", type=int, default=0)
    options, workspace = parser.parse_args(), Workspace.find()
    if dataset_pin(workspace, STUDY, options.source).training:
        raise InputError(f"{options.source} is a training set. Name one that no adapter has seen.")
    cases = load_dataset(workspace, STUDY, options.source).cases()
    documents = list(assemble(cases, each=options.each, seed=options.seed))
    reason = f"Assembled from {options.source} by datasets/documents/build.py, seed {options.seed}."
    pin = freeze_dataset(workspace, STUDY, options.name, canonical(documents), reason=reason)
    print(f"{pin.sha256}  {pin.path}")


if __name__ == "__main__":
    main()
