"""NLI throughput, ours beside each peer's, interleaved in one run. docs/speed.md gives the method."""

import argparse
import os
import random
import re
import statistics
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from harness.models.cache import cache_dir
from harness.models.engine import load_engine
from harness.models.fetch import fetch
from harness.models.hardware import has_int8
from harness.models.nli import Nli, label_columns
from harness.models.refs import ModelRef, model_ref
from harness.models.tokens import Pair

Labeller = Callable[[list[Pair]], list[int]]

TEXTS = Path(__file__).parents[1] / "datasets" / "rewrites" / "calibration"
REFERENCE = "transformers fp32"
THRESHOLD = 0.5
BATCH = 32
SPREAD = 1.25  # A peer's batch ends where lengths grow past this, as in a large sorted set.


def read_pairs() -> list[Pair]:
    """Each rewrite with its reference, in a fixed random order."""
    pairs, reference = [], ""
    for path in sorted(TEXTS.glob("*.txt")):
        for kind, text in re.findall(r"^([RSKB]) (.+)$", path.read_text("utf-8"), re.MULTILINE):
            if kind in "RS":
                reference = text
            else:
                pairs.append((reference, re.sub(r"[][]", "", text.split(" | ")[-1])))
    random.Random(0).shuffle(pairs)
    return pairs


def workloads(model: ModelRef, scale: float) -> dict[str, list[Pair]]:
    source, tokenizer = iter(read_pairs()), load_engine(model).network.tokenizer

    def joined(at_least: int) -> Pair:
        """Sentences joined until the pair has this many tokens."""
        first, second = next(source)
        while len(tokenizer.encode([(first, second)])[0]) < at_least:
            more = next(source)
            first, second = f"{first} {more[0]}", f"{second} {more[1]}"
        return first, second

    def sample(*groups: tuple[int, int]) -> list[Pair]:
        return [joined(tokens) for count, tokens in groups for _ in range(max(1, round(count * scale)))]

    return {"short": sample((64, 0)), "long": sample((4, 320)), "mix": sample((24, 0), (6, 80), (2, 250))}


def ours(model: ModelRef, precision: str) -> Labeller:
    """No cache, and rescoring near the threshold included."""
    nli = Nli(model, precision=precision)
    return lambda pairs: [row.index(max(row)) for row in nli.score(pairs, thresholds=[THRESHOLD]) if row]


def sorted_batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) == BATCH or lengths[index] > SPREAD * lengths[batch[0]]):
            yield batch
            batch = []
        batch.append(index)
    yield batch


def peer(model: ModelRef, forward: Callable[[torch.Tensor, torch.Tensor], Any]) -> Labeller:
    tokenizer = AutoTokenizer.from_pretrained(fetch(model))
    columns = label_columns(load_engine(model).network.labels, model)

    @torch.inference_mode()
    def label(pairs: list[Pair]) -> list[int]:
        ids = tokenizer(*map(list, zip(*pairs, strict=True)))["input_ids"]
        labels = [0] * len(pairs)
        for batch in sorted_batches([len(row) for row in ids]):
            inputs = tokenizer.pad({"input_ids": [ids[index] for index in batch]}, return_tensors="pt")
            best = forward(inputs["input_ids"], inputs["attention_mask"]).argmax(1).tolist()
            for index, column in zip(batch, best, strict=True):
                labels[index] = columns[column]
        return labels

    return label


def load_stock(model: ModelRef, dtype: torch.dtype) -> torch.nn.Module:
    return AutoModelForSequenceClassification.from_pretrained(fetch(model), dtype=dtype).eval()


def transformers_peer(model: ModelRef, dtype: torch.dtype) -> Labeller:
    device = load_engine(model).device
    stock = load_stock(model, dtype).to(device)
    return peer(model, lambda ids, mask: stock(ids.to(device), mask.to(device)).logits)


def onnx_file(model: ModelRef, precision: str) -> Path:
    """Exported once into the cache folder."""
    from onnxruntime.quantization import quantize_dynamic

    path = cache_dir() / "onnx" / f"{model.revision}-{precision}.onnx"
    if path.exists():
        return path
    print(f"Exporting the {precision} ONNX model, once.", file=sys.stderr)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(f".{os.getpid()}.partial.onnx")
    if precision == "int8":
        # The full range of weights overflows on a CPU without VNNI.
        narrow = not torch.cpu._is_vnni_supported()
        source = onnx_file(model, "fp32")
        quantize_dynamic(source, partial, ["MatMul"], per_channel=True, reduce_range=narrow)
    else:
        example, axes = torch.ones(2, 9, dtype=torch.long), {0: "pairs", 1: "tokens"}
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                load_stock(model, torch.float32),
                (example, example.clone()),
                str(partial),
                input_names=["ids", "mask"],
                dynamic_axes={"ids": axes, "mask": axes},
                dynamo=False,
            )
    return partial.replace(path)


