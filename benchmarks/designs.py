"""Cases a second: a design beside two-way NLI with the large model through transformers in fp32."""

import argparse
import statistics
import time
from collections.abc import Sequence
from itertools import islice

import torch

from benchmarks.nli import transformers_peer
from harness.meaning.records import Pair
from harness.meaning.study import STUDY, verifier_of
from harness.models.refs import model_ref
from harness.runs.checking import DEFAULT_DESIGN
from harness.runs.datasets import load_dataset
from harness.runs.designs import load_design
from harness.runs.workspace import Workspace


def main(argv: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--design", default=DEFAULT_DESIGN)
    parser.add_argument("--cases", type=int, default=32, help="of the holdout, for each round")
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args(argv)
    workspace = Workspace.find()
    verifier = verifier_of(load_design(workspace, STUDY, options.design), cache=False)
    label = transformers_peer(model_ref("cross-encoder/nli-deberta-v3-large"), torch.float32)
    contenders = {
        options.design: verifier.check_many,
        "two-way NLI, large, transformers fp32": lambda pairs: label(
            [
                texts
                for pair in pairs
                for texts in ((pair.reference, pair.rewrite), (pair.rewrite, pair.reference))
            ]
        ),
    }
    cases = (
        Pair(case["reference"], case["rewrite"]) for case in load_dataset(workspace, STUDY, "holdout").cases()
    )
    rates: dict[str, list[float]] = {name: [] for name in contenders}
    for size in (
        4,
        *[options.cases] * options.rounds,
    ):  # The first round loads the models, and is not counted.
        pairs = list(islice(cases, size))
        for name, check in contenders.items():
            start = time.perf_counter()
            check(pairs)
            rates[name].append(size / (time.perf_counter() - start))
    ours, theirs = (statistics.median(rounds[1:]) for rounds in rates.values())
    print("| verifier | cases a second | ratio |\n|---|---|---|")
    for name, rate in zip(contenders, (ours, theirs), strict=True):
        print(f"| {name} | {rate:.3g} | {rate / theirs:.1f}x |")