def onnx_peer(model: ModelRef, precision: str) -> Labeller:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    session = onnxruntime.InferenceSession(onnx_file(model, precision), options)
    return peer(model, lambda ids, mask: session.run(None, {"ids": ids.numpy(), "mask": mask.numpy()})[0])


def contenders(model: ModelRef) -> dict[str, Labeller]:
    engine = load_engine(model)
    precisions = [engine.resolve("auto"), "fp32", *["int8"] * has_int8(engine.device)]
    return {
        **{f"ours {precision}": ours(model, precision) for precision in precisions},
        REFERENCE: transformers_peer(model, torch.float32),
        "transformers bf16": transformers_peer(model, torch.bfloat16),
        "ONNX Runtime fp32": onnx_peer(model, "fp32"),
        "ONNX Runtime int8": onnx_peer(model, "int8"),
    }


@dataclass
class Cell:
    """One contender on one workload."""

    rates: list[float] = field(default_factory=list)
    labels: list[int] = field(default_factory=list)


def timed(label: Labeller, pairs: list[Pair]) -> tuple[list[int], float]:
    start = time.perf_counter()
    return label(pairs), time.perf_counter() - start


def measure(
    labellers: dict[str, Labeller], loads: dict[str, list[Pair]], *, rounds: int, limit: float
) -> dict[str, dict[str, Cell]]:
    """A contender that would pass `limit` seconds on a workload gets only the first pairs that fit."""

    def size(pairs: list[Pair]) -> int:
        return sum(len(first) + len(second) for first, second in pairs)

    probe, room = loads["short"][:4], {}
    for name, label in labellers.items():
        label(probe)  # Packs weights and warms caches.
        room[name] = limit * size(probe) / timed(label, probe)[1]
    cells = {name: {load: Cell() for load in loads} for name in labellers}
    for turn in range(rounds):
        for load, pairs in loads.items():
            print(f"Round {turn + 1} of {rounds}: {load}", file=sys.stderr)
            for name in list(labellers)[:: -1 if turn % 2 else 1]:
                fit = [
                    pair
                    for n, pair in enumerate(pairs, 1)
                    if name == REFERENCE or size(pairs[:n]) <= room[name]
                ]
                if fit:
                    cells[name][load].labels, seconds = timed(labellers[name], fit)
                    cells[name][load].rates.append(len(pairs) * size(fit) / size(pairs) / seconds)
    return cells


def table(cells: dict[str, dict[str, Cell]], headings: Sequence[str]) -> str:
    rows = [["pairs a second", *headings, "labels as fp32"], ["---"] * (len(headings) + 2)]
    for name, row in cells.items():
        figures, same = [], []
        for cell, reference in zip(row.values(), cells[REFERENCE].values(), strict=True):
            if not cell.rates:
                figures.append("too slow")
                continue
            rate, cut = statistics.median(cell.rates), "†" * (len(cell.labels) < len(reference.labels))
            figures.append(f"{rate:.3g} ({rate / statistics.median(reference.rates):.2f}x){cut}")
            same += [mine == theirs for mine, theirs in zip(cell.labels, reference.labels, strict=False)]
        rows.append([name, *figures, f"{sum(same)} of {len(same)}"])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main(argv: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="cross-encoder/nli-deberta-v3-base")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the number of pairs")
    parser.add_argument("--limit", type=float, default=15.0, help="seconds for a contender on a workload")
    options = parser.parse_args(argv)
    if not (find_spec("onnx") and find_spec("onnxruntime")):
        parser.error("the peers need the bench extra: pip install -e '.[bench]'")
    model = model_ref(options.model)
    engine, loads = load_engine(model), workloads(model, options.scale)
    cells = measure(contenders(model), loads, rounds=options.rounds, limit=options.limit)
    headings = [
        f"{load} ({statistics.mean(map(len, engine.network.tokenizer.encode(pairs))):.0f} tokens)"
        for load, pairs in loads.items()
    ]
    print(
        f"{model.name} on {engine.device} ({torch.backends.cpu.get_cpu_capability()}), "
        f"threads: {torch.get_num_threads()}, default: ours {engine.resolve('auto')}, "
        f"median of {options.rounds} rounds.\n\n{table(cells, headings)}\n\n"
        "† Timed on the part of the workload that fits the time limit, and scaled by length."
    )
